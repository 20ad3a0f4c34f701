package search

import (
	"cmp"
	"slices"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
)

// walker runs one local search after another, ever longer, on cores of the model.
type walker struct {
	lane
	ranking []int32 // the tests, most promising first
	walk    *local.Walk
	walks   int
	length  int64 // the work after which a walk that finds nothing is given up
	end     int64
}

// Successive walks take these in turn. The two lengths have no common factor, so every pair comes up.
var (
	coreWidths = []int32{5, 10, 20}
	outings    = []struct {
		gait   local.Gait
		afresh bool // from no tests, and not from the best solution
	}{
		{gait: local.Gait{Inertia: 1, Tenure: 1}},
		{gait: local.Gait{Inertia: 1000, Tenure: 5}},
		{gait: local.Gait{Inertia: 1000, Tenure: 5, RoomFirst: true}, afresh: true},
		{gait: local.Gait{Inertia: 30, Tenure: 3, RoomFirst: true}},
		{gait: local.Gait{Inertia: 1000, Tenure: 30, RoomFirst: true}},
		{gait: local.Gait{Inertia: 100, Tenure: 3}, afresh: true},
		{gait: local.Gait{Inertia: 5000, Tenure: 10}},
	}
)

func (w *walker) run(until int64, best *model.Solution) {
	for w.meter.Below(until) {
		if w.meter.Work() >= w.end {
			w.setOut(best)
		}
		before := best.Value
		w.walk.Run(min(until, w.end), best)
		if best.Value < before {
			w.end = w.meter.Work() + w.length
		}
	}
}

func (w *walker) setOut(best *model.Solution) {
	core, outing := w.core(coreWidths[w.walks%len(coreWidths)], best), outings[w.walks%len(outings)]
	start := best.IDs
	if outing.afresh {
		start = nil
	}
	w.walk = local.NewWalk(core, start, outing.gait, w.random, w.meter)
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
