package setcover

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"covpipe/internal/lists"
)

// Start is a cost that some tests share: each one's cost includes it, but a pick pays it once.
type Start struct {
	Cost  int64
	Tests []int
}

// OptimalWithStarts is Optimal for tests that share starts, of which none costs more than one of its tests.
//
// With the starts left out, but for those that every pick pays, the problem is an ordinary one, and gives the bound.
// Each other start that its pick uses is then charged to every one of its tests, to see whether the pick does better without it.
func OptimalWithStarts(ctx context.Context, p Problem, starts []Start) (Pick, error) {
	if len(starts) == 0 {
		return Optimal(ctx, p)
	}
	s, free := newSharing(p, starts), map[int]bool{}
	for i := range starts {
		free[i] = true
	}
	forced := s.forced()
	best, err := s.solve(ctx, free, forced)
	if err != nil {
		return best, err
	}
	bound, used := best.Bound, s.used(best.Tests)
	if p.objective() == MinCost {
		bound += s.costOf(forced)
	}
	if p.Budget > 0 && best.Cost > p.Budget {
		// With every start charged to each test, any pick fits.
		if best, err = s.solve(ctx, nil, nil); err != nil {
			return best, err
		}
		best = s.improve(ctx, best, s.used(best.Tests))
		best = s.improve(ctx, best, used)
	}
	dearest := slices.SortedFunc(maps.Keys(used), func(a, b int) int { return cmp.Or(cmp.Compare(starts[b].Cost, starts[a].Cost), a-b) })
	for _, start := range dearest {
		if others := s.used(best.Tests); others[start] && !forced[start] && best.value() != bound {
			delete(others, start)
			best = s.improve(ctx, best, others)
		}
	}
	best.prove(bound)
	return best, ctx.Err()
}

type sharing struct {
	Problem
	starts  []Start
	startOf map[int]int
	began   time.Time
}

func newSharing(p Problem, starts []Start) *sharing {
	s := &sharing{Problem: p, starts: starts, startOf: map[int]int{}, began: time.Now()}
	for i, start := range starts {
		for _, test := range start.Tests {
			s.startOf[test] = i
		}
	}
	return s
}

// OwnCosts gives the costs of some tests without their starts, or nil if there are no starts.
func OwnCosts(p Problem, starts []Start, tests []int) []int64 {
	if len(starts) == 0 {
		return nil
	}
	return lists.Map(tests, newSharing(p, starts).ownCost)
}

// forced finds the starts of the kept tests, and those without which a goal would be lost that must not be.
func (s *sharing) forced() map[int]bool {
	forced := s.used(s.Keep)
	if s.objective() != MinCost {
		return forced
	}
	const several = -1
	only := map[uint32]int{}
	var row []uint32
	for test := range s.Matrix.Tests() {
		start, shares := s.startOf[test]
		row = s.Matrix.Row(test, row)
		for _, goal := range row {
			if other, seen := only[goal]; !shares || seen && other != start {
				only[goal] = several
			} else {
				only[goal] = start
			}
		}
	}
	for _, start := range only {
		forced[start] = true
	}
	delete(forced, several)
	return forced
}

func (s *sharing) used(tests []int) map[int]bool {
	used := map[int]bool{}
	for _, test := range tests {
		if start, shares := s.startOf[test]; shares {
			used[start] = true
		}
	}
	return used
}

func (s *sharing) costOf(starts map[int]bool) (cost int64) {
	for start := range starts {
		cost += s.starts[start].Cost
	}
	return cost
}

// ownCost leaves out a test's start. It is never nothing, so that fewer tests are better.
func (s *sharing) ownCost(test int) int64 {
	if start, shares := s.startOf[test]; shares {
		return max(s.Costs[test]-s.starts[start].Cost, 1)
	}
	return s.Costs[test]
}

// solve takes the free starts out of their tests' costs, and the paid ones out of the budget. The pick has its true cost.
func (s *sharing) solve(ctx context.Context, free, paid map[int]bool) (Pick, error) {
	p := s.Problem
	p.Costs = slices.Clone(s.Costs)
	for test, start := range s.startOf {
		if free[start] {
			p.Costs[test] = s.ownCost(test)
		}
	}
	if p.Budget > 0 {
		p.Budget = max(p.Budget-s.costOf(paid), 1)
	}
	if p.TimeLimit > 0 {
		p.TimeLimit = max(p.TimeLimit-time.Since(s.began), 1)
	}
	pick, err := Optimal(ctx, p)
	pick.Cost = s.costOf(s.used(pick.Tests))
	for _, test := range pick.Tests {
		pick.Cost += s.ownCost(test)
	}
	return pick, err
}

// improve gives the pick that pays for these starts, if that is a better one.
func (s *sharing) improve(ctx context.Context, best Pick, paid map[int]bool) Pick {
	if s.TimeLimit > 0 && time.Since(s.began) > s.TimeLimit {
		best.TimedOut = true
		return best
	}
	pick, err := s.solve(ctx, paid, paid)
	if err != nil || s.Budget > 0 && pick.Cost > s.Budget || cmp.Or(pick.Covered-best.Covered, cmp.Compare(best.Cost, pick.Cost)) <= 0 {
		return best
	}
	return pick
}
