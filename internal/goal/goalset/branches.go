package goalset

import (
	"fmt"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Branch makes a goal of each branch, which is covered when it is taken at least once.
const Branch Name = "branch"

func branches(in Inputs) Set {
	t := in.Table
	return Set{
		Name: Branch, Criterion: Branch, Len: len(t.Branches),
		Noun: "branch", Meaning: text.Count(len(t.Branches), "branch") + ", each covered when it is taken at least once",
		Locate: func(goal uint32) Goal {
			b, throw := t.Branches[goal], ""
			if b.Throw {
				throw = " (throw)"
			}
			what := fmt.Sprintf("branch %d%s in %s", b.Number, throw, t.Functions[b.Function].Name)
			return Goal{File: &t.Files[b.File], Line: b.Line, What: what, Branch: &goal}
		},
		Reached: func(goals []uint32, run coverage.Counts) []uint32 { return appendIndexes(goals, run.Branches) },
	}
}
