package stages

import (
	"io"
	"path/filepath"
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/report"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/stage"
)

var reportStage = &stage.Stage{
	Name: "report", Version: 4,
	Summary: "Compare the reduced suite with the full one, and write it out for use.",
	Details: "It always prints a summary and publishes the chosen tests: `reduced.txt`, and for a corpus the folder `reduced/`. " +
		"The format `text` adds `results.txt`, `json` adds `results.json`, `html` adds `report.html`, " +
		"`lcov` adds `full.info` and `reduced.info`, `markdown` adds `summary.md`, " +
		"and `mutation` adds `mutation.json`, for the viewers of Stryker and Mull.",
	Defaults: func() stage.Options { return &reportOptions{Formats: []string{"text", "json", "html"}} },
}

type reportOptions struct {
	Formats   []string `json:"formats" validate:"dive,oneof=text json html lcov markdown mutation" doc:"The reports to publish."`
	FailUnder float64  `json:"fail-under" validate:"min=0,max=100" doc:"Exit 3 if the pick keeps less than this percentage of the goals."`

	MutantsUnder float64 `json:"mutants-under" validate:"min=0,max=100" doc:"Exit 3 if the suite kills a lower percentage of the mutants."`
}

func (o *reportOptions) Bind(p *stage.Ports) stage.Work {
	program, tests, runs := stage.Need(p, artifact.Build), stage.Need(p, artifact.Suite), stage.Need(p, artifact.Runs)
	timings, sources, m := stage.Need(p, artifact.Timings), needGoalSources(p), stage.Need(p, artifact.Matrix)
	if slices.Contains(o.Formats, "mutation") || o.MutantsUnder > 0 {
		stage.Need(p, artifact.Mutants)
	}
	selection, verification := stage.Need(p, artifact.Selection), stage.Want(p, artifact.Verification)
	measured := sources.bindReach(p, slices.Contains(o.Formats, "lcov"))
	return stage.Work{Pinned: true, Run: func(c *stage.Context) error {
		goals, err := m().Layout.Open(sources.inputs())
		if err != nil {
			return err
		}
		cov, err := measured(c)
		if err != nil {
			return err
		}
		about := c.About()
		in := report.Input{
			Name: about.Name, Root: c.Root, Compiler: program().Compiler.Version, Warnings: about.Warnings,
			FailUnder: o.FailUnder, MutantsUnder: o.MutantsUnder,
			Suite: tests(), Times: timings(), Coverage: cov, Faults: sources.inputs().Faults,
			Mutants: sources.inputs().Mutants, Matrix: m(), Goals: goals, Selection: selection(), Verification: verification(),
			Reproduce: reproducer(about.Output, program(), runs().Settings, tests().Form), Advice: reportAdvice(selection(), goals, tests().Form),
			Settings: lists.Map(about.Settings, func(s stage.Setting) report.Setting { return report.Setting(s) }),
		}
		in.Commands, err = publishReduced(c, program(), runs().Settings, tests(), selection().Tests)
		if err != nil {
			return err
		}
		return o.publish(c, in)
	}}
}

func (o *reportOptions) publish(c *stage.Context, in report.Input) error {
	r, err := report.New(c, in)
	if err != nil {
		return err
	}
	files := r.Files(o.Formats)
	for _, f := range files {
		if err := publish(c, file{f.Name, f.Write}); err != nil {
			return err
		}
	}
	c.Rejection = r.Shortfall()
	return r.Summary(&c.Summary, c.About().Output, files)
}

// publishReduced returns the commands that run the pick, where a framework runs it.
func publishReduced(c *stage.Context, program *build.Program, s measure.Settings, tests suite.Suite, picked []int) ([]string, error) {
	chosen, err := tests.Pick(picked)
	if err != nil {
		return nil, err
	}
	sink := func(name string, content io.Reader) error { return publish(c, file{name, copyFrom(content)}) }
	pick := runner.Pick{
		Program: withPublishedBinary(c.About().Output, program), Tests: chosen, Suite: tests, Dir: s.Dir, Isolate: s.Isolate, Env: s.Env,
		Output: c.Rel(c.About().Output), Publish: sink,
	}
	return runner.For(tests.Form).WritePick(pick)
}

func reproducer(output string, program *build.Program, settings measure.Settings, form suite.Form) func(suite.Test) string {
	program = withPublishedBinary(output, program)
	return func(t suite.Test) string {
		return runner.For(form).WithPath(program.Binaries, measure.Reproduce(program, settings, t))
	}
}

// withPublishedBinary points commands for people at the copy whose path outlives a rebuild.
func withPublishedBinary(output string, program *build.Program) *build.Program {
	shown := *program
	if program.Recipe != nil {
		shown.Binaries = []string{filepath.Join(output, publishedBinary(program))}
	}
	return &shown
}
