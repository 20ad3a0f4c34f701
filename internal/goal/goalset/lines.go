package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Line makes a goal of each line with code.
const Line Name = "line"

func lines(in Inputs) Set {
	t := in.Table
	return Set{
		Name: Line, Criterion: Line, Len: len(t.Lines),
		Noun: "line", Meaning: text.Count(len(t.Lines), "line"), Unreached: "Lines that no test executed",
		Locate: func(goal uint32) Goal {
			return Goal{File: &t.Files[t.Lines[goal].File], Line: t.Lines[goal].Number, What: "line"}
		},
		Reached: func(goals []uint32, run coverage.Counts) []uint32 { return appendIndexes(goals, run.Lines) },
	}
}
