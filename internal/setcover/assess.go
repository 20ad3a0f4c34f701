package setcover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/lists"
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

// Rate is a quick Assess, by greedy's bound, that checks the tests and appends those of Keep.
func Rate(ctx context.Context, p Problem, tests []int) (Selection, error) {
	tests = lists.Distinct(slices.Concat(tests, p.Keep))
	switch {
	case len(tests) == 0:
		return Selection{}, errors.New("the pick holds no test")
	case slices.Min(tests) < 0 || slices.Max(tests) >= p.Matrix.Tests():
		return Selection{}, fmt.Errorf("the pick holds an index outside 0 to %d, the suite's last", p.Matrix.Tests()-1)
	case p.K > 0 && len(tests) > p.K:
		return Selection{}, fmt.Errorf("the pick holds %d tests, more than its limit of %d", len(tests), p.K)
	}
	given := p.draftOf(tests)
	if p.K == 0 && !given.complete() {
		p.K = len(tests)
	}
	greedy, err := Greedy(ctx, p)
	given.Objective = greedy.Objective
	given.prove(greedy.Bound)
	return Selection{Pick: given.Pick, Unit: UnitTests, K: p.K}, err
}
