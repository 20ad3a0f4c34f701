package stages

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/stage"
)

// This file serves the stages of other modules.

// stageName fits a folder's name, and `--set stage.option`.
var stageName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// With lists all stages, and then these.
func With(more ...*stage.Stage) ([]*stage.Stage, error) {
	known := All()
	for _, s := range more {
		switch {
		case !stageName.MatchString(s.Name):
			return nil, fmt.Errorf("%q cannot name a stage; use small letters, digits and dashes, and start with a letter", s.Name)
		case slices.ContainsFunc(known, func(other *stage.Stage) bool { return other.Name == s.Name }):
			return nil, fmt.Errorf("two stages are named %s; rename yours", s.Name)
		case s.Defaults == nil || reflect.ValueOf(s.Defaults()).Kind() != reflect.Pointer:
			return nil, fmt.Errorf("the Defaults of stage %s must return a pointer to a struct of options", s.Name)
		}
		known = append(known, s)
	}
	return known, nil
}

func init() {
	stage.Suite.Read, stage.Suite.Write = readTests, writeLines
	stage.Matrix.Read = readTable
	stage.Selection.Read, stage.Selection.Bind = readPick, bindPick
}

func readTests(dir string) (iter.Seq2[stage.Test, error], error) {
	s, err := artifact.Suite.Read(dir)
	return func(yield func(stage.Test, error) bool) {
		s.Tests(func(t suite.Test, err error) bool { return yield(stage.Test{Name: t.Name, Size: t.Size}, err) })
	}, err
}

func writeLines(dir string, tests iter.Seq2[stage.Test, error]) error {
	count := 0
	err := artifact.Suite.Write(dir, suite.Suite{Form: suite.Lines, Tests: func(yield func(suite.Test, error) bool) {
		for t, err := range tests {
			if count++; count > suite.MaxTests {
				err = fmt.Errorf("the suite passes the limit of %d tests", suite.MaxTests)
			} else if len(t.Name) > suite.MaxLineBytes || strings.Contains(t.Name, "\n") {
				err = fmt.Errorf("test %d is not one line of at most %d bytes", count, suite.MaxLineBytes)
			}
			if !yield(suite.LineTest(t.Name), err) {
				return
			}
		}
	}})
	if err == nil && count == 0 {
		return errors.New("the stage made a suite without a test")
	}
	return err
}

type table struct {
	*setcover.Matrix
	failed *bitset.BitSet
}

func (t table) Failed(test int) bool { return t.failed.Test(uint(test)) }

func readTable(dir string) (stage.Table, error) {
	m, err := artifact.Matrix.Read(dir)
	if err != nil {
		return nil, err
	}
	return table{m.Rows, m.Failed}, nil
}

func readPick(dir string) (stage.Pick, error) {
	s, err := artifact.Selection.Read(dir)
	return stage.Pick{Tests: s.Tests, K: s.K}, err
}

// bindPick takes only the choice of tests from the stage, so that no figure in a report rests on its word.
func bindPick(p *stage.Ports) func(*stage.Context, stage.Pick) error {
	m, tests, save := stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Suite), makeSelection(p)
	return func(c *stage.Context, pick stage.Pick) error {
		held, err := reducerDefaults.held(m(), tests(), pick.K > 0)
		if err != nil {
			return err
		}
		s, err := setcover.Rate(c, setcover.Problem{Matrix: m().Rows, K: pick.K, Keep: lists.Members[int](held)}, pick.Tests)
		if err != nil {
			return err
		}
		s.Algorithm, s.Held = c.Stage, int(held.Count())
		return save(c, s)
	}
}
