package report

import (
	"fmt"
	"strings"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/report/doc"
)

const snippetWidth = 60

// spot is a goal as a reader finds it. A fault has only what; a line has no what.
type spot struct {
	where, what, code string
}

func (r *Report) spotOf(goal uint32) spot {
	goals := r.in.Matrix.Goals
	at := goals.Locate(r.table, goal)
	if at.File < 0 {
		return spot{what: doc.Clip(at.What, nameWidth)}
	}
	s := spot{where: r.place(at.File, at.Line), code: r.snippet(at.File, at.Line)}
	if goals.Criterion != matrix.Line {
		// A range of hit counts follows the function's name, and must outlast its clipping.
		what, hits := at.What, ""
		if goals.Criterion == matrix.BranchCount {
			i := strings.LastIndex(what, ",")
			what, hits = what[:i], what[i:]
		}
		s.what = doc.Symbol(what, nameWidth) + hits
	}
	return s
}

func (r *Report) describeGoal(goal uint32) string {
	s := r.spotOf(goal)
	return strings.TrimSpace(s.where + " " + s.what)
}

func (r *Report) place(file, line int) string {
	return fmt.Sprintf("%s:%d", doc.Path(r.table.Files[file].Path), line)
}

// snippet quotes a line, if the file has it: a #line directive can point anywhere.
func (r *Report) snippet(file, line int) string {
	if r.sources[file] == nil {
		r.sources[file] = doc.SourceLines(r.table.Files[file].Text)
	}
	lines := r.sources[file]
	if line < 1 || line > len(lines) {
		return ""
	}
	return doc.Clip(strings.Join(strings.Fields(lines[line-1]), " "), snippetWidth)
}
