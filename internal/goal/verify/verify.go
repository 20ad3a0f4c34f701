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
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// Job is a pick with all that it was made from.
type Job struct {
	Program  *build.Program
	Settings measure.Settings
	Suite    suite.Suite
	Table    *coverage.Table
	Scope    coverage.Scope
	Matrix   *matrix.Matrix
	Goals    goalset.List
	Chosen   []int
	// FindFaults runs tests on the faulty versions, and names those that they
	// find. It is called only if faults are goals.
	FindFaults func([]suite.Test) ([]string, error)
	// KillMutants runs the chosen tests on some mutants, and returns those that they kill.
	KillMutants func(mutants []int) ([]int, error)
	// Full runs the whole suite again too.
	Full bool

	Scratch  string
	Jobs     int
	Progress func(done, total int)
	// Status says what is going on between the runs of tests.
	Status func(string)
}

type verifier struct {
	Job
	decoder *coverage.Decoder
}

// Run runs the chosen tests again, and compares what they reach with what the matrix predicts.
func Run(ctx context.Context, job Job) (*Result, error) {
	decoder, err := coverage.NewDecoder(job.Program, job.Scope)
	if err != nil {
		return nil, err
	}
	now, then := decoder.Table(), job.Table
	if !slices.Equal(now.Branches, then.Branches) || !slices.Equal(now.Lines, then.Lines) ||
		!slices.Equal(now.Conditions, then.Conditions) {
		return nil, errors.New("the sources' exclusion markers have changed since the coverage was measured; run the whole pipeline again")
	}
	v := verifier{job, decoder}
	result := &Result{Gcov: job.Program.Gcov.Version}
	result.Reduced, err = v.checkPick(ctx)
	if err != nil || !job.Full {
		return result, err
	}
	full, err := v.checkWholeSuite(ctx)
	result.Full = &full
	return result, err
}

func (v verifier) checkPick(ctx context.Context) (Check, error) {
	chosen, err := v.Suite.Pick(v.Chosen)
	if err != nil {
		return Check{}, err
	}
	// The counters of an unmeasured test would spoil the total.
	var measured []suite.Test
	var failedBefore []bool
	for i, test := range chosen {
		if !v.Matrix.Unmeasured.Test(uint(v.Chosen[i])) {
			measured, failedBefore = append(measured, test), append(failedBefore, v.Matrix.Failed.Test(uint(v.Chosen[i])))
		}
	}
	rerun := &goalset.Rerun{
		Each:        func(taken100 bool) iter.Seq2[coverage.Counts, error] { return v.countEach(ctx, measured, taken100) },
		FindFaults:  func() ([]string, error) { return v.FindFaults(chosen) },
		KillMutants: v.KillMutants,
	}
	var nowFailing []string
	advance := v.meter(len(measured))
	rerun.Total, err = v.count(ctx, stream(measured...), false, func(index int, o measure.Observation) {
		advance(index, o)
		if o.Failed && !failedBefore[index] {
			nowFailing = append(nowFailing, text.Printable(measured[index].Name))
		}
	})
	if err != nil {
		return Check{}, err
	}
	if len(nowFailing) > 0 {
		slices.Sort(nowFailing)
		warning.Addf(ctx, "%s that passed in the full suite failed in the pick, and may be flaky or need a test that was dropped: %s",
			text.Count(len(nowFailing), "test"), text.Some(nowFailing, mostNamed))
	}
	return v.check(rerun, slices.Values(v.Chosen))
}

func (v verifier) checkWholeSuite(ctx context.Context) (Check, error) {
	measured := func(yield func(suite.Test, error) bool) {
		index := uint(0)
		for test, err := range v.Suite.Tests {
			wanted := err != nil || !v.Matrix.Unmeasured.Test(index)
			if wanted && !yield(test, err) {
				return
			}
			index++
		}
	}
	total, err := v.count(ctx, measured, false, v.meter(v.Suite.Len-int(v.Matrix.Unmeasured.Count())))
	if err != nil {
		return Check{}, err
	}
	return v.check(&goalset.Rerun{Total: total, TotalOnly: true}, func(yield func(int) bool) {
		for test := range v.Suite.Len {
			if !yield(test) {
				return
			}
		}
	})
}

func (v verifier) check(rerun *goalset.Rerun, tests iter.Seq[int]) (Check, error) {
	missing, err := v.Goals.Missing(rerun, v.Matrix.Union(tests))
	check := Check{Missing: missing, Lines: len(rerun.Total.Lines), Branches: len(rerun.Total.Branches)}
	for _, set := range v.Goals {
		if set.Missing != nil {
			continue // The total of several tests says nothing about such goals.
		}
		for _, goal := range goalset.Without(goalset.List{set}.Reached(nil, rerun.Total), v.Matrix.Unstable) {
			if !v.Matrix.Rows.Covers(goal) {
				check.Unforeseen = append(check.Unforeseen, goal)
			}
		}
	}
	return check, err
}

func (v verifier) countEach(ctx context.Context, tests []suite.Test, taken100 bool) iter.Seq2[coverage.Counts, error] {
	return func(yield func(coverage.Counts, error) bool) {
		advance := v.meter(len(tests))
		for _, test := range tests {
			if !yield(v.count(ctx, stream(test), taken100, advance)) {
				return
			}
		}
	}
}

// visitor hears of each test that has run. It is never called concurrently.
type visitor = func(index int, o measure.Observation)

// meter shows the progress through a number of tests.
func (v verifier) meter(total int) visitor {
	done := 0
	return func(int, measure.Observation) {
		done++
		v.Progress(done, total)
	}
}

// count runs tests in fresh processes, lets their counters add up, and asks gcov what they say.
func (v verifier) count(ctx context.Context, tests iter.Seq2[suite.Test, error], taken100 bool, ran visitor) (coverage.Counts, error) {
	prefix, err := os.MkdirTemp(v.Scratch, "counters")
	if err != nil {
		return coverage.Counts{}, err
	}
	defer os.RemoveAll(prefix)
	if err := measure.Accumulate(ctx, v.Program, v.Settings, v.Suite.Form, tests, prefix, v.Jobs, ran); err != nil {
		return coverage.Counts{}, err
	}
	defer v.Status("")
	return v.decoder.AskGcov(ctx, prefix, taken100, func(done, total int) {
		v.Status(fmt.Sprintf("gcov has read %d of %s", done, text.Count(total, "object file")))
	})
}

func stream(tests ...suite.Test) iter.Seq2[suite.Test, error] { return suite.Of("", tests).Tests }
