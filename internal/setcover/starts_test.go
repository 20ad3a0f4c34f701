package setcover

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

// Brute force judges the cost, the bound and the claim of a proof.
func TestAStartIsPaidOnce(t *testing.T) {
	const tests, goals, rounds = 9, 7, 300
	random, best := rand.New(rand.NewPCG(1, 2)), 0
	for round := range rounds {
		starts := []Start{{random.Int64N(50), []int{0, 1, 2}}, {random.Int64N(50), []int{3, 4, 5, 6}}}
		b, masks, own := NewBuilder(goals), make([]int, tests), make([]int64, tests)
		p := Problem{Costs: make([]int64, tests), Jobs: 1, Budget: int64(round%2) * (70 + random.Int64N(30))}
		for test := range tests {
			var row []uint32
			for goal := range uint32(goals) {
				if random.IntN(4) == 0 {
					row, masks[test] = append(row, goal), masks[test]|1<<goal
				}
			}
			b.Add(row)
			own[test] = 1 + random.Int64N(20)
			if p.Costs[test] = own[test]; test < 7 {
				p.Costs[test] += starts[min(test/3, 1)].Cost
			}
		}
		p.Matrix = b.Matrix()
		rate := func(set int) (covered int, cost int64) {
			mask := 0
			for test := range tests {
				if set>>test&1 == 1 {
					mask, cost = mask|masks[test], cost+own[test]
				}
			}
			return bits.OnesCount(uint(mask)), cost + int64(min(set&0o7, 1))*starts[0].Cost + int64(min(set&0o170, 1))*starts[1].Cost
		}
		least, most := MaxTotalCost, 0
		for set := range 1 << tests {
			covered, cost := rate(set)
			if covered == p.Matrix.Covered() {
				least = min(least, cost)
			}
			if cost <= p.Budget {
				most = max(most, covered)
			}
		}
		pick, err := OptimalWithStarts(t.Context(), p, starts)
		set := 0
		for _, test := range pick.Tests {
			set |= 1 << test
		}
		covered, cost := rate(set)
		isBest, sound := cost == least, covered == p.Matrix.Covered() && pick.Bound <= least
		if p.Budget > 0 {
			isBest, sound = covered == most, cost <= p.Budget && pick.Bound >= int64(most)
		}
		if err != nil || !sound || cost != pick.Cost || pick.Optimal && !isBest {
			t.Fatalf("round %d: %+v, %v; the best costs %d, or covers %d", round, pick, err, least, most)
		}
		if isBest {
			best++
		}
	}
	if best < rounds*9/10 {
		t.Errorf("only %d of %d picks are the best", best, rounds)
	}
	t.Log(best)
}
