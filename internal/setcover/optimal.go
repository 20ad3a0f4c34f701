package setcover

import (
	"context"
	"math"
	"time"

	"covpipe/internal/setcover/search"
)

// Optimal searches for the best pick until it has a proof or TimeLimit (0:
// none) has passed. Greedy's pick comes first whatever the limit, so the result
// is never worse. If ctx ends, the best pick so far comes with ctx's error.
func Optimal(ctx context.Context, p Problem) (Pick, error) {
	return optimal(ctx, p, maxEntries)
}

func optimal(ctx context.Context, p Problem, entries int) (Pick, error) {
	if err := p.prepare(); err != nil {
		return Pick{}, err
	}
	timed := ctx
	if p.TimeLimit > 0 {
		var cancel context.CancelFunc
		timed, cancel = context.WithTimeout(ctx, p.TimeLimit)
		defer cancel()
	}
	greedy, err := p.greedy(ctx)
	if err != nil {
		return Pick{}, err
	}
	s := &solver{Problem: &p, ctx: timed, best: p.tidy(greedy.Tests), bound: greedy.Bound}
	s.considerPreferred(ctx)
	s.report()
	if !s.finished() || s.best.penalty > 0 {
		s.solve(entries)
		s.breakTies(entries)
		s.best.TimedOut = timed.Err() != nil && ctx.Err() == nil
	}
	s.best.prove(s.bound)
	return s.best.Pick, ctx.Err()
}

// solver improves a pick and its bound from searches of one or more models.
type solver struct {
	*Problem
	ctx   context.Context
	rest  *residual
	best  *draft
	bound int64
}

// finished reports whether there is nothing to search for.
func (s *solver) finished() bool {
	return s.best.value() == s.bound && (s.objective() == MinCost || !s.best.complete())
}

func (s *solver) solve(entries int) {
	if s.finished() {
		return
	}
	var err error
	if s.rest, err = s.residual(s.ctx, s.representatives(s.cost), s.best.Tests, entries); err != nil {
		return
	}
	if s.objective() == MinCost {
		s.minimiseCost()
		return
	}
	if !s.best.complete() {
		s.maximiseCoverage()
	}
	if s.best.complete() {
		s.minimiseCostWithinLimit()
	}
}

// modelValue turns a pick's value into that of the objective's model, or back.
func (s *solver) modelValue(value int64) int64 {
	if s.objective() == MaxCoverage {
		return int64(s.Matrix.covered) - value
	}
	return value
}

// tighten adopts a proven bound if it is a better one.
func (s *solver) tighten(bound int64) {
	if s.objective() == MaxCoverage {
		s.bound = min(s.bound, bound)
	} else {
		s.bound = max(s.bound, bound)
	}
}

func (s *solver) minimiseCost() {
	f := s.rest.lightestCover()
	s.listMore(f)
	if s.finished() {
		return
	}
	cover := s.start(f, s.best.Cost)
	for !s.finished() && cover.advance() {
		if s.rest.whole {
			s.tighten(cover.Bound())
		}
		s.report()
	}
}

// maximiseCoverage also searches for a full cover as long as one might fit:
// that search is far better at finding one, and at showing that there is none.
func (s *solver) maximiseCoverage() {
	f := s.rest.mostGoals()
	s.listMore(f)
	if s.best.value() == s.bound {
		return
	}
	all := int64(s.Matrix.covered)
	most := s.start(f, s.modelValue(s.best.value()))
	cover := &attempt{}
	if s.bound == all {
		cover = s.start(s.rest.lightestCover(), MaxTotalCost)
	}
	for s.best.value() < s.bound && most.advance() {
		bound := s.modelValue(most.Bound())
		if bound == all && cover.advance() && cover.Bound() > s.limit() {
			bound, cover = all-1, &attempt{}
		}
		if s.rest.whole {
			s.tighten(bound)
		}
		s.report()
	}
}

// minimiseCostWithinLimit looks for a cheaper way to keep every goal within the limit. The
// pick is optimal already, and so must be the same on every run: the search
// gets a fixed amount of work, which takes a small part of the time limit.
func (s *solver) minimiseCostWithinLimit() {
	const workPerSecond = 100_000_000
	allowed := math.Inf(1)
	if s.TimeLimit > 0 {
		allowed = workPerSecond * float64(s.TimeLimit) / float64(time.Second)
	}
	f := s.rest.lightestCover()
	if s.K > 0 && s.Costs != nil {
		f = s.rest.cheapestCover()
	}
	s.rest.listAll(s.ctx)
	cover := s.start(f, s.best.Cost)
	for cover.advance() {
		if cover.Bound() >= s.best.Cost || float64(cover.Work()) > allowed {
			return
		}
	}
}

func (s *solver) report() {
	if s.Progress != nil {
		s.Progress(s.best.value(), s.bound)
	}
}

// attempt is a search that hands its solutions to the solver. Its zero value has ended.
type attempt struct {
	*search.Search
	solver *solver
	seen   int64 // the value of the last solution handed over
	ended  bool
}

func (s *solver) start(f formulation, upper int64) *attempt {
	if s.ctx.Err() != nil {
		return &attempt{}
	}
	return &attempt{Search: search.New(s.ctx, s.rest.model(f), upper, s.Jobs), solver: s, seen: math.MaxInt64}
}

// advance gives the search a turn, unless it has ended.
func (a *attempt) advance() bool {
	if a.Search == nil || a.ended {
		return false
	}
	a.Advance()
	a.ended = a.Solved() || a.solver.ctx.Err() != nil
	if solution, found := a.Best(); found && solution.Value < a.seen {
		a.seen = solution.Value
		a.solver.consider(solution.IDs)
	}
	return true
}

// consider is adopt for a model's solution.
func (s *solver) consider(ids []int32) {
	tests := make([]int, len(ids))
	for i, id := range ids {
		tests[i] = int(id)
	}
	s.adopt(tests)
}

// adopt makes the tests the best pick, if they fit and are better.
func (s *solver) adopt(tests []int) {
	if d := s.tidy(tests); d.room() >= 0 && d.beats(s.best) {
		s.best = d
	}
}
