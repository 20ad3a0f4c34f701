package stages

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/artifact"
	"covpipe/internal/build"
	"covpipe/internal/framework"
	"covpipe/internal/measure"
	"covpipe/internal/report"
	"covpipe/internal/stage"
	"covpipe/internal/suite"
)

var reportStage = &stage.Stage{
	Name: "report", Version: 1,
	Summary: "Compare the reduced suite with the full one, and write it out for use.",
	Details: "It always prints a summary and publishes `reduced.txt`. The formats add `results.txt`, `results.json`, " +
		"`report.html`, `full.info` with `reduced.info`, and `summary.md`.",
	Defaults: func() stage.Options { return &reportOptions{Formats: []string{"text", "json", "html"}} },
}

type reportOptions struct {
	Formats   []string `json:"formats" validate:"dive,oneof=text json html lcov markdown" doc:"The reports to publish."`
	FailUnder float64  `json:"fail-under" validate:"min=0,max=100" doc:"Exit 3 if the pick keeps less than this percentage of the full suite's coverage."`
}

func (o *reportOptions) Bind(p *stage.Ports) stage.Work {
	program, tests, runs := stage.Need(p, artifact.Build), stage.Need(p, artifact.Suite), stage.Need(p, artifact.Runs)
	timings, cov, m := stage.Need(p, artifact.Timings), stage.Need(p, artifact.Coverage), stage.Need(p, artifact.Matrix)
	selection, verification, detection := stage.Need(p, artifact.Selection), stage.Want(p, artifact.Verification), stage.Want(p, artifact.Faults)
	return stage.Work{Pinned: true, Facts: reportFacts, Run: func(c *stage.Context) (err error) {
		in := report.Input{
			Name: c.Name, Root: c.Root, Compiler: program().Compiler.Version, Warnings: c.Warnings, FailUnder: o.FailUnder,
			Suite: tests(), Times: timings(), Coverage: cov().Suite, Matrix: m(), Selection: selection(), Verification: verification(),
			Faults: orZero(detection()).Findings, Reproduce: reproducer(c.Env, program(), runs().Settings),
		}
		for _, setting := range c.Settings() {
			in.Settings = append(in.Settings, report.Setting(setting))
		}
		if in.Commands, err = publishReduced(c, program(), tests(), selection().Tests); err != nil {
			return err
		}
		return o.publish(c, in)
	}}
}

// reportFacts are what the reports say beyond their inputs.
func reportFacts(_ context.Context, env stage.Env) (map[string]string, error) {
	return map[string]string{"name": env.Name, "output": env.Rel(env.Output), "warnings": strings.Join(env.Warnings, "\n")}, nil
}

func (o *reportOptions) publish(c *stage.Context, in report.Input) error {
	r, err := report.New(c, in)
	if err != nil {
		return err
	}
	files := map[string][]file{
		"text":     {{"results.txt", r.Text}},
		"json":     {{"results.json", r.JSON}},
		"html":     {{"report.html", r.HTML}},
		"lcov":     {{"full.info", r.LcovFull}, {"reduced.info", r.LcovReduced}},
		"markdown": {{"summary.md", r.Markdown}},
	}
	for _, format := range slices.Compact(slices.Sorted(slices.Values(o.Formats))) {
		if err := publish(c, files[format]...); err != nil {
			return err
		}
	}
	if shortfall := r.Shortfall(); shortfall != "" {
		c.Reject(shortfall)
	}
	return r.Summary(c.Stdout())
}

// publishReduced returns the commands that run the pick, where a framework runs it.
func publishReduced(c *stage.Context, program *build.Program, tests suite.Suite, picked []int) ([]string, error) {
	chosen, err := tests.Pick(picked)
	if err != nil {
		return nil, err
	}
	sink := func(name string, content io.Reader) error { return publish(c, file{name, copyFrom(content)}) }
	if tests.Form.IsFramework() {
		return framework.WriteSelection(withPublishedBinary(c.Env, program), tests.Form, chosen, c.Rel(c.Output), sink)
	}
	return nil, suite.WriteReduced(c.Root, tests.Form, chosen, sink)
}

func reproducer(env stage.Env, program *build.Program, settings measure.Settings) func(suite.Test) string {
	program = withPublishedBinary(env, program)
	return func(t suite.Test) string { return measure.Reproduce(program, "", settings, t) }
}

// withPublishedBinary points commands for people at the copy whose path outlives a rebuild.
func withPublishedBinary(env stage.Env, program *build.Program) *build.Program {
	shown := *program
	if program.Recipe != nil {
		shown.Binaries = []string{filepath.Join(env.Output, publishedBinary(program))}
	}
	return &shown
}
