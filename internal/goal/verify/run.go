package verify

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"time"

	"covpipe/internal/warning"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// outcome is what a run of several tests gave.
type outcome struct {
	total coverage.Counts
	time  time.Duration
	// failed has, for each process that failed though all its tests had passed, the tests that may be the cause.
	failed [][]int
	// broke says that a command for all the tests failed, and named none of them.
	broke bool
}

// findOwnCommand does without that command where it would run what the user has left out, or what may never end.
func (v *verifier) findOwnCommand() error {
	v.harmless = true
	if v.Matrix.Unmeasured.Any() && v.mayHaveCases() {
		tests, err := v.Suite.Pick(lists.Members[int](v.Matrix.Unmeasured))
		if err != nil {
			return err
		}
		v.harmless = !slices.ContainsFunc(tests, func(t suite.Test) bool { return t.Case != nil })
		for m, err := range v.Coverage.Measurements {
			if err != nil {
				return err
			}
			switch m.Unmeasured {
			case unmeasured.Timeout, unmeasured.Memory, unmeasured.NegativeCount, unmeasured.DamagedCounters:
				v.harmless = false
			}
		}
	}
	if own, ok := runner.For(v.Suite.Form).OwnCommand(v.Program); ok && v.harmless && !v.Suite.Adjusted {
		v.own, v.result.Command = &own, own.Name
	}
	return nil
}

// withTimeFor lets one process take as long as the tests that it runs, with room for a busy machine.
func (j Job) withTimeFor(run suite.Test, tests []int) suite.Test {
	const room = 4
	if limit := max(run.Timeout, j.Settings.Timeout); limit > 0 {
		run.Timeout = limit + room*j.timeOf(tests)
	}
	return run
}

// runFull runs the whole suite as the project does.
func (v *verifier) runFull(ctx context.Context) (*outcome, error) {
	all, err := v.testsWithCases()
	every := v.everyTest()
	measured := v.measured(every)
	var run *outcome
	switch {
	case err != nil:
		return nil, err
	case v.own != nil:
		if run, err = v.runCommand(ctx, *v.own, all, every); err == nil && run.broke {
			warning.Addf(ctx, "`%s` fails, though it names no test that does", v.own.Name)
		}
		return run, err
	case all != nil && v.harmless:
		if run, err = v.runWithoutName(ctx, all); run != nil || err != nil {
			return run, err
		}
		runs, members := runner.AsDeclared(all)
		return v.runEach(ctx, runs, members, all, every)
	case all != nil:
		run, err = v.runPick(ctx, measured)
	default:
		run, err = v.runInputs(ctx, len(measured))
	}
	if err == nil {
		run.time += v.timeOf(every) - v.timeOf(measured)
	}
	return run, err
}

// runWithoutName tries whether the tests' command runs them all if it is given no name. That is so if it
// reaches nearly all the goals that tell the tests apart. Otherwise there is no outcome.
func (v *verifier) runWithoutName(ctx context.Context, all []suite.Test) (*outcome, error) {
	command, ok := runner.For(v.Suite.Form).WithoutName(all[0])
	if !ok || v.Suite.Adjusted || slices.ContainsFunc(all, func(t suite.Test) bool { return t.Case != nil }) {
		return nil, nil
	}
	every := v.everyTest()
	run, err := v.runCommand(ctx, command, all, every)
	if errors.Is(err, measure.ErrSelectsNothing) || err == nil && run.broke {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	some := v.Matrix.Union(slices.Values(every))
	shared := some
	for _, test := range v.measured(every) {
		shared = common(shared, v.Matrix.Rows.Row(test, nil))
	}
	telling := goalset.Without(some, shared)
	missing, err := v.Goals.Missing(&goalset.Rerun{Total: run.total, TotalOnly: true}, telling)
	if err != nil || 10*len(missing) >= len(telling) {
		return nil, err
	}
	v.result.Command = command.Name
	return run, nil
}

// runInputs streams the measured tests of a suite that need not fit in memory.
func (v *verifier) runInputs(ctx context.Context, count int) (run *outcome, err error) {
	measured := func(yield func(suite.Test, error) bool) {
		index := uint(0)
		for test, err := range v.Suite.Tests {
			if (err != nil || !v.Matrix.Unmeasured.Test(index)) && !yield(test, err) {
				return
			}
			index++
		}
	}
	run, done := &outcome{}, 0
	run.total, err = v.count(ctx, measured, false, func(_ int, o measure.Observation) {
		run.time, done = run.time+o.Time, done+1
		v.Progress(done, count)
	})
	return run, err
}

// runPick runs some tests as the user will run a pick of them.
func (v *verifier) runPick(ctx context.Context, indexes []int) (*outcome, error) {
	tests, err := v.Suite.Pick(indexes)
	if err != nil {
		return nil, err
	}
	if v.own == nil || len(tests) == 0 {
		runs, members := runner.Together(tests)
		return v.runEach(ctx, runs, members, tests, indexes)
	}
	dir, err := os.MkdirTemp(v.Scratch, "pick")
	if err != nil {
		return nil, err
	}
	script, err := runner.For(v.Suite.Form).Script(runner.Pick{
		Program: v.Program, Tests: tests, Suite: v.Suite, Dir: v.Settings.Dir, Isolate: v.Settings.Isolate, Output: dir,
	})
	if err != nil {
		return nil, err
	}
	run, err := v.runCommand(ctx, script, tests, indexes)
	if err == nil && run.broke {
		run.failed = [][]int{indexes}
	}
	return run, err
}

// runEach starts a process for each of runs, whose members are places in tests. indexes holds those tests' places in the suite.
func (v *verifier) runEach(ctx context.Context, runs []suite.Test, members [][]int, tests []suite.Test, indexes []int) (*outcome, error) {
	inSuite := func(places []int) []int { return lists.Map(places, func(place int) int { return indexes[place] }) }
	for i, run := range runs {
		if len(members[i]) > 1 {
			runs[i] = v.withTimeFor(run, inSuite(members[i]))
		}
	}
	var err error
	run, done := &outcome{}, 0
	run.total, err = v.count(ctx, stream(runs...), false, func(i int, o measure.Observation) {
		run.time, done = run.time+o.Time, done+1
		v.Progress(done, len(runs))
		if o.Failed && !slices.ContainsFunc(inSuite(members[i]), v.failedBefore) {
			run.failed = append(run.failed, inSuite(runner.Blamed(tests, members[i], o.Transcript)))
		}
	})
	return run, err
}

// runCommand starts one command for all the tests, and learns from its output which of them failed.
func (v *verifier) runCommand(ctx context.Context, command suite.Test, tests []suite.Test, indexes []int) (run *outcome, err error) {
	inSuite := func(places []int) []int { return lists.Map(places, func(place int) int { return indexes[place] }) }
	v.Status("running " + command.Name)
	run = &outcome{}
	run.total, err = v.count(ctx, stream(v.withTimeFor(command, indexes)), false, func(_ int, o measure.Observation) {
		if run.time = o.Time; o.Status == 0 && o.Measured() {
			return
		}
		groups := runner.FailedIn(tests, o.Transcript)
		run.broke = len(groups) == 0 && (!o.Measured() || !slices.ContainsFunc(indexes, v.failedBefore))
		for _, group := range groups {
			if !slices.ContainsFunc(inSuite(group), v.failedBefore) {
				run.failed = append(run.failed, inSuite(runner.Blamed(tests, group, o.Transcript)))
			}
		}
	})
	return run, err
}

// count runs tests in fresh processes, lets their counters add up, and asks gcov what they say. It never calls ran concurrently.
func (v *verifier) count(
	ctx context.Context, tests iter.Seq2[suite.Test, error], taken100 bool, ran func(index int, o measure.Observation),
) (coverage.Counts, error) {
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
