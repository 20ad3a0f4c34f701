package search

import (
	"context"
	"math/rand/v2"
	"sync"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

// part searches one component, in two lanes that run side by side: the tree and
// the rebuilder in one, the walker in the other. The lanes trade solutions only
// between turns of fixed work, so their speeds change nothing.
type part struct {
	model *model.Model
	best  model.Solution // without IDs while it is only a value to beat
	bound int64
	due   int64 // the work that each lane is to have done

	tree      *tree
	rebuilder *rebuilder
	walker    *walker
}

func newPart(m *model.Model, upper int64, meter *model.Meter) *part {
	p := &part{model: m, best: model.Solution{Value: upper}}
	relax.Guess(m)
	local.Round(m, make([]float64, len(m.Tests)), &p.best, meter)
	return p
}

func (p *part) solved() bool { return p.bound >= p.best.Value }

// start bounds the whole component. The lanes then share its model and prices, and only read them.
func (p *part) start(ctx context.Context, meter *model.Meter) {
	root := examine(p.model, rootEffort(p.model), &p.best, meter)
	if root == nil {
		p.bound = p.best.Value
		return
	}
	p.bound = root.Bound()
	newLane := func(seed uint64) lane {
		return lane{model: p.model, root: root, meter: model.NewMeter(ctx), random: rand.New(rand.NewPCG(seed, 0))}
	}
	p.tree = &tree{meter: model.NewMeter(ctx)}
	p.tree.branch(p.model, root, p.bound, p.best.Value)
	p.rebuilder = &rebuilder{lane: newLane(1), share: firstShare}
	p.walker = &walker{lane: newLane(2)}
}

// advance gives each lane so much more work.
func (p *part) advance(work int64) {
	p.due += work
	walked := p.best
	var lanes sync.WaitGroup
	lanes.Go(func() { p.walker.run(p.due, &walked) })
	p.tree.run(p.due/2, &p.best)
	if len(p.tree.open) > 0 {
		p.rebuilder.run(max(p.due/2, p.due-p.tree.meter.Work()), &p.best)
	}
	lanes.Wait()
	if walked.Value < p.best.Value {
		p.best = walked
	}
	p.bound = p.tree.bound(p.best.Value)
}

// lane is what a heuristic works with.
type lane struct {
	model  *model.Model
	root   *relax.Result
	meter  *model.Meter
	random *rand.Rand
}

func (l *lane) pick(items []int32) int32 { return items[l.random.IntN(len(items))] }
