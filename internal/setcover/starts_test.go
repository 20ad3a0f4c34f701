package setcover

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

// shared is a problem of nine tests, of which 0 to 2 share one start and 3 to 6 another.
type shared struct {
	Problem
	starts []Start
	masks  [9]uint
	own    [9]int64
}

func randomShared(random *rand.Rand) *shared {
	const goals = 7
	s := &shared{starts: []Start{{random.Int64N(50), []int{0, 1, 2}}, {random.Int64N(50), []int{3, 4, 5, 6}}}}
	b := NewBuilder(goals)
	for test := range s.own {
		var row []uint32
		for goal := range uint32(goals) {
			if random.IntN(4) == 0 {
				row, s.masks[test] = append(row, goal), s.masks[test]|1<<goal
			}
		}
		b.Add(row)
		s.own[test] = 1 + random.Int64N(20)
		_, alone := s.rate(1 << test)
		s.Costs = append(s.Costs, alone)
	}
	s.Matrix, s.Jobs = b.Matrix(), 1
	return s
}

func (s *shared) rate(set int) (covered int, cost int64) {
	var mask uint
	for test := range s.own {
		if set>>test&1 == 1 {
			mask, cost = mask|s.masks[test], cost+s.own[test]
		}
	}
	return bits.OnesCount(mask), cost + int64(min(set&0o7, 1))*s.starts[0].Cost + int64(min(set&0o170, 1))*s.starts[1].Cost
}

// bruteForce gives the least cost of all goals, and the most goals within the budget.
func (s *shared) bruteForce() (least int64, most int) {
	least = MaxTotalCost
	for set := range 1 << len(s.own) {
		covered, cost := s.rate(set)
		if covered == s.Matrix.Covered() {
			least = min(least, cost)
		}
		if cost <= s.Budget {
			most = max(most, covered)
		}
	}
	return least, most
}

func TestAStartIsPaidOnce(t *testing.T) {
	const rounds = 300
	random, best := rand.New(rand.NewPCG(1, 2)), 0
	for round := range rounds {
		s := randomShared(random)
		s.Budget = int64(round%2) * (70 + random.Int64N(30))
		least, most := s.bruteForce()
		pick, err := OptimalWithStarts(t.Context(), s.Problem, s.starts)
		set := 0
		for _, test := range pick.Tests {
			set |= 1 << test
		}
		covered, cost := s.rate(set)
		isBest, sound := cost == least, covered == s.Matrix.Covered() && pick.Bound <= least
		if s.Budget > 0 {
			isBest, sound = covered == most, cost <= s.Budget && pick.Bound >= int64(most)
		}
		if err != nil || !sound || cost != pick.Cost || pick.Optimal && !isBest {
			t.Fatalf("round %d: %+v, %v; the best costs %d, or covers %d", round, pick, err, least, most)
		}
		if isBest {
			best++
		}
	}
	if t.Logf("%d of %d picks are the best", best, rounds); best < rounds*9/10 {
		t.Fail()
	}
}
