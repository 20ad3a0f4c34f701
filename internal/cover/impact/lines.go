package impact

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/rogpeppe/go-internal/diff"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/suite"
)

// Line is a line of a source, which is spelled from the root.
type Line struct {
	Path   string
	Number int
}

// An edit is a run of new lines, from first to before end, that took the place of the old ones from oldFirst to before oldEnd.
type edit struct{ first, end, oldFirst, oldEnd int }

func editsIn(fragments []*gitdiff.TextFragment) (edits []edit) {
	for _, hunk := range fragments {
		old, now := max(int(hunk.OldPosition), 1), max(int(hunk.NewPosition), 1)
		for i, line := range hunk.Lines {
			if line.Op != gitdiff.OpContext && (i == 0 || hunk.Lines[i-1].Op == gitdiff.OpContext) {
				edits = append(edits, edit{now, now, old, old})
			}
			if line.Old() {
				old++
			}
			if line.New() {
				now++
			}
			if line.Op != gitdiff.OpContext {
				edits[len(edits)-1].end, edits[len(edits)-1].oldEnd = now, old
			}
		}
	}
	return edits
}

// editsBetween disregards how lines are indented and how they end.
func editsBetween(old, now []byte) []edit {
	trimmed := func(text []byte) (lines []byte) {
		for line := range bytes.Lines(text) {
			lines = append(append(lines, bytes.TrimSpace(line)...), '\n')
		}
		return lines
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(diff.Diff("old", trimmed(old), "new", trimmed(now))))
	if err != nil || len(files) == 0 {
		return nil
	}
	return editsIn(files[0].TextFragments)
}

// Changed reports whether a line belongs to a change.
type Changed func(Line) bool

func changedBy(edits map[string][]edit) Changed {
	return func(l Line) bool {
		list := edits[l.Path]
		i, _ := slices.BinarySearchFunc(list, l.Number+1, func(e edit, end int) int { return cmp.Compare(e.end, end) })
		return i < len(list) && list[i].first <= l.Number
	}
}

// ChangedBetween compares the sources of two measurements.
func ChangedBetween(old, now *Baseline) Changed {
	edits := map[string][]edit{}
	for path, text := range now.Sources {
		if !bytes.Equal(old.Sources[path], text) {
			edits[path] = editsBetween(old.Sources[path], text)
		}
	}
	return changedBy(edits)
}

// Changed gives the lines that the patch adds, which are all of a file that git does not track.
func (p *Patch) Changed(ctx context.Context, root string) Changed {
	edits := map[string][]edit{}
	for path, files := range p.byPath(ctx, root, func(string) bool { return false }) {
		edits[path] = editsIn(files[0].TextFragments)
	}
	for _, path := range p.untracked {
		edits[path] = []edit{{first: 1, end: math.MaxInt}}
	}
	return changedBy(edits)
}

// LinesRun says of each line of the table whether any test ran it.
func LinesRun(cov coverage.Suite) ([]bool, error) {
	ran := make([]bool, len(cov.Table.Lines))
	for m, err := range cov.Measurements {
		if err != nil {
			return nil, err
		}
		for _, run := range m.Runs {
			for _, line := range run.Lines {
				ran[line.Index] = true
			}
		}
	}
	return ran, nil
}

// LineAt spells a line of a table.
func LineAt(table *coverage.Table, index int) Line {
	return Line{table.Files[table.Lines[index].File].Path, table.Lines[index].Number}
}

// Unrun lists the changed lines with code that stand where no test went on an earlier build.
func (b *Build) Unrun(earlier coverage.Suite) (unrun []Line, err error) {
	edits := map[string][]edit{}
	for _, f := range earlier.Table.Files {
		if now, known := b.Sources[f.Path]; known && f.Text != nil && !bytes.Equal(f.Text, now) {
			edits[f.Path] = editsBetween(f.Text, now)
		}
	}
	if len(edits) == 0 {
		return nil, nil
	}
	ran, err := LinesRun(earlier)
	if err != nil {
		return nil, err
	}
	for path := range edits {
		edits[path] = slices.DeleteFunc(edits[path], func(e edit) bool { return wasReached(earlier.Table, ran, path, e) })
	}
	changed := changedBy(edits)
	for _, f := range slices.Concat(b.functions...) {
		for _, at := range f.summary.Lines {
			if line := (Line{f.files[at.File].path, at.Line}); !f.summary.Hidden && changed(line) {
				unrun = append(unrun, line)
			}
		}
	}
	slices.SortFunc(unrun, func(a, b Line) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Number-b.Number) })
	return slices.Compact(unrun), nil
}

// wasReached judges an edit by the lines with code that it replaces, or else by the nearest on either side.
func wasReached(table *coverage.Table, ran []bool, path string, e edit) bool {
	file := slices.IndexFunc(table.Files, func(f coverage.File) bool { return f.Path == path })
	find := func(number int) int {
		i, _ := slices.BinarySearchFunc(table.Lines, number, func(l coverage.Line, number int) int {
			return cmp.Or(l.File-file, l.Number-number)
		})
		return i
	}
	first, end := find(e.oldFirst), find(e.oldEnd)
	if first == end {
		first, end = max(first-1, find(0)), min(end+1, find(math.MaxInt32))
	}
	return slices.Contains(ran[first:end], true)
}

// Narrow keeps the changed lines, and the tests that run one of them.
func (changed Changed) Narrow(cov coverage.Suite, all suite.Suite) (*coverage.Table, suite.Suite, error) {
	table, isChanged := *cov.Table, make([]bool, len(cov.Table.Lines))
	table.Lines = nil
	for i, line := range cov.Table.Lines {
		if isChanged[i] = changed(LineAt(cov.Table, i)); isChanged[i] {
			table.Lines = append(table.Lines, line)
		}
	}
	var reaches []bool
	for m, err := range cov.Measurements {
		if err != nil {
			return nil, all, err
		}
		reaches = append(reaches, slices.ContainsFunc(m.Runs, func(run coverage.Counts) bool {
			return slices.ContainsFunc(run.Lines, func(line coverage.Hit) bool { return isChanged[line.Index] })
		}))
	}
	var indexes []int
	for test, class := range cov.Class {
		if reaches[class] {
			indexes = append(indexes, test)
		}
	}
	tests, err := all.Pick(indexes)
	return &table, suite.Of(all.Form, tests), err
}
