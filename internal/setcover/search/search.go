// Package search solves a model: exactly if it is given long enough, and
// before that with a good solution and a true bound.
package search

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/setcover/model"
)

// A turn is short at first, so that easy models end soon, and then long enough
// that the threads seldom wait for each other.
const (
	firstTurn   = 100_000
	longestTurn = 100_000_000
)

// kernelWork is granted to the first kernel, which every later step gains from.
const kernelWork = 300_000_000

// Search is a search in progress. Its course depends on the model alone, and not on the number of threads.
type Search struct {
	ctx        context.Context
	kernel     *model.Model
	components []*component
	jobs       int
	turn       int64
	meter      *model.Meter
}

// New prepares a search for solutions of at most the value upper. It uses up to jobs
// threads (0: one for each core). It returns nil if it finds that the model has no solution, or if ctx ends first.
func New(ctx context.Context, m *model.Model, upper int64, jobs int) *Search {
	meter := model.NewMeter(ctx)
	s := &Search{ctx: ctx, meter: meter, turn: firstTurn, jobs: cmp.Or(jobs, runtime.GOMAXPROCS(0))}
	s.kernel = model.Kernel(m.Edit(), kernelWork, meter)
	if s.kernel == nil || meter.Stopped() {
		return nil
	}
	for _, part := range model.Components(s.kernel, meter) {
		if meter.Stopped() {
			return nil
		}
		s.components = append(s.components, newComponent(part, upper-s.kernel.Base+1, meter))
	}
	return s
}

// Advance gives the search one turn.
func (s *Search) Advance() {
	open := slices.DeleteFunc(slices.Clone(s.components), (*component).solved)
	var threads errgroup.Group
	threads.SetLimit(s.jobs)
	run := func(task func()) {
		threads.Go(func() error {
			if err := s.ctx.Err(); err != nil {
				return err
			}
			task()
			return nil
		})
	}
	for _, c := range open {
		if c.tree == nil {
			run(func() { c.start(s.ctx) })
			continue
		}
		work := max(firstTurn, s.turn/int64(len(open)))
		c.due += work
		c.walked = c.best
		run(c.branch)
		run(c.walk)
		s.meter.Spend(int(work))
	}
	_ = threads.Wait() // the context's error is for the caller to find
	for _, c := range open {
		s.meter.Spend(c.endTurn())
	}
	s.turn = min(longestTurn, s.turn+s.turn/4)
}

// Work is the work so far, with threads that ran side by side counted once.
func (s *Search) Work() int64 { return s.meter.Work() }

// Bound is a value that no solution is below.
func (s *Search) Bound() int64 {
	bound := s.kernel.Base
	for _, c := range s.components {
		bound += c.bound
	}
	return bound
}

// Best returns the best solution so far, if there is one.
func (s *Search) Best() (model.Solution, bool) {
	best := s.kernel.Solution(nil, 0)
	for _, c := range s.components {
		if c.best.IDs == nil {
			return model.Solution{}, false
		}
		best.IDs = append(best.IDs, c.best.IDs...)
		best.Value += c.best.Value
	}
	return best, true
}

// Solved reports whether the best solution is proven to be optimal.
func (s *Search) Solved() bool {
	return !slices.ContainsFunc(s.components, func(c *component) bool { return !c.solved() })
}
