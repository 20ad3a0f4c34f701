package matrix

import (
	"fmt"
	"io"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// WriteTests writes the suite, one test a line.
func WriteTests(w io.Writer, s suite.Suite) error {
	for test, err := range s.Tests {
		if err != nil {
			return err
		}
		line := test.Name
		// A file's name can hold a line end, which would shift every later row.
		if strings.Contains(line, "\n") {
			line = text.Printable(line)
		}
		if _, err := fmt.Fprintln(w, line); err != nil {
			return err
		}
	}
	return nil
}

// WriteGoals writes what each column stands for, one column a line.
func WriteGoals(w io.Writer, goals goalset.List) error {
	for goal := range uint32(goals.Len()) {
		if _, err := fmt.Fprintln(w, text.Printable(goals.Locate(goal).String())); err != nil {
			return err
		}
	}
	return nil
}

// WritePercents writes each test's share of lines executed and of branches taken.
func WritePercents(w io.Writer, cov coverage.Suite) error {
	type reach struct{ lines, branches int32 }
	var lineOf []*string // by class; few are distinct
	formatted := map[reach]*string{}
	for m, err := range cov.Measurements {
		if err != nil {
			return err
		}
		counts := m.Stable()
		r := reach{int32(len(counts.Lines)), int32(len(counts.Branches))}
		if m.Unmeasured != "" {
			lineOf = append(lineOf, &unmeasuredLine)
			continue
		}
		if formatted[r] == nil {
			lines, branches := percent(r.lines, len(cov.Table.Lines)), percent(r.branches, len(cov.Table.Branches))
			formatted[r] = new(fmt.Sprintf("%.2f %.2f\n", lines, branches))
		}
		lineOf = append(lineOf, formatted[r])
	}
	for _, class := range cov.Class {
		if _, err := io.WriteString(w, *lineOf[class]); err != nil {
			return err
		}
	}
	return nil
}

var unmeasuredLine = "nan nan\n"

func percent(part int32, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
