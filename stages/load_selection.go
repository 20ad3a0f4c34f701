package stages

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

var loadSelectionStage = &stage.Stage{
	Name: loadSelectionName, Version: 1,
	Summary: "Take the pick from a list of test names, and compare it with the best.",
	Details: "It stands in the place of a reducer. If the list loses goals, `" + additionsFile + "` names the fewest tests to add, " +
		"and `report.fail-under` makes that a failure. A name that no test has is an error.",
	Defaults: func() stage.Options { return &loadSelectionOptions{TimeLimit: stage.Duration(10 * time.Second)} },
}

const (
	loadSelectionName = "load-selection"
	additionsFile     = "additions.txt"
)

type loadSelectionOptions struct {
	File      string         `json:"file" validate:"required" shorthand:"true" doc:"The names of the chosen tests, one a line."`
	TimeLimit stage.Duration `json:"time-limit" doc:"When to stop each search: for the best pick, and for the tests to add."`
}

func (o *loadSelectionOptions) Bind(p *stage.Ports) stage.Work {
	m, tests, save := stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Suite), makeSelection(p)
	mutation := stage.Want(p, artifact.Mutants)
	return stage.Work{Reads: []string{o.File}, Run: func(c *stage.Context) error {
		chosen, err := o.read(c, tests())
		if err != nil {
			return err
		}
		if mutation() != nil && !slices.Equal(mutation().First, chosen) {
			warning.Addf(c, "these tests may kill mutants for which they get no credit; set mutate.first to %s", o.File)
		}
		c.Status("looking for the best pick")
		failed := lists.Members[int](m().Failed)
		problem := setcover.Problem{Matrix: m().Rows, Failed: failed, TimeLimit: time.Duration(o.TimeLimit), Jobs: c.Jobs}
		s, err := setcover.Assess(c, problem, chosen)
		if err != nil {
			return err
		}
		s.Algorithm = loadSelectionName
		added, err := tests().Pick(s.Additions.Tests)
		if err != nil {
			return err
		}
		names := func(w io.Writer) error { return matrix.WriteTests(w, suite.Of(tests().Form, added)) }
		return errors.Join(publish(c, file{additionsFile, names}), save(c, s))
	}}
}

func (o *loadSelectionOptions) read(c *stage.Context, tests suite.Suite) ([]int, error) {
	const mostNamed = 10
	c.Watch(c.Abs(o.File))
	chosen, unknown, err := tests.ReadNames(c.Abs(o.File))
	switch {
	case err != nil:
		return nil, fmt.Errorf("load-selection.file: %w", err)
	case len(unknown) > 0:
		unknown = lists.Map(unknown, func(name string) string { return fmt.Sprintf("%.200q", name) })
		return nil, fmt.Errorf("%s names %s that the suite does not have: %s; remove or correct them. "+
			"A line is one test's whole name, as in results.json, and not its number",
			o.File, text.Count(len(unknown), "test"), text.Some(unknown, mostNamed))
	case len(chosen) == 0:
		return nil, fmt.Errorf("%s names no test; make a first pick with optimal-reduce", o.File)
	}
	return chosen, nil
}
