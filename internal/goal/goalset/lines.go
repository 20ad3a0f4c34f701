package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Line makes a goal of each line with code.
const Line Name = "line"

type lines struct{ table *coverage.Table }

func newLines(in Inputs) Set { return lines{in.Table} }

func (s lines) Len() int { return len(s.table.Lines) }

func (s lines) Terms() Terms {
	return Terms{Noun: "line", Meaning: text.Count(s.Len(), "line"), Unreached: "Lines that no test executed"}
}

func (s lines) Locate(goal uint32) Goal {
	line := s.table.Lines[goal]
	return Goal{File: &s.table.Files[line.File], Line: line.Number, What: "line"}
}

func (lines) Reached(goals []uint32, run coverage.Counts) []uint32 {
	return appendIndexes(goals, run.Lines)
}

func (s lines) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	return Without(predicted, s.Reached(nil, r.Total)), nil
}
