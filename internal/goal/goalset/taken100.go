package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Taken100 makes a goal of each branch, which is covered only when gcov prints "taken 100%" for it.
const Taken100 Name = "taken-100"

func taken100(in Inputs) Set {
	all := branches(in)
	reached := func(goals []uint32, run coverage.Counts) []uint32 { return append(goals, run.Taken100...) }
	return Set{
		Name: Taken100, Criterion: Branch, Len: all.Len, Locate: all.Locate, Reached: reached, Counted: true,
		Noun: Generic, Meaning: text.Count(all.Len, "branch") + `, each covered when gcov prints "taken 100%" for one test`,
		// A second test changes the percentages, so a total shows only that the branch was taken.
		Missing: func(r *Rerun, predicted []uint32) ([]uint32, error) {
			if r.TotalOnly {
				return Without(predicted, all.Reached(nil, r.Total)), nil
			}
			return missingInEach(r.Each(true), reached, predicted)
		},
	}
}
