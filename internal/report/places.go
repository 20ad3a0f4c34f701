package report

import (
	"fmt"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

const snippetWidth = 60

// location is a goal as a reader finds it. Where a goal has no place in the source, it has only what.
type location struct {
	where, what, code string
}

func (s location) String() string { return strings.TrimSpace(s.where + " " + s.what) }

func (r *Report) locationOf(goal uint32) location { return r.locationAt(r.in.Goals.Locate(goal)) }

func (r *Report) locationAt(at goalset.Goal) location {
	if at.File == nil {
		return location{what: clipName(at.What)}
	}
	s := location{where: place(at.File, at.Line), code: r.snippet(at.File, at.Line)}
	// The place says all that there is to say of a line.
	if at.What != string(goalset.Line) {
		s.what = doc.Symbol(at.What, nameWidth) + at.Detail
	}
	return s
}

func (r *Report) branchOf(goal uint32) *uint32 { return r.in.Goals.Locate(goal).Branch }

func (r *Report) describeGoal(goal uint32) string { return r.locationOf(goal).String() }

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
	return doc.Clip(text.Squeeze(lines[line-1]), snippetWidth)
}
