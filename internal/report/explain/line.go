// Package explain answers questions about a stored measurement: which tests
// run a line, and what one test is good for.
package explain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Ref is a test as results.json cites it.
type Ref struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
}

// Line is a line of a source, and the tests that run it.
type Line struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Tests []Ref  `json:"tests"`
	// Unmeasured counts the tests that gave no coverage, and so may run the line too.
	Unmeasured int `json:"unmeasured"`
}

// FindFile returns the index of the file that has one of the paths, or else of the only one whose path ends in the last.
func FindFile(t *coverage.Table, paths ...string) (int, error) {
	for _, path := range paths {
		if i := slices.IndexFunc(t.Files, func(f coverage.File) bool { return f.Path == path }); i >= 0 {
			return i, nil
		}
	}
	name, found := paths[len(paths)-1], -1
	var all, matches []string
	for i, f := range t.Files {
		all = append(all, f.Path)
		if strings.HasSuffix(f.Path, "/"+name) {
			matches, found = append(matches, f.Path), i
		}
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%s has no measured code; the files in scope are %s", name, text.Some(all, 5))
	case 1:
		return found, nil
	}
	return 0, fmt.Errorf("%s could be any of %s; give more of its path", name, text.Some(matches, 5))
}

// WhoRuns finds the tests that run a line in any of their repeats.
func WhoRuns(tests suite.Suite, cov coverage.Suite, file, number int) (*Line, error) {
	index := slices.Index(cov.Table.Lines, coverage.Line{File: file, Number: number})
	if index < 0 {
		return nil, noCode(cov.Table, file, number)
	}
	var runs, unmeasured []bool
	for m, err := range cov.Measurements {
		if err != nil {
			return nil, err
		}
		unmeasured = append(unmeasured, !m.Measured())
		runs = append(runs, slices.ContainsFunc(m.Runs, func(c coverage.Counts) bool {
			return slices.ContainsFunc(c.Lines, func(h coverage.Hit) bool { return int(h.Index) == index })
		}))
	}
	line := &Line{File: cov.Table.Files[file].Path, Line: number, Tests: []Ref{}}
	test := 0
	for t, err := range tests.Tests {
		if err != nil {
			return nil, err
		}
		if runs[cov.Class[test]] {
			line.Tests = append(line.Tests, Ref{test + 1, t.Name})
		}
		if unmeasured[cov.Class[test]] {
			line.Unmeasured++
		}
		test++
	}
	return line, nil
}

func noCode(t *coverage.Table, file, number int) error {
	f := t.Files[file]
	if last := len(slices.Collect(bytes.Lines(f.Text))); f.Text != nil && number > last {
		return fmt.Errorf("%s had only %s when it was measured", f.Path, text.Count(last, "line"))
	}
	distance := func(line int) int { return max(line-number, number-line) }
	nearest := 0
	for _, line := range t.Lines {
		if line.File == file && (nearest == 0 || distance(line.Number) <= distance(nearest)) {
			nearest = line.Number
		}
	}
	return fmt.Errorf("%s:%d has no measured code; the nearest line that has is %d", f.Path, number, nearest)
}
