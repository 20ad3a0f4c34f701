package search

import (
	"cmp"
	"slices"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
)

// walker runs a series of ever longer local searches, each on a core: a small subset of the model's tests.
type walker struct {
	heuristic
	ranking []int32 // the tests, most promising first
	walk    *local.Walk
	walks   int
	length  int64 // the work after which a walk that finds nothing is given up
	end     int64
}

// Successive walks take these in turn. The two lengths have no common factor, so every pair comes up.
var (
	coreWidths = []int32{5, 10, 20}
	restarts   = []struct {
		strategy  local.Strategy
		fromEmpty bool // from no tests, and not from the best solution
	}{
		{strategy: local.Strategy{InitialWeight: 1, TabuTenure: 1}},
		{strategy: local.Strategy{InitialWeight: 1000, TabuTenure: 5}},
		{strategy: local.Strategy{InitialWeight: 1000, TabuTenure: 5, RemoveFirst: true}, fromEmpty: true},
		{strategy: local.Strategy{InitialWeight: 30, TabuTenure: 3, RemoveFirst: true}},
		{strategy: local.Strategy{InitialWeight: 1000, TabuTenure: 30, RemoveFirst: true}},
		{strategy: local.Strategy{InitialWeight: 100, TabuTenure: 3}, fromEmpty: true},
		{strategy: local.Strategy{InitialWeight: 5000, TabuTenure: 10}},
	}
)

func (w *walker) run(until int64, best *model.Solution) {
	for w.meter.Below(until) {
		if w.meter.Work() >= w.end {
			w.restart(best)
		}
		before := best.Value
		w.walk.Run(min(until, w.end), best)
		if best.Value < before {
			w.end = w.meter.Work() + w.length
		}
	}
}

func (w *walker) restart(best *model.Solution) {
	core, restart := w.core(coreWidths[w.walks%len(coreWidths)], best), restarts[w.walks%len(restarts)]
	start := best.IDs
	if restart.fromEmpty {
		start = nil
	}
	w.walk = local.NewWalk(core, start, restart.strategy, w.random, w.meter)
	w.walks++
	w.length = w.meter.Work()/8 + 200*int64(core.Size())
	w.end = w.meter.Work() + w.length
}

// core keeps the tests of the best solution, and the most promising few for each goal.
func (w *walker) core(width int32, best *model.Solution) *model.Model {
	m := w.model
	if w.ranking == nil {
		w.ranking = rank(w.root.Reduced)
	}
	wanted := make([]bool, len(m.Tests))
	for _, test := range m.Find(best.IDs) {
		wanted[test] = true
	}
	e, seen := m.Edit(), make([]int32, len(m.Goals))
	for _, test := range w.ranking {
		for _, goal := range m.GoalsOf(test) {
			seen[goal]++
			wanted[test] = wanted[test] || seen[goal] <= width
		}
		if !wanted[test] && w.root.Shares[test] < 0.01 {
			e.Drop(test)
		}
	}
	w.meter.Spend(2 * m.Size())
	return e.Apply(w.meter)
}

func rank(reduced []float64) []int32 {
	tests := make([]int32, len(reduced))
	for test := range tests {
		tests[test] = int32(test)
	}
	slices.SortFunc(tests, func(a, b int32) int { return cmp.Or(cmp.Compare(reduced[a], reduced[b]), int(a-b)) })
	return tests
}
