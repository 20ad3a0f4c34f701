package report

import (
	"fmt"
	"slices"
	"time"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/report/doc"
	"covpipe/internal/report/lcov"
	"covpipe/internal/setcover"
)

// promise is the footnote that keeps readers from trusting a pick too far.
func (r *Report) promise() string {
	if r.in.Goals.Has(goalset.Mutant) {
		return "A pick that kills the same mutants is likely to find the same faults, but covpipe cannot promise that it does."
	}
	return "covpipe promises to keep coverage, not fault detection: a test that adds no coverage can still be the only one to find a fault."
}

// figures are one suite's coverage as gcov counts it, whatever the criterion.
type figures struct {
	lines, branches, functions, conditions share
	// plainBranches leaves out the throw branches.
	plainBranches share
}

func figuresOf(t *coverage.Table, sums lcov.Counts) figures {
	f := figures{
		lines:      share{nonZero(sums.Lines), len(t.Lines)},
		branches:   share{nonZero(sums.Branches), len(t.Branches)},
		functions:  share{nonZero(sums.Functions), len(t.Functions)},
		conditions: share{nonZero(sums.Conditions), len(t.Conditions)},
	}
	for i, branch := range t.Branches {
		if !branch.Throw {
			f.plainBranches.whole++
			f.plainBranches.part += int(min(sums.Branches[i], 1))
		}
	}
	return f
}

// comparedShare is one line of the comparison that has a whole to be a share of.
type comparedShare struct {
	label         string
	full, reduced share
}

// measures gives no figure that a second run has refuted.
func (r *Report) measures() []comparedShare {
	if r.refuted() {
		return nil
	}
	full, reduced := figuresOf(r.table, r.code.full), figuresOf(r.table, r.code.reduced)
	var measures []comparedShare
	if goals := r.in.Goals; goals.Noun() == goalset.Generic {
		label := "Goals"
		if len(goals) == 1 {
			label += " (" + string(goals[0].Name) + ")"
		}
		measures = append(measures, comparedShare{label, share{r.goals.covered, goals.Len()}, share{r.goals.kept, goals.Len()}})
	}
	measures = append(measures,
		comparedShare{"Lines executed", full.lines, reduced.lines},
		comparedShare{"Branches taken at least once", full.branches, reduced.branches})
	if full.plainBranches != full.branches {
		measures = append(measures, comparedShare{"Without throw branches", full.plainBranches, reduced.plainBranches})
	}
	measures = append(measures, comparedShare{"Functions called", full.functions, reduced.functions})
	if full.conditions.whole > 0 {
		measures = append(measures, comparedShare{"Condition outcomes (MC/DC)", full.conditions, reduced.conditions})
	}
	if s := r.mutants; s != nil {
		measures = append(measures, comparedShare{"Mutants killed", share{s.Full, s.Decided()}, share{s.Reduced, s.Decided()}})
	}
	if s := r.faults; s != nil {
		measures = append(measures, comparedShare{"Faults found", share{s.Full, s.Total}, share{s.Reduced, s.Total}})
	}
	return measures
}

// timedAsUsed reports whether both suites have run, and been timed, the way that the user runs them.
func (r *Report) timedAsUsed() bool {
	v := r.in.Verification
	return v != nil && v.Full != nil && v.Full.Time > 0
}

// runTimes gives the times of those runs, or else adds up the tests' own times.
func (r *Report) runTimes() (full, reduced time.Duration) {
	if v := r.in.Verification; r.timedAsUsed() {
		return v.Full.Time, v.Reduced.Time
	}
	for _, t := range r.in.Times {
		full += t
	}
	for _, test := range r.in.Selection.Tests {
		reduced += r.in.Times[test]
	}
	return full, reduced
}

// timeLabel warns where a time counts the start of a program for each of its cases.
func (r *Report) timeLabel() string {
	if !r.timedAsUsed() && slices.ContainsFunc(r.tests.refs(r.in.Selection.Tests), func(t testRef) bool { return t.isCase }) {
		return "Time, with each case alone"
	}
	return "Run time"
}

func (r *Report) comparison() doc.Table {
	rows := [][]string{{"Tests", comma(r.in.Suite.Len), comma(len(r.in.Selection.Tests))}}
	cell := func(s share) string { return fmt.Sprintf("%s %7s", s.counts(), s.percent()) }
	for _, m := range r.measures() {
		rows = append(rows, []string{m.label, cell(m.full), cell(m.reduced)})
	}
	if s := r.in.Selection; s.Unit == setcover.UnitBytes {
		rows = append(rows, []string{"Input size", amount(r.tests.bytes, s.Unit), amount(s.Cost, s.Unit)})
	}
	full, reduced := r.runTimes()
	rows = append(rows, []string{r.timeLabel(), duration(full), duration(reduced)})
	return doc.Table{
		Columns: []doc.Column{{Kind: doc.Prose}, {Title: "Full suite T", Kind: doc.Number}, {Title: "Reduced suite S", Kind: doc.Number}},
		Rows:    rows,
	}
}
