package main

import (
	"fmt"
	"slices"
	"time"

	"covpipe/bench/internal/score"
)

// A tally is the size of some suites, and how many faults they find.
type tally struct {
	tests  int
	faults float64
}

func (t tally) plus(other tally) tally { return tally{t.tests + other.tests, t.faults + other.faults} }

func (t tally) String() string { return fmt.Sprintf("%d tests find %.4g", t.tests, t.faults) }

// figures sets the picks with mutants beside the full suites, the picks by branches, and random picks of their size.
type figures struct {
	full, branches, mutants, random tally
	took                            time.Duration
}

// judge takes, for each fault, the tests that find it.
func judge(faults [][]int, tests int, branchPick []int, p *project) figures {
	f := figures{tally{tests: tests}, tally{tests: len(branchPick)}, tally{tests: len(p.pick)}, tally{tests: len(p.pick)}, p.took}
	for _, foundBy := range faults {
		finds := func(pick []int) float64 {
			if slices.ContainsFunc(pick, func(test int) bool { return slices.Contains(foundBy, test) }) {
				return 1
			}
			return 0
		}
		// This gives the exact mean over all picks of that size.
		missed := 1.0
		for i := range p.pick {
			missed *= float64(max(tests-len(foundBy)-i, 0)) / float64(tests-i)
		}
		f.full.faults += finds(foundBy)
		f.branches.faults += finds(branchPick)
		f.mutants.faults += finds(p.pick)
		f.random.faults += 1 - missed
	}
	return f
}

func (f figures) plus(o figures) figures {
	return figures{f.full.plus(o.full), f.branches.plus(o.branches), f.mutants.plus(o.mutants), f.random.plus(o.random), f.took + o.took}
}

func (f figures) String() string {
	return fmt.Sprintf("all %v; branches: %v; **mutants: %v**; random: %v", f.full, f.branches, f.mutants, f.random)
}

// report holds the figures against a percentage of the faults.
func (f figures) report(out *score.Table, title string, target float64) {
	out.Note(title, f.String(), f.took)
	found, kept := 100*f.mutants.faults/f.full.faults, 100*float64(f.mutants.tests)/float64(f.full.tests)
	out.Add(title+": found", fmt.Sprintf("at least %v%%", target), fmt.Sprintf("%.1f%%", found), f.took, found >= target)
	out.Add(title+": tests kept", "at most 3%", fmt.Sprintf("%.1f%%", kept), f.took, kept <= 3)
}
