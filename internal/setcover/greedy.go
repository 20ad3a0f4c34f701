package setcover

import (
	"context"
	"math"
	"math/big"
	"slices"
)

// Greedy starts from Keep, and then takes the test that still fits with the most
// new goals per cost, until nothing is gained. Under K, where every test uses as
// much of the limit as any other, it takes the most new goals. Ties go to a
// preferred test, then to one that passes, and then to the lowest number.
func Greedy(ctx context.Context, p Problem) (Pick, error) {
	if err := p.prepare(); err != nil {
		return Pick{}, err
	}
	return p.greedy(ctx)
}

// Fill pads a pick up to K with the lowest-numbered tests that are left, and takes failing ones last.
func Fill(p Problem, pick Pick) Pick {
	p.rankTests()
	used := make([]bool, p.Matrix.Tests())
	for _, test := range pick.Tests {
		used[test] = true
	}
	d := p.draftOf(pick.Tests)
	for r := range ranks {
		for test := 0; test < len(used) && len(d.Tests) < p.K; test++ {
			if !used[test] && p.rank(test) == r {
				d.add(test)
			}
		}
	}
	d.prove(pick.Bound)
	return d.Pick
}

func (p *Problem) greedy(ctx context.Context) (Pick, error) {
	d := p.draftOf(p.Keep)
	tests := p.representatives(p.weight)
	bound := p.firstBound(tests)
	room, kept := d.room(), d.Cost
	heaviest := int64(0)
	for _, test := range tests {
		if weight := p.weight(test); weight <= room {
			heaviest = max(heaviest, weight)
		}
	}
	q := p.newQueue(tests, d.goals)
	for !d.complete() {
		if err := ctx.Err(); err != nil {
			return Pick{}, err
		}
		best := q.next(d.room())
		// No test adds goals at a better rate than best, unless one was passed over for lack of room.
		if d.Objective == MinCost {
			bound = max(bound, kept+best.costOf(p.Matrix.covered-d.Covered))
		} else if heaviest <= d.room() {
			bound = min(bound, int64(d.Covered)+best.goalsFor(room))
		}
		if best.gain == 0 {
			break
		}
		d.add(int(best.test))
	}
	d.prove(bound)
	return d.Pick, nil
}

func (p *Problem) draftOf(tests []int) *draft {
	d := p.newDraft()
	for _, test := range tests {
		d.add(test)
	}
	return d
}

// costOf is what so many goals cost at the candidate's rate, rounded up.
func (a candidate) costOf(goals int) int64 {
	return scale(int64(goals), a.weight, int64(a.gain), int64(a.gain)-1)
}

// goalsFor is how many goals room buys at the candidate's rate.
func (a candidate) goalsFor(room int64) int64 {
	switch {
	case a.gain == 0:
		return 0
	case a.weight == 0:
		return math.MaxUint32
	}
	return scale(room, int64(a.gain), a.weight, 0)
}

// scale returns (x*times + plus) / over without overflow, and at most MaxTotalCost.
func scale(x, times, over, plus int64) int64 {
	n := big.NewInt(x)
	n.Mul(n, big.NewInt(times)).Add(n, big.NewInt(plus)).Quo(n, big.NewInt(over))
	if !n.IsInt64() {
		return MaxTotalCost
	}
	return min(n.Int64(), MaxTotalCost)
}

// firstBound is a bound that takes one pass over these tests, one of each class.
func (p *Problem) firstBound(tests []int) int64 {
	switch {
	case p.K > 0:
		return p.largestRowsBound(tests)
	case p.Budget > 0:
		return int64(p.Matrix.covered)
	}
	return p.essentialBound(tests)
}

// largestRowsBound is what K tests would cover if the most useful ones had no goal in common.
func (p *Problem) largestRowsBound(tests []int) int64 {
	d := p.draftOf(p.Keep)
	gains := make([]int, len(tests))
	for i, test := range tests {
		gains[i] = p.Matrix.row(test).gain(d.goals)
	}
	slices.Sort(gains)
	bound := d.Covered
	for _, gain := range gains[max(0, len(gains)-int(d.room())):] {
		bound += gain
	}
	return int64(min(bound, p.Matrix.covered))
}

// essentialBound is the cost of the kept tests and of those that alone cover
// some goal, and of the other goals at the best rate that any test offers.
func (p *Problem) essentialBound(tests []int) int64 {
	m := p.Matrix
	once, twice := newGoalSet(m.goals), newGoalSet(m.goals)
	for _, test := range tests {
		m.row(test).tally(once, twice)
	}
	d := p.draftOf(p.Keep)
	for _, test := range p.Keep {
		m.row(test).addTo(twice)
	}
	for _, test := range tests {
		if m.row(test).gain(twice) > 0 {
			d.add(test)
		}
	}
	if d.complete() {
		return d.Cost
	}
	var best candidate
	for _, test := range tests {
		if o := (candidate{gain: uint32(m.row(test).gain(d.goals)), weight: p.cost(test)}); o.beats(best) {
			best = o
		}
	}
	return d.Cost + best.costOf(m.covered-d.Covered)
}
