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
	// Many classes reach the same numbers of lines and branches, so each pair is formatted only once.
	type reach struct{ lines, branches int }
	formatted := map[reach]string{}
	var lineOfClass []string
	for m, err := range cov.Measurements {
		if err != nil {
			return err
		}
		if !m.Measured() {
			lineOfClass = append(lineOfClass, "nan nan\n")
			continue
		}
		counts := m.Stable()
		r := reach{len(counts.Lines), len(counts.Branches)}
		if formatted[r] == "" {
			formatted[r] = fmt.Sprintf("%.2f %.2f\n", percent(r.lines, len(cov.Table.Lines)), percent(r.branches, len(cov.Table.Branches)))
		}
		lineOfClass = append(lineOfClass, formatted[r])
	}
	for _, class := range cov.Class {
		if _, err := io.WriteString(w, lineOfClass[class]); err != nil {
			return err
		}
	}
	return nil
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
