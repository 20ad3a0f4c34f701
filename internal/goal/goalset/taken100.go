package goalset

import (
	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Taken100 makes a goal of each branch, which is covered only when gcov prints "taken 100%" for it.
const Taken100 Name = "taken-100"

type taken100 struct{ branches }

func newTaken100(in Inputs) Set { return taken100{branches{in.Table}} }

func (s taken100) Terms() Terms {
	return Terms{Noun: Generic, Meaning: text.Count(s.Len(), "branch") + `, each covered when gcov prints "taken 100%" for one test`}
}

func (taken100) Reached(goals []uint32, run coverage.Counts) []uint32 {
	return append(goals, run.Taken100...)
}

// Missing looks at each test alone, since a second test changes the percentages. A total shows only that a branch was taken.
func (s taken100) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	if r.TotalOnly {
		return s.branches.Missing(r, predicted)
	}
	return missingInEach(s, r.Each(true), predicted)
}
