package setcover

import (
	"cmp"
	"context"
	"slices"

	"covpipe/internal/setcover/model"
)

// rank orders tests that are otherwise equally good. The lowest wins.
type rank uint8

const (
	failing     rank = 1 << iota // the test is in Failed
	unpreferred                  // there is a Prefer, and the test is not in it
	ranks                        // the number of ranks
)

// rankTests leaves kept tests at the best rank, since no pick can do without them.
func (p *Problem) rankTests() {
	if len(p.Failed) == 0 && len(p.Prefer) == 0 {
		return
	}
	p.ranks = make([]rank, p.Matrix.Tests())
	if len(p.Prefer) > 0 {
		p.ranks = slices.Repeat([]rank{unpreferred}, p.Matrix.Tests())
	}
	for _, test := range p.Prefer {
		p.ranks[test] = 0
	}
	for _, test := range p.Failed {
		p.ranks[test] |= failing
	}
	for _, test := range p.Keep {
		p.ranks[test] = 0
	}
}

func (p *Problem) rank(test int) rank {
	if p.ranks == nil {
		return 0
	}
	return p.ranks[test]
}

// penalty turns a rank into a number that can be summed over a pick. One
// unpreferred test outweighs all failing ones together.
func (p *Problem) penalty(test int) int64 {
	r := p.rank(test)
	return int64(r/unpreferred)*int64(len(p.Failed)+1) + int64(r&failing)
}

// beats reports whether d is the better pick. Cost is part of the objective only where every goal is kept.
func (d *draft) beats(other *draft) bool {
	goals, cost, penalty := cmp.Compare(other.Covered, d.Covered), cmp.Compare(d.Cost, other.Cost), cmp.Compare(d.penalty, other.penalty)
	if d.complete() {
		return cmp.Or(goals, cost, penalty) < 0
	}
	return cmp.Or(goals, penalty, cost) < 0
}

// considerPreferred tries the preferred tests, completed by greedy, so that even a search that is cut short stays near them.
func (s *solver) considerPreferred(ctx context.Context) {
	if len(s.Prefer) == 0 {
		return
	}
	completed := Problem{Matrix: s.Matrix, Costs: s.Costs, Keep: slices.Concat(s.Keep, s.Prefer), ranks: s.ranks}
	if pick, err := completed.greedy(ctx); err == nil {
		s.adopt(pick.Tests)
	}
}

// breakTies finds, among the picks that are as good as the best, the one with
// the least penalty. It scales the objective so that one unit of it outweighs
// the best pick's whole penalty, adds the penalties, and searches again.
func (s *solver) breakTies(entries int) {
	scale := s.best.penalty + 1
	if scale == 1 || s.ctx.Err() != nil || s.overflows(scale) {
		return
	}
	var err error
	if s.rest, err = s.residual(s.ctx, s.cheapestOfEachRank(), s.best.Tests, entries); err != nil {
		return
	}
	s.rest.listAll(s.ctx)
	f, value := s.rest.scaledCover(scale), func() int64 { return s.best.Cost*scale + s.best.penalty }
	if !s.best.complete() {
		f, value = s.rest.scaledGoals(scale), func() int64 { return s.modelValue(s.best.value())*scale + s.best.penalty }
	}
	for search := s.start(f, value()); search.advance(); {
		if search.Bound() >= value() {
			return
		}
	}
}

// overflows reports whether the scaled costs or goals would add up to more than MaxTotalCost.
func (p *Problem) overflows(scale int64) bool {
	total := float64(p.Matrix.covered) * float64(scale)
	for test := range p.Matrix.Tests() {
		total += float64(p.cost(test))*float64(scale) + float64(p.penalty(test))
	}
	return total > float64(MaxTotalCost)
}

// cheapestOfEachRank returns, for each class and rank, the first test of the least cost.
func (p *Problem) cheapestOfEachRank() []int {
	tests := slices.Repeat([]int{-1}, p.Matrix.Classes()*int(ranks))
	for test := range p.Matrix.Tests() {
		best := &tests[p.Matrix.Class(test)*int(ranks)+int(p.rank(test))]
		if *best < 0 || p.cost(test) < p.cost(*best) {
			*best = test
		}
	}
	return slices.DeleteFunc(tests, func(test int) bool { return test < 0 })
}

// scaledCover has as its value the scaled cost, plus the penalty, of a pick that keeps every goal within the limit.
func (r *residual) scaledCover(scale int64) formulation {
	p := r.problem
	cost := func(test int) int64 { return p.cost(test)*scale + p.penalty(test) }
	if p.K > 0 && p.Costs != nil {
		return r.formulation(model.Model{Base: r.kept.Cost * scale, Limit: r.kept.room()}, cost, p.weight)
	}
	// Any other limit is one on the cost, which no better pick can pass.
	return r.formulation(model.Model{Base: r.kept.Cost * scale, Limit: model.NoLimit}, cost, free)
}

// scaledGoals has as its value the scaled number of goals that are lost within the limit, plus the penalty.
func (r *residual) scaledGoals(scale int64) formulation {
	f := r.mostGoals()
	f.cost = r.problem.penalty
	for goal := range f.template.Goals {
		f.template.Goals[goal].Penalty *= scale
	}
	return f
}
