package stages

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/impact"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/stage"
)

// The commands `affected` and `test` run a pipeline in which run-per-test does a little less or more than usual.

// Answer is the tests that a change can affect.
type Answer struct {
	Tests []Affected
	// Total is the size of today's suite.
	Total int
	Form  suite.Form
	// Cause, if set, is why every test is named. It may be set beforehand.
	Cause   string
	Program *build.Program
	Build   *impact.Build
}

// Affected is a test, and the reason why it is named.
type Affected struct {
	suite.Test
	Reason string
}

// Asking returns a pipeline for a preview, in which run-per-test runs nothing and fills in the answer.
func Asking(p *spec.Pipeline, answer *Answer) *spec.Pipeline {
	return withRunOptions(p, func(o runOptions) stage.Options { return &askingOptions{o, answer} })
}

func withRunOptions(p *spec.Pipeline, replace func(runOptions) stage.Options) *spec.Pipeline {
	changed := *p
	changed.Steps = slices.Clone(p.Steps)
	for i, step := range p.Steps {
		if o, ok := step.Options.(*runOptions); ok {
			changed.Steps[i].Options = replace(*o)
		}
	}
	return &changed
}

type askingOptions struct {
	runOptions
	answer *Answer
}

func (o *askingOptions) Bind(p *stage.Ports) stage.Work {
	tests, program := stage.Need(p, artifact.Suite), stage.Need(p, artifact.Build)
	return stage.Work{Run: func(c *stage.Context) error {
		session, err := o.open(c, program(), tests())
		if err != nil {
			return err
		}
		k, err := describeBuild(c, session)
		if err != nil {
			return err
		}
		reasons := slices.Repeat([]string{"it is new or changed"}, tests().Len)
		if k.old != nil {
			err = k.judge(c, session, measure.Shard{}, false, func(test int, _ measure.Stored, concern impact.Concern) {
				reasons[test] = concern.Reason
			})
		}
		a := o.answer
		a.Total, a.Form, a.Program, a.Build = tests().Len, tests().Form, program(), k.now
		a.Cause = cmp.Or(a.Cause, orZero(k.change).Cause)
		return cmp.Or(err, a.name(tests(), reasons))
	}}
}

func (a *Answer) name(tests suite.Suite, reasons []string) error {
	index := 0
	for test, err := range tests.Tests {
		if err != nil {
			return err
		}
		if reason := cmp.Or(reasons[index], a.Cause); reason != "" {
			a.Tests = append(a.Tests, Affected{test, reason})
		}
		index++
	}
	return nil
}

// Tester hears of the tests that `covpipe test` runs.
type Tester struct {
	// Output is the output folder, as commands are to spell it.
	Output string
	// Ran is called by all workers at once. A test may run twice, and its last verdict counts.
	Ran func(Verdict)
	// Always has the stage do its work though it is fresh, as it must if a test failed last time.
	Always bool
}

// Verdict is how a test ended.
type Verdict struct {
	Index int
	Name  string
	// Judged is false for a mere input, which can only crash.
	Judged, Skipped bool
	Time            time.Duration
	// Failure says how it failed, if it did. It then has its Output, and a shell command that repeats it.
	Failure, Output, Command string
}

// Testing returns a pipeline in which run-per-test runs what a change needs and what failed last time, on this machine.
func Testing(p *spec.Pipeline, tester *Tester) *spec.Pipeline {
	return withRunOptions(p, func(o runOptions) stage.Options {
		o.Incremental, o.Executor, o.tester = true, slurmDefaults.Executor, tester
		return &testingOptions{o}
	})
}

type testingOptions struct{ runOptions }

func (o *testingOptions) Bind(p *stage.Ports) stage.Work {
	work := o.runOptions.Bind(p)
	work.Always = o.tester.Always
	return work
}

func (t *Tester) listener(program *build.Program, s measure.Settings, form suite.Form) func(int, suite.Test, measure.Observation) {
	if t == nil {
		return nil
	}
	shown := *program
	if program.Recipe != nil {
		shown.Binaries = []string{filepath.Join(t.Output, publishedBinary(program))}
	}
	return func(index int, test suite.Test, o measure.Observation) {
		v := Verdict{Index: index, Name: test.Name, Judged: form.HasVerdicts(), Skipped: o.Skipped, Time: o.Time}
		if o.Fails() {
			v.Failure, v.Output = o.Ending.String(), string(o.Transcript)
			if !o.Measured() && o.Unmeasured != unmeasured.NoCounters {
				v.Failure = o.Unmeasured.String()
			}
			v.Command = runner.For(form).WithPath(shown.Binaries, measure.Reproduce(&shown, s, test))
		}
		t.Ran(v)
	}
}
