package verify

import (
	"context"
	"iter"
	"slices"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// Job is a pick with all that it was made from.
type Job struct {
	Program  *build.Program
	Settings measure.Settings
	Suite    suite.Suite
	// Times holds how long each test took alone.
	Times    []time.Duration
	Coverage coverage.Suite
	Scope    coverage.Scope
	Matrix   *matrix.Matrix
	Goals    goalset.List
	Chosen   []int
	// FindFaults runs tests on the faulty versions, and names those that they
	// find. It is called only if faults are goals.
	FindFaults func([]suite.Test) ([]string, error)
	// KillMutants runs the chosen tests on some mutants, and returns those that they kill.
	KillMutants func(mutants []int) ([]int, error)
	// Full holds the whole suite to what is predicted too.
	Full bool
	// Earlier, if set, is the result that the matrix was corrected by. Its runs need not be made again.
	Earlier *Result

	Scratch  string
	Jobs     int
	Progress func(done, total int)
	// Status says what is going on between the runs of tests.
	Status func(string)
}

func (j Job) everyTest() []int {
	tests := make([]int, j.Suite.Len)
	for i := range tests {
		tests[i] = i
	}
	return tests
}

func (j Job) timeOf(tests []int) (total time.Duration) {
	for _, test := range tests {
		total += j.Times[test]
	}
	return total
}

// measured leaves out the unmeasured tests, whose counters would spoil a total.
func (j Job) measured(tests []int) []int {
	return slices.DeleteFunc(slices.Sorted(slices.Values(tests)), func(test int) bool { return j.Matrix.Unmeasured.Test(uint(test)) })
}

func (j Job) failedBefore(test int) bool {
	return j.Matrix.Failed.Test(uint(test)) || j.Matrix.Unmeasured.Test(uint(test))
}

type verifier struct {
	Job
	decoder *coverage.Decoder
	result  *Result
	// own, if set, is the project's own test command. The pick then goes through that runner too.
	own *suite.Test
	// harmless says that the unmeasured tests can be run again: none hangs, uses up memory,
	// writes bad counters, or takes other cases down with it.
	harmless bool
}

// Run runs the chosen tests again, and compares what they reach with what the matrix predicts.
func Run(ctx context.Context, job Job) (*Result, error) {
	decoder, err := coverage.Reopen(job.Program, job.Scope, job.Coverage.Table)
	if err != nil {
		return nil, err
	}
	v := &verifier{Job: job, decoder: decoder, result: &Result{Gcov: job.Program.Gcov.Version, Lenient: !job.Full}}
	if err := v.findOwnCommand(); err != nil {
		return nil, err
	}
	return v.result, v.checkBoth(ctx)
}

func (v *verifier) checkBoth(ctx context.Context) (err error) {
	tests, r := v.measured(v.Chosen), v.result
	wantsFull := v.Full || runner.For(v.Suite.Form).IsDiscovered() || v.Suite.Form == suite.Records
	isWhole := len(v.Chosen) == v.Suite.Len
	if v.Earlier != nil && v.Earlier.Full != nil {
		r.Full, r.Command = new(v.reuse(*v.Earlier.Full, v.everyTest())), v.Earlier.Command
	}
	if v.Earlier != nil && slices.Equal(v.Earlier.Reduced.Tests, tests) {
		r.Reduced = v.reuse(v.Earlier.Reduced, tests)
		return nil
	}
	var run *outcome
	if wantsFull && (r.Full == nil || isWhole) {
		if run, err = v.checkFull(ctx, isWhole); err != nil {
			return err
		}
	}
	if !wantsFull || !isWhole {
		if run, err = v.runPick(ctx, tests); err != nil {
			return err
		}
		// The unmeasured tests did not run, but the user will wait for them.
		run.time += v.timeOf(v.Chosen) - v.timeOf(tests)
	}
	if r.Reduced, err = v.check(v.rerun(ctx, run, tests), run, tests); err != nil {
		return err
	}
	r.Reduced.Tests = tests
	if err := v.explain(ctx, &r.Reduced, tests, run.failed); err != nil {
		return err
	}
	if wantsFull && isWhole {
		// The project's command may do more than run its tests, and the pick's does not.
		r.Full.Missing, r.Reduced.Unforeseen = r.Reduced.Missing, nil
	}
	return nil
}

// checkFull leaves it to the pick's check to explain a run that serves for both.
func (v *verifier) checkFull(ctx context.Context, isPick bool) (*outcome, error) {
	run, err := v.runFull(ctx)
	if err != nil {
		return nil, err
	}
	all := v.everyTest()
	full, err := v.check(&goalset.Rerun{Total: run.total, TotalOnly: true}, run, all)
	v.result.Full = &full
	switch {
	case err != nil || isPick:
		return run, err
	case v.Full:
		return run, v.explain(ctx, &full, all, run.failed)
	}
	return run, v.explain(ctx, &Check{}, all, run.failed)
}

// reuse judges an earlier run by the corrected matrix.
func (v *verifier) reuse(c Check, tests []int) Check {
	lost := goalset.Without(v.correctedGoals(), v.Matrix.Union(slices.Values(tests)))
	if c.Tests == nil {
		// What the whole suite did reach, and no test is now relied on for, is a goal that only this run reached.
		reached := goalset.Without(goalset.Without(goalset.Without(lost, c.Missing), c.Excused), v.Matrix.Unstable)
		c.Unforeseen = lists.SortedSet(slices.Concat(c.Unforeseen, reached))
	}
	c.Missing, c.Excused = goalset.Without(c.Missing, lost), goalset.Without(c.Excused, lost)
	c.Unforeseen = goalset.Without(c.Unforeseen, v.Matrix.Unstable)
	return c
}

func (v *verifier) correctedGoals() (goals []uint32) {
	for _, c := range v.Earlier.Corrections {
		goals = append(goals, c.Goals...)
	}
	return lists.SortedSet(goals)
}

// rerun adds to a run of some tests the further runs that some kinds of goal need.
func (v *verifier) rerun(ctx context.Context, run *outcome, tests []int) *goalset.Rerun {
	return &goalset.Rerun{
		Total: run.total, KillMutants: v.KillMutants,
		Each: func(taken100 bool) iter.Seq2[coverage.Counts, error] { return v.countEach(ctx, tests, taken100) },
		FindFaults: func() ([]string, error) {
			chosen, err := v.Suite.Pick(v.Chosen)
			if err != nil {
				return nil, err
			}
			return v.FindFaults(chosen)
		},
	}
}

func (v *verifier) check(rerun *goalset.Rerun, run *outcome, tests []int) (Check, error) {
	missing, err := v.Goals.Missing(rerun, v.Matrix.Union(slices.Values(tests)))
	check := Check{Missing: missing, Lines: len(run.total.Lines), Branches: len(run.total.Branches), Time: run.time}
	for _, set := range v.Goals {
		if set.Missing != nil {
			continue // The total of several tests says nothing about such goals.
		}
		for _, goal := range goalset.Without(goalset.List{set}.Reached(nil, run.total), v.Matrix.Unstable) {
			if !v.Matrix.Rows.Covers(goal) {
				check.Unforeseen = append(check.Unforeseen, goal)
			}
		}
	}
	return check, err
}

func (v *verifier) countEach(ctx context.Context, tests []int, taken100 bool) iter.Seq2[coverage.Counts, error] {
	return func(yield func(coverage.Counts, error) bool) {
		picked, err := v.Suite.Pick(tests)
		if err != nil {
			yield(coverage.Counts{}, err)
		}
		for i, test := range picked {
			if !yield(v.count(ctx, stream(test), taken100, func(int, measure.Observation) { v.Progress(i+1, len(picked)) })) {
				return
			}
		}
	}
}

// common lists the goals that are in both of two ascending lists.
func common(a, b []uint32) []uint32 { return goalset.Without(a, goalset.Without(a, b)) }
