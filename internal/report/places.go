package report

import (
	"fmt"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/report/doc"
)

const snippetWidth = 60

// spot is a goal as a reader finds it. Where a goal has no place in the source, it has only what.
type spot struct {
	where, what, code string
}

func (r *Report) spotOf(goal uint32) spot {
	at := r.in.Goals.Locate(goal)
	if at.File == nil {
		return spot{what: clipName(at.What)}
	}
	s := spot{where: place(at.File, at.Line), code: r.snippet(at.File, at.Line)}
	// In a list of lines, the word "line" would say nothing.
	if at.What != r.goalNoun() {
		s.what = doc.Symbol(at.What, nameWidth) + at.Detail
	}
	return s
}

func (r *Report) describeGoal(goal uint32) string {
	s := r.spotOf(goal)
	return strings.TrimSpace(s.where + " " + s.what)
}

func place(file *coverage.File, line int) string {
	return fmt.Sprintf("%s:%d", doc.Path(file.Path), line)
}

// snippet quotes a line, if the file has it: a #line directive can point anywhere.
func (r *Report) snippet(file *coverage.File, line int) string {
	if r.sources[file.Path] == nil {
		r.sources[file.Path] = doc.SourceLines(file.Text)
	}
	lines := r.sources[file.Path]
	if line < 1 || line > len(lines) {
		return ""
	}
	return doc.Clip(strings.Join(strings.Fields(lines[line-1]), " "), snippetWidth)
}
