package setcover

import (
	"context"
	"slices"
)

// Additions are the tests that make a given pick keep every goal.
type Additions struct {
	Tests []int
	// Fewest is set if no smaller set of tests would do.
	Fewest bool
}

// Assess rates a pick that was made elsewhere, in its own order. One that keeps
// every goal is compared with the smallest that does, and any other with the
// best of its size. The problem must have no costs, limit or kept tests.
func Assess(ctx context.Context, p Problem, tests []int) (Selection, error) {
	given := p.newDraft()
	for _, test := range tests {
		given.add(test)
	}
	s := Selection{Unit: UnitTests}
	if !given.complete() {
		completing := p
		completing.Keep = tests
		complete, err := Optimal(ctx, completing)
		if err != nil {
			return s, err
		}
		held := slices.Sorted(slices.Values(tests))
		s.Additions = Additions{Fewest: complete.Optimal, Tests: slices.DeleteFunc(complete.Tests, func(test int) bool {
			_, found := slices.BinarySearch(held, test)
			return found
		})}
		s.K, p.K, given.TimedOut = len(tests), len(tests), complete.TimedOut
	}
	// Only the bound is of use, so no time is spent on a choice among equally good picks.
	p.Failed = nil
	best, err := Optimal(ctx, p)
	given.Objective, given.TimedOut = best.Objective, given.TimedOut || best.TimedOut
	given.prove(best.Bound)
	s.Pick = given.Pick
	return s, err
}
