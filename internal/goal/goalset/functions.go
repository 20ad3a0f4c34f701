package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Function makes a goal of each function.
const Function Name = "function"

type functions struct{ table *coverage.Table }

func newFunctions(in Inputs) Set { return functions{in.Table} }

func (s functions) Len() int { return len(s.table.Functions) }

func (s functions) Terms() Terms {
	return Terms{Noun: "function", Meaning: text.Count(s.Len(), "function"), Unreached: "Functions that no test called"}
}

func (s functions) Locate(goal uint32) Goal {
	f := s.table.Functions[goal]
	return Goal{File: &s.table.Files[f.File], Line: f.Line, What: "function " + f.Name}
}

func (functions) Reached(goals []uint32, run coverage.Counts) []uint32 {
	return appendIndexes(goals, run.Functions)
}

func (s functions) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	return Without(predicted, s.Reached(nil, r.Total)), nil
}
