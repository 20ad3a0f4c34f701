package local

import (
	"math/rand/v2"

	"covpipe/internal/setcover/model"
)

// Strategy holds the parameters of a local search. Which ones suit a model is found only by trying.
type Strategy struct {
	// InitialWeight is the weight that goals start with. The larger it is, the longer
	// the walk stays near the solution that it started from.
	InitialWeight int64
	// TabuTenure is the most moves for which a test is protected from removal once added.
	TabuTenure int64
	// RemoveFirst removes a test before it chooses the one to add, and not after.
	RemoveFirst bool
}

// Walk is a local search that can be paused and resumed.
type Walk struct {
	*state
	strategy Strategy
	random   *rand.Rand
}

// NewWalk starts a walk at the tests with these IDs.
func NewWalk(m *model.Model, start []int32, strategy Strategy, random *rand.Rand, meter *model.Meter) *Walk {
	w := &Walk{state: newState(m, strategy.InitialWeight, meter), strategy: strategy, random: random}
	for _, test := range m.Find(start) {
		w.add(test)
	}
	return w
}

// Run walks until the meter reaches the given work, and keeps best up to date.
func (w *Walk) Run(until int64, best *model.Solution) {
	for w.meter.Below(until) {
		w.record(best)
		switch {
		case len(w.open.items) == 0:
			w.remove(w.leastUseful(0))
		case w.model.Partial:
			w.exchange(best)
		default:
			w.repair(best.Value)
		}
	}
}

// repair is a step of row-weighting local search. The set is kept cheaper than
// the best cover, and a goal gains weight for as long as it stays open.
func (w *Walk) repair(upper int64) {
	spare := 1 + w.random.Int64N(w.strategy.TabuTenure)
	if w.strategy.RemoveFirst && len(w.chosen.entries) > 0 && w.value()+1 >= upper {
		w.remove(w.leastUseful(spare))
	}
	if len(w.open.items) > 0 {
		w.add(w.mostUseful(w.pick(w.open.items)))
	}
	for len(w.chosen.entries) > 0 && (w.value() >= upper || w.weight > w.model.Limit) {
		w.remove(w.leastUseful(spare))
	}
	for _, goal := range w.open.items {
		w.goals[goal].weight++
		tests := w.model.TestsOf(goal)
		for _, test := range tests {
			w.tests[test].score++
		}
		w.meter.Spend(5 + len(tests))
	}
}

// exchange is a step towards more coverage within the limit: it forces in a
// test for some open goal, makes room for it, and then replaces the weakest
// tests for as long as that pays.
func (w *Walk) exchange(best *model.Solution) {
	start := w.now
	w.add(w.mostUseful(w.pick(w.open.items)))
	for w.weight > w.model.Limit {
		w.remove(w.leastUseful(w.now - start))
	}
	w.record(best)
	for before := w.lost + 1; w.lost < before && len(w.chosen.entries) > 0; {
		before = w.lost
		w.remove(w.leastUseful(w.now - start))
		for w.addBestFit() {
			w.record(best)
		}
	}
}

func (w *Walk) addBestFit() bool {
	if w.meter.Stopped() {
		return false
	}
	c := choice{test: none}
	for test := range int32(len(w.tests)) {
		if w.canAdd(test) {
			c.consider(w.state, test)
		}
	}
	w.meter.Spend(4 * len(w.tests))
	if c.test != none {
		w.add(c.test)
	}
	return c.test != none
}

func (w *Walk) pick(items []int32) int32 { return items[w.random.IntN(len(items))] }

// mostUseful is the best test for an open goal, but not one whose removal it would merely undo.
func (w *Walk) mostUseful(goal int32) int32 {
	tests := w.model.TestsOf(goal)
	w.meter.Spend(20 + 3*len(tests))
	c := choice{test: none}
	for _, test := range tests {
		if !w.tests[test].stale {
			c.consider(w.state, test)
		}
	}
	if c.test == none {
		return w.pick(tests)
	}
	return c.test
}

// choice finds the test with the highest rate. Of equals it takes the one that moved longest ago.
type choice struct {
	test  int32
	rate  float64
	moved int64
}

const none = -1

func (c *choice) consider(s *state, test int32) {
	if rate, moved := s.rate(test), s.tests[test].moved; rate > c.rate || rate == c.rate && moved < c.moved {
		*c = choice{test: test, rate: rate, moved: moved}
	}
}
