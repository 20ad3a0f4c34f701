package impact

import (
	"bytes"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/rogpeppe/go-internal/diff"

	"covpipe/internal/cover/coverage"
)

// Line is a line of a source as it is after the change.
type Line struct {
	Path   string
	Number int
}

// unrunLines lists the changed lines that lie in code which no test ran.
func unrunLines(edits []bodyEdit, cov coverage.Suite) ([]Line, error) {
	if len(edits) == 0 || cov.Table == nil {
		return nil, nil
	}
	hit := make([]bool, len(cov.Table.Lines))
	for m, err := range cov.Measurements {
		if err != nil {
			return nil, err
		}
		for _, run := range m.Runs {
			for _, line := range run.Lines {
				hit[line.Index] = true
			}
		}
	}
	ran := map[Line]bool{}
	for i, line := range cov.Table.Lines {
		ran[Line{cov.Table.Files[line.File].Path, line.Number}] = hit[i]
	}
	var unrun []Line
	for _, edit := range edits {
		lines, err := edit.unrun(ran)
		if err != nil {
			return nil, err
		}
		unrun = append(unrun, lines...)
	}
	return slices.Compact(unrun), nil
}

// unrun compares the two bodies token by token, so that comments and layout do not count.
func (e bodyEdit) unrun(ran map[Line]bool) ([]Line, error) {
	files, _, err := gitdiff.Parse(bytes.NewReader(diff.Diff("old", tokenLines(e.old), "new", tokenLines(e.now))))
	if err != nil || len(files) == 0 {
		return nil, err
	}
	var lines []Line
	for _, hunk := range files[0].TextFragments {
		old, now := int(hunk.OldPosition)-1, int(hunk.NewPosition)-1
		for _, line := range hunk.Lines {
			if line.Op == gitdiff.OpAdd && !isOneOf(e.now[now], "{", "}", ";") && e.neverReached(old, ran) {
				lines = append(lines, Line{e.path, e.now[now].line})
			}
			if line.Old() {
				old++
			}
			if line.New() {
				now++
			}
		}
	}
	return lines, nil
}

// neverReached judges the place before an old token by the nearest measured code in the same block.
func (e bodyEdit) neverReached(at int, ran map[Line]bool) bool {
	for _, step := range []int{-1, 1} {
		for i := at + min(step, 0); i >= 0 && i < len(e.old) && !isOneOf(e.old[i], "{", "}"); i += step {
			if wasRun, measured := ran[Line{e.path, e.old[i].line}]; measured {
				return !wasRun
			}
		}
	}
	return false
}

func tokenLines(tokens []token) []byte {
	var lines []byte
	for _, t := range tokens {
		lines = append(append(lines, bytes.ReplaceAll([]byte(t.text), []byte("\n"), nil)...), '\n')
	}
	return lines
}
