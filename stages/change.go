package stages

import (
	"slices"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/impact"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/stage"
)

// The commands `affected` and `test` run a pipeline in which run-per-test does a little less or more than usual.

// Asking returns a pipeline for a preview, in which run-per-test runs nothing and fills in the answer.
func Asking(p *spec.Pipeline, answer *impact.Answer) *spec.Pipeline {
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
	answer *impact.Answer
}

func (o *askingOptions) Bind(p *stage.Ports) stage.Work {
	tests, program := stage.Need(p, artifact.Suite), stage.Need(p, artifact.Build)
	return stage.Work{Run: func(c *stage.Context) error {
		_, increment, err := o.open(c, program(), tests())
		if err != nil {
			return err
		}
		return increment.Ask(c, o.answer)
	}}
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
	reproduce := reproducer(t.Output, program, s, form)
	return func(index int, test suite.Test, o measure.Observation) {
		v := Verdict{Index: index, Name: test.Name, Judged: form.HasVerdicts(), Skipped: o.Skipped, Time: o.Time}
		if o.Fails() {
			v.Failure, v.Output = o.Ending.String(), string(o.Transcript)
			if !o.Measured() && o.Unmeasured != unmeasured.NoCounters {
				v.Failure = o.Unmeasured.String()
			}
			v.Command = reproduce(test)
		}
		t.Ran(v)
	}
}
