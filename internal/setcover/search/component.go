package search

import (
	"context"
	"math/rand/v2"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

// component searches one independent part of a model, in two threads. One runs
// branch and bound and the large-neighbourhood search, and the other local search.
// They exchange solutions only between turns of fixed work, so their speeds do not change the result.
type component struct {
	model     *model.Model
	best      model.Solution // without IDs while it is only a value to beat
	bound     int64
	due       int64          // the work that each thread is to have done
	walked    model.Solution // the local search's own best, during a turn
	startWork int64          // what start took, until endTurn has reported it

	tree   *tree
	lns    *lns
	walker *walker
}

func newComponent(m *model.Model, upper int64, meter *model.Meter) *component {
	c := &component{model: m, best: model.Solution{Value: upper}}
	relax.Guess(m)
	local.Round(m, make([]float64, len(m.Tests)), &c.best, meter)
	return c
}

func (c *component) solved() bool { return c.bound >= c.best.Value }

// start bounds the whole component. The threads then share its model and prices, and only read them.
func (c *component) start(ctx context.Context) {
	meter := model.NewMeter(ctx)
	root := examine(c.model, rootEffort(c.model), &c.best, meter)
	c.startWork = meter.Work()
	if root == nil {
		c.bound = c.best.Value
		return
	}
	c.bound = root.Bound()
	newHeuristic := func(seed uint64) heuristic {
		return heuristic{model: c.model, root: root, meter: model.NewMeter(ctx), random: rand.New(rand.NewPCG(seed, 0))}
	}
	c.tree = &tree{meter: model.NewMeter(ctx)}
	c.tree.branch(c.model, root, c.bound, c.best.Value)
	c.lns = &lns{heuristic: newHeuristic(1), share: firstShare}
	c.walker = &walker{heuristic: newHeuristic(2)}
}

// branch is one thread's turn.
func (c *component) branch() {
	c.tree.run(c.due/2, &c.best)
	if len(c.tree.open) > 0 {
		c.lns.run(max(c.due/2, c.due-c.tree.meter.Work()), &c.best)
	}
}

// walk is the other thread's turn.
func (c *component) walk() { c.walker.run(c.due, &c.walked) }

// endTurn joins the threads' results, and returns the work of a start that was made in this turn.
func (c *component) endTurn() (work int) {
	if c.due > 0 {
		if c.walked.Value < c.best.Value {
			c.best = c.walked
		}
		c.bound = c.tree.bound(c.best.Value)
	}
	work, c.startWork = int(c.startWork), 0
	return work
}

// heuristic is what the two heuristic searches have in common.
type heuristic struct {
	model  *model.Model
	root   *relax.Result
	meter  *model.Meter
	random *rand.Rand
}

func (l *heuristic) pick(items []int32) int32 { return items[l.random.IntN(len(items))] }
