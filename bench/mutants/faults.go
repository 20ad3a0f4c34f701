package main

import (
	"context"
	"fmt"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
)

// A tally is the size of some suites, and how many faults they find.
type tally struct {
	tests  int
	faults float64
}

func (t tally) plus(other tally) tally { return tally{t.tests + other.tests, t.faults + other.faults} }

func (t tally) String() string { return fmt.Sprintf("%d tests find %.4g", t.tests, t.faults) }

// runFaults judges the picks by faults that they have not seen.
func runFaults(ctx context.Context, b *bench, out *score.Table) error {
	const layout = "all %v; branches: %v; **mutants: %v**; random: %v"
	var full, branches, mutants, random tally
	var took time.Duration
	for _, name := range b.names {
		p, err := b.project(ctx, name)
		if err != nil {
			return err
		}
		// One program's main returns no value, so an exit status would find faults by chance.
		branchPick, _, err := p.reduce(ctx, `detect-faults: {versions: "v[0-9]*", compare: output}`)
		if err != nil {
			return err
		}
		detection, err := read(p, "detect-faults", artifact.Faults)
		if err != nil {
			return err
		}
		tests, err := read(p, "load-tests", artifact.Suite)
		if err != nil {
			return err
		}
		found := detection.Findings
		judge := func(pick []int) tally { return tally{len(pick), float64(found.Score(pick).Reduced)} }
		all, chance := tally{tests.Len, float64(found.Score(nil).Full)}, byChance(found, tests.Len, len(p.pick))
		title := fmt.Sprintf("%s, %d mutants", name, p.mutation.Score(nil).Total)
		out.Note(title, fmt.Sprintf(layout, all, judge(branchPick), judge(p.pick), chance), p.took)
		full, branches, mutants, random = full.plus(all), branches.plus(judge(branchPick)), mutants.plus(judge(p.pick)), random.plus(chance)
		took += p.took
	}
	out.Note("all programs", fmt.Sprintf(layout, full, branches, mutants, random), took)
	foundShare, testShare := 100*mutants.faults/full.faults, 100*float64(mutants.tests)/float64(full.tests)
	out.Add("faults that the picks find", "at least 92%", fmt.Sprintf("%.1f%%", foundShare), took, foundShare >= 92)
	out.Add("tests in the picks", "at most 3%", fmt.Sprintf("%.1f%%", testShare), took, testShare <= 3)
	return nil
}

// byChance is the exact mean over all picks of k of n tests.
func byChance(found *faults.Findings, n, k int) tally {
	mean := tally{tests: k}
	for _, fault := range found.Faults {
		missed, blind := 1.0, n-int(fault.FoundBy.Count())
		for i := range k {
			missed *= float64(max(blind-i, 0)) / float64(n-i)
		}
		mean.faults += 1 - missed
	}
	return mean
}
