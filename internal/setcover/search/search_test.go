package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

// On small models the heuristics find the optimum at once, which would hide a
// step that cuts it off. So each step is held against brute force by itself.

const impossible = math.MaxInt64

func randomModel(random *rand.Rand) *model.Model {
	m := model.Model{Limit: model.NoLimit, Partial: random.IntN(2) == 0, Goals: make([]model.Goal, 1+random.IntN(20))}
	limited, scale := m.Partial || random.IntN(3) == 0, []int64{1, 6, 1 << 54}[random.IntN(3)]
	if limited {
		m.Limit = random.Int64N(20)
	}
	same := make([]int32, len(m.Goals))
	for goal := range m.Goals {
		same[goal], m.Goals[goal].Penalty = int32(goal), 1+random.Int64N(5)
	}
	var goalsOf model.Lists
	for id := range 1 + random.Int32N(11) {
		test := model.Test{ID: id}
		if !m.Partial {
			test.Cost = scale*random.Int64N(6) + scale>>54*random.Int64N(3)
		}
		if limited {
			test.Weight = random.Int64N(8)
		}
		m.Tests = append(m.Tests, test)
		model.Append(&goalsOf, slices.DeleteFunc(slices.Clone(same), func(int32) bool { return random.IntN(3) > 0 }), same)
	}
	return m.Link(goalsOf)
}

// valueOf judges a set of the model's tests, given as bits.
func valueOf(m *model.Model, tests int) int64 {
	value, weight, covered := m.Base, int64(0), 0
	for test, t := range m.Tests {
		if tests>>test&1 != 0 {
			value, weight = value+t.Cost, weight+t.Weight
			for _, goal := range m.GoalsOf(int32(test)) {
				covered |= 1 << goal
			}
		}
	}
	if weight > m.Limit || !m.Partial && covered != 1<<len(m.Goals)-1 {
		return impossible
	}
	for goal, g := range m.Goals {
		if covered>>goal&1 == 0 {
			value += g.Penalty
		}
	}
	return value
}

func optimum(m *model.Model) int64 {
	best := int64(impossible)
	for tests := 0; m != nil && tests < 1<<len(m.Tests); tests++ {
		best = min(best, valueOf(m, tests))
	}
	return best
}

func eachModel(t *testing.T, check func(m *model.Model, best int64, meter *model.Meter) bool) {
	t.Helper()
	for seed := range uint64(1500) {
		m := randomModel(rand.New(rand.NewPCG(seed, 0)))
		if best := optimum(m); !check(m, best, model.NewMeter(t.Context())) {
			t.Fatalf("seed %d, with the optimum %d: %+v", seed, best, m)
		}
	}
}

func isSolution(m *model.Model, s model.Solution) bool {
	tests := 0
	for _, id := range s.IDs {
		tests |= 1 << id
	}
	return valueOf(m, tests) == s.Value
}

func TestTheKernelAndItsComponentsKeepTheOptimum(t *testing.T) {
	eachModel(t, func(m *model.Model, best int64, meter *model.Meter) bool {
		kernel := model.Kernel(m.Edit(), kernelWork, meter)
		if best == impossible {
			return optimum(kernel) == impossible
		}
		sum := kernel.Base
		for _, component := range model.Components(kernel, meter) {
			sum += optimum(component)
		}
		return optimum(kernel) == best && sum == best
	})
}

func TestTheRelaxationCutsOffNoOptimum(t *testing.T) {
	tight, fixed := 0, 0
	eachModel(t, func(m *model.Model, best int64, meter *model.Meter) bool {
		m = m.Edit().Apply(meter)
		if best == impossible || len(m.Goals) == 0 {
			return true
		}
		relax.Guess(m)
		r, e := relax.Solve(m, best+1, rootEffort(m), meter), m.Edit()
		r.Fix(e, best+1)
		fixed += e.Changes()
		if r.Bound() == best {
			tight++
		}
		return r.Bound() <= best && optimum(e.Apply(meter)) == best
	})
	if tight < 500 || fixed < 2000 {
		t.Errorf("the bounds have grown weak: %d are tight, and they decide %d tests", tight, fixed)
	}
}

func TestTheTreeAloneFindsTheOptimum(t *testing.T) {
	eachModel(t, func(m *model.Model, best int64, meter *model.Meter) bool {
		const upper = 1 << 60
		found, tree := model.Solution{Value: upper}, tree{meter: meter}
		tree.push(m, m.Edit(), 0)
		for len(tree.open) > 0 {
			tree.run(meter.Work()+1, &found)
			if tree.bound(found.Value) > best {
				return false
			}
		}
		if best == impossible {
			return found.Value == upper
		}
		return found.Value == best && isSolution(m, found)
	})
}

func TestEveryGaitFindsTrueSolutions(t *testing.T) {
	walks, optimal := 0, 0
	eachModel(t, func(m *model.Model, best int64, meter *model.Meter) bool {
		core := m.Edit().Apply(meter)
		if best == impossible || len(core.Goals) == 0 {
			return true
		}
		found := model.Solution{Value: impossible}
		local.NewWalk(core, nil, restarts[walks%len(restarts)].strategy, rand.New(rand.NewPCG(1, 0)), meter).Run(100_000, &found)
		walks++
		if found.Value == best {
			optimal++
		}
		return found.Value == impossible || isSolution(m, found)
	})
	if optimal < walks*8/10 {
		t.Errorf("only %d of %d walks reach the optimum", optimal, walks)
	}
}
