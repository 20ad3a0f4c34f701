package stages

import (
	"io"
	"path/filepath"
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/report"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

var reportStage = &stage.Stage{
	Name: "report", Version: 2,
	Summary: "Compare the reduced suite with the full one, and write it out for use.",
	Details: "It always prints a summary and publishes the chosen tests: `reduced.txt`, and for a corpus the folder `reduced/`. " +
		"The format `text` adds `results.txt`, `json` adds `results.json`, `html` adds `report.html`, " +
		"`lcov` adds `full.info` and `reduced.info`, and `markdown` adds `summary.md`.",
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
	return stage.Work{Pinned: true, Run: func(c *stage.Context) (err error) {
		about := c.About()
		in := report.Input{
			Name: about.Name, Root: c.Root, Compiler: program().Compiler.Version, Warnings: about.Warnings, FailUnder: o.FailUnder,
			Suite: tests(), Times: timings(), Coverage: cov().Suite, Matrix: m(), Selection: selection(), Verification: verification(),
			Faults: orZero(detection()).Findings, Reproduce: reproducer(c, program(), runs().Settings),
		}
		for _, setting := range about.Settings {
			in.Settings = append(in.Settings, report.Setting(setting))
			in.Forced = in.Forced || setting.Stage == optimalReduceStage.Name && setting.Option == "keep"
		}
		if in.Commands, err = publishReduced(c, program(), tests(), selection().Tests); err != nil {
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
	listed := []report.Published{{Name: suite.ReducedList, Holds: "the chosen tests"}}
	if in.Suite.Form == suite.Files {
		listed = []report.Published{{Name: suite.ReducedFolder + "/", Holds: "the chosen files"}, {Name: suite.ReducedList, Holds: "their names"}}
	}
	for _, f := range []struct {
		format string
		file
		holds string
	}{
		{"html", file{"report.html", r.HTML}, "charts and the marked source, for a browser"},
		{"text", file{"results.txt", r.Text}, "this summary, and what is not covered, by file and line"},
		{"json", file{"results.json", r.JSON}, "the results, for programs"},
		{"markdown", file{"summary.md", r.Markdown}, "the results, for a pull request"},
		{"lcov", file{"full.info", r.LcovFull}, "the full suite's counts, for genhtml"},
		{"lcov", file{"reduced.info", r.LcovReduced}, "the reduced suite's counts, for genhtml"},
	} {
		if !slices.Contains(o.Formats, f.format) {
			continue
		}
		if err := publish(c, f.file); err != nil {
			return err
		}
		listed = append(listed, report.Published{Name: f.name, Holds: f.holds})
	}
	if shortfall := r.Shortfall(); shortfall != "" {
		c.Rejection = shortfall
	}
	return r.Summary(&c.Summary, c.About().Output, listed)
}

// publishReduced returns the commands that run the pick, where a framework runs it.
func publishReduced(c *stage.Context, program *build.Program, tests suite.Suite, picked []int) ([]string, error) {
	chosen, err := tests.Pick(picked)
	if err != nil {
		return nil, err
	}
	sink := func(name string, content io.Reader) error { return publish(c, file{name, copyFrom(content)}) }
	pick := runner.Pick{Program: withPublishedBinary(c, program), Tests: chosen, Output: c.Rel(c.About().Output), Publish: sink}
	return runner.For(tests.Form).WritePick(pick)
}

func reproducer(c *stage.Context, program *build.Program, settings measure.Settings) func(suite.Test) string {
	program = withPublishedBinary(c, program)
	return func(t suite.Test) string { return measure.Reproduce(program, settings, t) }
}

// withPublishedBinary points commands for people at the copy whose path outlives a rebuild.
func withPublishedBinary(c *stage.Context, program *build.Program) *build.Program {
	shown := *program
	if program.Recipe != nil {
		shown.Binaries = []string{filepath.Join(c.About().Output, publishedBinary(program))}
	}
	return &shown
}
