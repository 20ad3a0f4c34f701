package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Function makes a goal of each function.
const Function Name = "function"

func functions(in Inputs) Set {
	t := in.Table
	return Set{
		Name: Function, Criterion: Function, Len: len(t.Functions),
		Noun: "function", Meaning: text.Count(len(t.Functions), "function"), Unreached: "Functions that no test called",
		Locate: func(goal uint32) Goal {
			f := t.Functions[goal]
			return Goal{File: &t.Files[f.File], Line: f.Line, What: "function " + f.Name}
		},
		Reached: func(goals []uint32, run coverage.Counts) []uint32 { return appendIndexes(goals, run.Functions) },
	}
}
