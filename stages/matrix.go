package stages

import (
	"io"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
)

var matrixStage = &stage.Stage{
	Name: "matrix", Version: 1,
	Summary: "Build the table of tests against goals.",
	Details: "`branch-count` makes a goal of each branch and range of hit counts (1, 2, 3, 4-7, 8-15, 16-31, 32-127, 128 and up), as fuzzers count. " +
		"`taken-100` counts a branch only where gcov prints \"taken 100%\". That loses both arms of a loop that runs three times, " +
		"so use it only to reproduce the results of scripts that work that way.",
	Defaults: func() stage.Options { return &matrixOptions{Criterion: matrix.Branch, Rule: matrix.Taken} },
}

type matrixOptions struct {
	Criterion matrix.Criterion `json:"criterion" validate:"oneof=branch line function branch-count" doc:"What a goal is."`
	Rule      matrix.Rule      `json:"rule" validate:"oneof=taken taken-100" doc:"When a branch counts as taken."`
	Faults    bool             `json:"faults" doc:"Make each fault of detect-faults a goal too."`
	Export    bool             `json:"export" setting:"-" doc:"Publish tests.txt, data.txt and new.txt."`
}

func (o *matrixOptions) Check() []stage.Problem {
	var p problems
	p.addIf(o.Rule == matrix.Taken100 && o.Criterion != matrix.Branch, "rule",
		"`taken-100` is a rule for `criterion: branch`, not for `%s`; remove one of the two", o.Criterion)
	return p
}

func (o *matrixOptions) Bind(p *stage.Ports) stage.Work {
	tests, cov := stage.Need(p, artifact.Suite), stage.Need(p, artifact.Coverage)
	found := func() []faults.Fault { return nil }
	if o.Faults {
		detection := stage.Need(p, artifact.Faults)
		found = func() []faults.Fault { return detection().Findings.Faults }
	}
	save := stage.Make(p, artifact.Matrix)
	return stage.Work{Run: func(c *stage.Context) error {
		m, err := matrix.New(c, cov().Suite, o.Criterion, o.Rule, found())
		if err != nil {
			return err
		}
		if err := save(c, m); err != nil || !o.Export {
			return err
		}
		return publish(c,
			file{"tests.txt", func(w io.Writer) error { return matrix.WriteTests(w, tests()) }},
			file{"data.txt", func(w io.Writer) error { return matrix.WritePercents(w, cov().Suite) }},
			file{"new.txt", func(w io.Writer) error { return matrixfile.WriteDense(w, m.Rows) }},
		)
	}}
}
