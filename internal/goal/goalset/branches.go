package goalset

import (
	"fmt"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Branch makes a goal of each branch, which is covered when it is taken at least once.
const Branch Name = "branch"

type branches struct{ table *coverage.Table }

func newBranches(in Inputs) Set { return branches{in.Table} }

func (s branches) Len() int { return len(s.table.Branches) }

func (s branches) Terms() Terms {
	return Terms{Noun: "branch", Meaning: text.Count(s.Len(), "branch") + ", each covered when it is taken at least once"}
}

func (s branches) Locate(goal uint32) Goal {
	b, throw := s.table.Branches[goal], ""
	if b.Throw {
		throw = " (throw)"
	}
	what := fmt.Sprintf("branch %d%s in %s", b.Number, throw, s.table.Functions[b.Function].Name)
	return Goal{File: &s.table.Files[b.File], Line: b.Line, What: what, Branch: &goal}
}

func (branches) Reached(goals []uint32, run coverage.Counts) []uint32 {
	return appendIndexes(goals, run.Branches)
}

func (s branches) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	return Without(predicted, s.Reached(nil, r.Total)), nil
}
