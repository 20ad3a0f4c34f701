package search

import "covpipe/internal/setcover/model"

const (
	firstShare = 0.3
	lnsNodes   = 30
)

// lns is a large-neighbourhood search: it frees a few related tests of
// the best solution, and gives branch and bound a few nodes to replace them.
type lns struct {
	heuristic
	share float64 // of the solution to free; it settles where half the trees are finished
	tree  tree
	nodes int
	found model.Solution
}

func (r *lns) run(until int64, best *model.Solution) {
	for best.IDs != nil && r.meter.Below(until) {
		if len(r.tree.open) == 0 {
			r.free(best)
		}
		r.tree.run(r.meter.Work()+1, &r.found)
		if r.found.IDs != nil && r.found.Value <= best.Value {
			*best = r.found
		}
		r.nodes++
		if len(r.tree.open) == 0 {
			r.share = min(1, r.share*1.1)
		} else if r.nodes == lnsNodes {
			r.share, r.tree = r.share/1.1, tree{}
		}
	}
}

// free starts a new tree. It accepts an equally good solution too, since that is a new place to search from.
func (r *lns) free(best *model.Solution) {
	r.tree, r.nodes, r.found = tree{meter: r.meter}, 0, model.Solution{Value: best.Value + 1}
	e := r.model.Edit()
	r.root.Fix(e, r.found.Value)
	for _, test := range r.retained(r.model.Find(best.IDs)) {
		e.Take(test)
	}
	r.tree.push(r.model, e, 0)
}

// retained returns the solution without the tests to free. These are found by
// a random walk from test to test of the solution, over tests that overlap both.
func (r *lns) retained(solution []int32) []int32 {
	m := r.model
	r.meter.Spend(m.Size())
	coveredBy := make([]int32, len(m.Goals)) // a place in the solution, from 1
	for place, test := range solution {
		for _, goal := range m.GoalsOf(test) {
			if coveredBy[goal] == 0 || r.random.IntN(2) == 0 {
				coveredBy[goal] = int32(place) + 1
			}
		}
	}
	wanted := min(len(solution), 2+int(r.share*float64(len(solution))))
	isFree := make([]bool, len(solution))
	var free []int32
	for misses := 0; len(free) < wanted; misses++ {
		place := int32(r.random.IntN(len(solution)))
		if len(free) > 0 && misses < 20 {
			bridge := r.pick(m.TestsOf(r.pick(m.GoalsOf(r.pick(free)))))
			place = coveredBy[r.pick(m.GoalsOf(bridge))] - 1
		}
		if place >= 0 && !isFree[place] {
			isFree[place], free, misses = true, append(free, solution[place]), 0
		}
		r.meter.Spend(50)
	}
	var retained []int32
	for place, test := range solution {
		if !isFree[place] {
			retained = append(retained, test)
		}
	}
	return retained
}
