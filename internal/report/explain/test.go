package explain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Results are what a test is explained from. Selection is nil if no pick is stored.
type Results struct {
	Suite     suite.Suite
	Coverage  coverage.Suite
	Goals     goalset.List
	Rows      *setcover.Matrix
	Selection *setcover.Selection
}

// Test says what one test is good for.
type Test struct {
	Ref
	Source     string `json:"source,omitempty"`
	Unmeasured string `json:"unmeasured,omitempty"`
	Failed     bool   `json:"failed"`
	// Covers holds the test's goals, and Alone those that no other test of the suite has.
	Goals  int      `json:"goals"`
	Covers []string `json:"covers"`
	Alone  []string `json:"alone"`
	// Chosen is nil without a pick. For a test that was dropped, ReplacedBy are chosen
	// tests that together have all its goals but those in Lost.
	Chosen     *bool         `json:"chosen"`
	ReplacedBy []Replacement `json:"replaced_by"`
	Lost       []string      `json:"lost"`

	noun   string
	byFile map[string]int
}

// Replacement is a chosen test, and the number of a dropped test's goals that it adds to those before it.
type Replacement struct {
	Ref
	Gain int `json:"gain"`
}

// FindTest returns the index of the first test with a name, which may be spelled as covpipe prints it.
func FindTest(tests suite.Suite, name string) (int, error) {
	var similar []string
	index, printed := 0, -1
	for t, err := range tests.Tests {
		switch {
		case err != nil:
			return 0, err
		case t.Name == name:
			return index, nil
		case printed < 0 && text.Printable(t.Name) == name:
			printed = index
		case len(similar) < 100 && strings.Contains(strings.ToLower(t.Name), strings.ToLower(name)):
			similar = append(similar, t.Name)
		}
		index++
	}
	switch {
	case printed >= 0:
		return printed, nil
	case similar != nil:
		return 0, fmt.Errorf("no test is named %q; did you mean %s?", name, strings.Join(similar[:min(len(similar), 3)], " or "))
	}
	return 0, fmt.Errorf("no test is named %q; `covpipe explain FILE:LINE` lists those that run a line", name)
}

// Explain describes the test with this index.
func (r Results) Explain(test int) (*Test, error) {
	row := r.Rows.Row(test, nil)
	t := &Test{
		Goals: r.Rows.Goals(), Covers: r.Goals.Spell(row), Alone: r.Goals.Spell(r.alone(test, row)),
		ReplacedBy: []Replacement{}, Lost: []string{}, noun: r.Goals.Noun(), byFile: map[string]int{},
	}
	for _, goal := range row {
		if file := r.Goals.Locate(goal).File; file != nil {
			t.byFile[file.Path]++
		}
	}
	cited := []int{test}
	if r.Selection != nil {
		t.Chosen = new(slices.Contains(r.Selection.Tests, test))
	}
	if r.Selection != nil && !*t.Chosen {
		var lost []uint32
		t.ReplacedBy, lost = r.replacements(row)
		t.Lost = r.Goals.Spell(lost)
	}
	for _, other := range t.ReplacedBy {
		cited = append(cited, other.Number-1)
	}
	tests, err := r.Suite.Pick(cited)
	if err != nil {
		return nil, err
	}
	t.Ref, t.Source = Ref{test + 1, tests[0].Name}, tests[0].Source
	for i, other := range tests[1:] {
		t.ReplacedBy[i].Name = other.Name
	}
	return t, r.addEnding(t, test)
}

func (r Results) addEnding(t *Test, test int) error {
	class := uint32(0)
	for m, err := range r.Coverage.Measurements {
		if err != nil || class == r.Coverage.Class[test] {
			t.Unmeasured, t.Failed = m.Unmeasured.String(), m.Failed
			return err
		}
		class++
	}
	return nil
}

func (r Results) alone(test int, row []uint32) []uint32 {
	var other []uint32
	for i := 0; i < r.Rows.Tests() && len(row) > 0; i++ {
		if i != test {
			other = r.Rows.Row(i, other)
			row = goalset.Without(row, other)
		}
	}
	return row
}

// replacements takes, time and again, the chosen test that has most of the goals that are left.
func (r Results) replacements(goals []uint32) (found []Replacement, lost []uint32) {
	found = []Replacement{}
	var row []uint32
	for len(goals) > 0 {
		best, left := 0, goals
		for _, test := range r.Selection.Tests {
			row = r.Rows.Row(test, row)
			if rest := goalset.Without(goals, row); len(rest) < len(left) {
				best, left = test, rest
			}
		}
		if len(left) == len(goals) {
			break
		}
		found, goals = append(found, Replacement{Ref{Number: best + 1}, len(goals) - len(left)}), left
	}
	return found, goals
}

// listed is the most items of a list that the text shows.
const listed = 20

// WriteText writes the explanation for a terminal.
func (t *Test) WriteText(w io.Writer) error {
	var page strings.Builder
	paragraph := func(items []string, format string, args ...any) {
		page.WriteString(text.Printable(fmt.Sprintf(format, args...)) + "\n")
		for _, item := range items[:min(len(items), listed)] {
			page.WriteString("  " + text.Printable(item) + "\n")
		}
		if len(items) > listed {
			fmt.Fprintf(&page, "  and %d more, which --json lists\n", len(items)-listed)
		}
	}
	paragraph(nil, "Test %d: %s", t.Number, t.Name)
	if t.Source != "" && t.Source != t.Name {
		paragraph(nil, "It comes from %s.", t.Source)
	}
	if t.Failed {
		paragraph(nil, "It does not pass.")
	}
	if t.Unmeasured != "" {
		paragraph(nil, "It is unmeasured (%s), and so covers nothing.", t.Unmeasured)
	} else {
		paragraph(t.files(), "It covers %d of %s.", len(t.Covers), text.Count(t.Goals, t.noun))
		paragraph(t.Alone, "It alone covers %s.", text.Count(len(t.Alone), t.noun))
	}
	others := lists.Map(t.ReplacedBy, func(r Replacement) string { return r.Name + " (" + text.Count(r.Gain, t.noun) + ")" })
	switch {
	case t.Chosen == nil:
	case *t.Chosen:
		paragraph(nil, "It was chosen.")
	case len(others) == 0:
		paragraph(nil, "It was dropped.")
	default:
		paragraph(others, "It was dropped. These chosen tests take its place:")
	}
	if len(t.Lost) > 0 {
		paragraph(t.Lost, "The pick loses %s that it covers.", text.Count(len(t.Lost), t.noun))
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// files lists where the test's goals are, with the fullest file first.
func (t *Test) files() []string {
	paths := slices.SortedFunc(maps.Keys(t.byFile), func(a, b string) int { return cmp.Or(t.byFile[b]-t.byFile[a], cmp.Compare(a, b)) })
	return lists.Map(paths, func(path string) string { return fmt.Sprintf("%d in %s", t.byFile[path], path) })
}
