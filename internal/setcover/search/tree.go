package search

import (
	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

// maxHeld limits the total size of the models that open nodes hold on to. A
// tree that reaches it could never be finished, and waits.
const maxHeld = 40 << 20

// A node starts from its parent's prices, and so needs few steps.
var nodeEffort = relax.Effort{Steps: 60, Patience: 5, StepSize: 0.2}

// rootEffort is thorough, but leaves time for the search even on a large model.
func rootEffort(m *model.Model) relax.Effort {
	steps := min(1500, max(200, 2e9/m.Size()))
	return relax.Effort{Steps: steps, Patience: max(5, steps/75), StepSize: 0.1}
}

// tree is a depth-first branch and bound that can be paused and resumed.
type tree struct {
	meter *model.Meter
	open  []node
	held  int
}

// node is a part of the search space: what is left after some decisions.
type node struct {
	edit  *model.Edit
	size  int
	bound int64
}

func (t *tree) push(m *model.Model, e *model.Edit, bound int64) {
	t.open = append(t.open, node{edit: e, size: m.Size(), bound: bound})
	t.held += m.Size()
}

// bound is a value that no solution is below, given the best one known.
func (t *tree) bound(upper int64) int64 {
	for _, n := range t.open {
		upper = min(upper, n.bound)
	}
	return upper
}

// run searches for solutions below best until the meter reaches the given work.
func (t *tree) run(until int64, best *model.Solution) {
	for len(t.open) > 0 && t.meter.Below(until) {
		last := len(t.open) - 1
		n := t.open[last]
		if n.bound < best.Value && t.held > maxHeld {
			return
		}
		t.open[last] = node{}
		t.open, t.held = t.open[:last], t.held-n.size
		if n.bound < best.Value {
			t.expand(n, best)
		}
	}
}

func (t *tree) expand(n node, best *model.Solution) {
	m := model.Kernel(n.edit, 0, t.meter)
	if r := examine(m, nodeEffort, best, t.meter); r != nil {
		t.branch(m, r, max(n.bound, r.Bound()), best.Value)
	}
}

// examine bounds a model and looks for a solution of it. It returns nil if the
// model, which may be nil, holds nothing better than best then is.
func examine(m *model.Model, effort relax.Effort, best *model.Solution, meter *model.Meter) *relax.Result {
	if m == nil || m.Base >= best.Value {
		return nil
	}
	if len(m.Goals) == 0 {
		*best = m.Solution(nil, 0)
		return nil
	}
	r := relax.Solve(m, best.Value, effort, meter)
	if r.Bound() < best.Value {
		local.Round(m, r.Shares, best, meter)
	}
	if r.Bound() >= best.Value {
		return nil
	}
	return r
}

// branch opens the nodes that follow a model: one if the bound decides many
// tests, and otherwise two, without and with some test.
func (t *tree) branch(m *model.Model, r *relax.Result, bound, upper int64) {
	without := m.Edit()
	r.Fix(without, upper)
	if without.Changes() > len(m.Tests)/4 {
		t.push(m, without, bound)
		return
	}
	test, with := mostFractional(m, r, without), m.Edit()
	r.Fix(with, upper)
	without.Drop(test)
	with.Take(test)
	t.push(m, without, bound)
	t.push(m, with, bound)
}

// mostFractional is the undecided test that the linear program is least sure of, weighted by its goals' prices.
func mostFractional(m *model.Model, r *relax.Result, e *model.Edit) int32 {
	chosen, most := int32(0), -1.0
	for test := range int32(len(m.Tests)) {
		if e.Decided(test) {
			continue
		}
		totalPrice := 0.0
		for _, goal := range m.GoalsOf(test) {
			totalPrice += m.Goals[goal].Price
		}
		share := r.Shares[test]
		if score := (share*(1-share) + 1e-6) * totalPrice; score > most {
			chosen, most = test, score
		}
	}
	return chosen
}
