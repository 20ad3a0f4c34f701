package verify

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Job is a pick with all that it was made from.
type Job struct {
	Program  *build.Program
	Settings measure.Settings
	Suite    suite.Suite
	Coverage coverage.Suite
	Scope    coverage.Scope
	Matrix   *matrix.Matrix
	Chosen   []int
	// FindFaults runs tests on the faulty versions, and names those that they
	// find. It is called only if faults are goals.
	FindFaults func([]suite.Test) ([]string, error)
	// Full runs the whole suite again too.
	Full bool

	Scratch  string
	Jobs     int
	Progress func(done, total int)
}

type verifier struct {
	Job
	goals   matrix.Goals
	decoder *coverage.Decoder
	// unmeasured holds the classes of tests whose counters would spoil a sum.
	unmeasured map[uint32]bool
}

// Run runs the chosen tests again, and compares what gcov finds with what the matrix predicts.
func Run(ctx context.Context, job Job) (*Result, error) {
	v, err := newVerifier(job)
	if err != nil {
		return nil, err
	}
	result := &Result{Gcov: job.Program.Gcov.Version}
	if result.Reduced, err = v.checkPick(ctx); err != nil || !job.Full {
		return result, err
	}
	everyTest := func(yield func(int) bool) {
		for test := range job.Suite.Len {
			if !yield(test) {
				return
			}
		}
	}
	full, err := v.checkTogether(ctx, v.measuredOf(job.Suite.Tests, func(i int) int { return i }), job.Suite.Len, v.Matrix.Union(everyTest))
	result.Full = &full
	return result, err
}

func newVerifier(job Job) (*verifier, error) {
	decoder, err := coverage.NewDecoder(job.Program, job.Scope)
	if err != nil {
		return nil, err
	}
	now, then := decoder.Table(), job.Coverage.Table
	if !slices.Equal(now.Branches, then.Branches) || !slices.Equal(now.Lines, then.Lines) {
		return nil, errors.New("the sources' exclusion markers have changed since the coverage was measured; run the whole pipeline again")
	}
	v := &verifier{Job: job, goals: job.Matrix.Goals, decoder: decoder, unmeasured: map[uint32]bool{}}
	// A test with a goal of its own was measured, which mostly spares a pass over all the coverage.
	if !job.Full && !slices.ContainsFunc(job.Chosen, func(test int) bool { return len(v.covering(job.Matrix.Rows.Row(test, nil))) == 0 }) {
		return v, nil
	}
	class := uint32(0)
	for m, err := range job.Coverage.Measurements {
		if err != nil {
			return nil, err
		}
		if m.Unmeasured != "" {
			v.unmeasured[class] = true
		}
		class++
	}
	return v, nil
}

// covering leaves out the goals that are faults.
func (v *verifier) covering(goals []uint32) []uint32 {
	end, _ := slices.BinarySearch(goals, uint32(v.goals.Covering))
	return goals[:end]
}

func (v *verifier) checkPick(ctx context.Context) (Check, error) {
	tests, err := v.Suite.Pick(v.Chosen)
	if err != nil {
		return Check{}, err
	}
	predicted := v.Matrix.Union(slices.Values(v.Chosen))
	measured := v.measuredOf(each(tests...), func(i int) int { return v.Chosen[i] })
	check, err := v.checkTogether(ctx, measured, len(tests), predicted)
	if err == nil && v.goals.DependOnCounts() {
		check.Missing, err = v.missingApart(ctx, tests, predicted)
	}
	if err != nil || len(v.goals.Faults) == 0 {
		return check, err
	}
	found, err := v.FindFaults(tests)
	for _, goal := range predicted[len(v.covering(predicted)):] {
		if !slices.Contains(found, v.goals.Faults[int(goal)-v.goals.Covering]) {
			check.Missing = append(check.Missing, goal)
		}
	}
	return check, err
}

// checkTogether lets the counters add up. Of a goal that depends on counts, it
// can thus only check that the branch was taken.
func (v *verifier) checkTogether(ctx context.Context, tests iter.Seq2[suite.Test, error], total int, predicted []uint32) (Check, error) {
	counts, err := v.askGcov(ctx, tests, false, func(done int) { v.Progress(done, total) })
	if err != nil {
		return Check{}, err
	}
	check := Check{Lines: len(counts.Lines), Branches: len(counts.Branches)}
	if !v.goals.DependOnCounts() {
		check.Missing = matrix.Without(v.covering(predicted), v.goals.Reached(nil, counts))
		return check, nil
	}
	taken := matrix.Goals{Criterion: matrix.Branch}.Reached(nil, counts)
	for _, goal := range v.covering(predicted) {
		if _, found := slices.BinarySearch(taken, v.goals.BranchOf(goal)); !found {
			check.Missing = append(check.Missing, goal)
		}
	}
	return check, nil
}

func (v *verifier) missingApart(ctx context.Context, tests []suite.Test, predicted []uint32) ([]uint32, error) {
	missing := v.covering(predicted)
	for i, test := range tests {
		if v.unmeasured[v.Coverage.Class[v.Chosen[i]]] {
			continue
		}
		counts, err := v.askGcov(ctx, each(test), v.goals.Rule == matrix.Taken100, func(int) { v.Progress(i+1, len(tests)) })
		if err != nil {
			return nil, err
		}
		missing = matrix.Without(missing, v.goals.Reached(nil, counts))
	}
	return missing, nil
}

func (v *verifier) askGcov(ctx context.Context, tests iter.Seq2[suite.Test, error], taken100 bool, progress func(done int)) (coverage.Counts, error) {
	prefix, err := os.MkdirTemp(v.Scratch, "counters")
	if err != nil {
		return coverage.Counts{}, err
	}
	defer os.RemoveAll(prefix)
	if err := measure.Accumulate(ctx, v.Program, v.Settings, v.Suite.Form, tests, prefix, v.Jobs, progress); err != nil {
		return coverage.Counts{}, err
	}
	return v.decoder.AskGcov(ctx, prefix, taken100)
}

// measuredOf drops the unmeasured tests. number gives the place in the suite of the ith.
func (v *verifier) measuredOf(tests iter.Seq2[suite.Test, error], number func(i int) int) iter.Seq2[suite.Test, error] {
	return func(yield func(suite.Test, error) bool) {
		i := 0
		for test, err := range tests {
			if (err != nil || !v.unmeasured[v.Coverage.Class[number(i)]]) && !yield(test, err) {
				return
			}
			i++
		}
	}
}

func each(tests ...suite.Test) iter.Seq2[suite.Test, error] { return suite.Of("", tests).Tests }

// Explain says what a failed verification missed, and the likely cause.
func (r *Result) Explain(goals matrix.Goals, table *coverage.Table) string {
	which, missing := "chosen tests", r.Reduced.Missing
	if len(missing) == 0 && r.Full != nil {
		which, missing = "whole suite", r.Full.Missing
	}
	names := make([]string, len(missing))
	for i, goal := range missing {
		names[i] = text.Printable(goals.Describe(table, goal))
	}
	return fmt.Sprintf("verification failed: run again, the %s missed %s: %s\n"+
		"If coverage differs from run to run, set `run-per-test.repeat` (say to 5) to count only what a test always reaches",
		which, text.Count(len(missing), "predicted goal"), text.Some(names, 10))
}
