package goalset

import (
	"fmt"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/text"
)

// Condition makes a goal of each outcome of each condition, which is covered
// when it decides the result of its expression (masking MC/DC).
const Condition Name = "condition"

func conditions(in Inputs) Set {
	t := in.Table
	return Set{
		Name: Condition, Criterion: Condition, Len: len(t.Conditions), Noun: "condition outcome",
		Meaning:   text.Count(len(t.Conditions), "condition outcome") + ", each covered when it decides its expression (masking MC/DC)",
		Unreached: "Condition outcomes that no test covered",
		Locate: func(goal uint32) Goal {
			c := t.Conditions[goal]
			what := fmt.Sprintf("condition %d %t of decision %d in %s", c.Number, c.True, c.Decision, t.Functions[c.Function].Name)
			return Goal{File: &t.Files[c.File], Line: c.Line, What: what}
		},
		Reached: func(goals []uint32, run coverage.Counts) []uint32 { return appendIndexes(goals, run.Conditions) },
	}
}
