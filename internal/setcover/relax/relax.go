// Package relax bounds a model from below by Lagrangian relaxation. Each goal
// gets a price in place of the constraint that it be covered, and the tests whose goals are
// worth more than they cost are taken. Any prices give a bound; the volume
// algorithm of Barahona and Anbil looks for good ones.
package relax

import (
	"math"
	"slices"

	"covpipe/internal/setcover/model"
)

// Effort says how hard to look for good prices.
type Effort struct {
	Steps    int     // at most
	Patience int     // steps without gain before the step size shrinks
	StepSize float64 // the first step, as a part of the way to the target
}

// Guess gives a model's goals their first prices, unless they have some.
func Guess(m *model.Model) {
	if slices.ContainsFunc(m.Goals, func(g model.Goal) bool { return g.Price > 0 }) {
		return
	}
	for goal := range m.Goals {
		m.Goals[goal].Price = math.Inf(1)
	}
	for test := range int32(len(m.Tests)) {
		goals := m.GoalsOf(test)
		share := float64(m.Tests[test].Cost) / float64(len(goals))
		for _, goal := range goals {
			m.Goals[goal].Price = min(m.Goals[goal].Price, share)
		}
	}
	if m.Partial {
		for goal, g := range m.Goals {
			m.Goals[goal].Price = float64(g.Penalty) / float64(len(m.TestsOf(int32(goal))))
		}
	}
}

// Solve improves the prices of the model's goals in place, and stops early
// once they prove that no solution is below upper.
func Solve(m *model.Model, upper int64, effort Effort, meter *model.Meter) *Result {
	v := newVolume(m, meter)
	target := float64(upper - m.Base)
	enough := target - float64(v.granularity)*0.999
	stepSize, stalled := effort.StepSize, 0
	for step := 0; step < effort.Steps && v.value <= enough && stepSize > minStepSize && !meter.Stopped(); step++ {
		gained, aligned := v.step(stepSize * (target - v.value))
		stalled++
		switch {
		case gained && aligned:
			stepSize, stalled = min(2, stepSize*1.1), 0
		case gained:
			stalled = 0
		case stalled >= effort.Patience:
			stepSize, stalled = stepSize*0.66, 0
		}
	}
	for goal, price := range v.prices {
		m.Goals[goal].Price = price
	}
	return v.certify()
}

const minStepSize = 1e-4

// volume moves the prices along a running average of subgradients. The same
// average of the relaxed picks approaches a solution of the linear program.
type volume struct {
	*lagrangian
	prices, next []float64
	ceiling      []float64 // a goal is never worth more than its penalty
	scale        []float64 // how far each price moves for one unit of direction
	direction    []float64
	shares       []float64
	value        float64
	steps        int
}

func newVolume(m *model.Model, meter *model.Meter) *volume {
	goals := len(m.Goals)
	v := &volume{
		lagrangian: newLagrangian(m, meter),
		prices:     make([]float64, goals),
		next:       make([]float64, goals),
		ceiling:    make([]float64, goals),
		scale:      make([]float64, goals),
		direction:  make([]float64, goals),
		shares:     make([]float64, len(m.Tests)),
	}
	for goal, g := range m.Goals {
		v.ceiling[goal], v.scale[goal] = math.Inf(1), float64(g.Penalty)
		if m.Partial {
			v.ceiling[goal] = float64(g.Penalty)
		} else {
			v.scale[goal] = cheapest(m, int32(goal))
		}
		v.prices[goal] = min(g.Price, v.ceiling[goal])
	}
	meter.Spend(m.Size())
	v.value = v.evaluate(v.prices)
	v.blend(1)
	return v
}

func cheapest(m *model.Model, goal int32) float64 {
	cost := int64(math.MaxInt64)
	for _, test := range m.TestsOf(goal) {
		cost = min(cost, m.Tests[test].Cost)
	}
	return float64(max(cost, 1))
}

// pinned reports whether a move along slope would push the goal's price out of its range.
func (v *volume) pinned(goal int, slope float64) bool {
	return slope < 0 && v.prices[goal] == 0 || slope > 0 && v.prices[goal] == v.ceiling[goal]
}

// step tries prices that would raise the value by gain if it were linear. It
// reports whether they were better, and whether going further looks good too.
func (v *volume) step(gain float64) (gained, aligned bool) {
	norm := 1e-9
	for goal, d := range v.direction {
		if !v.pinned(goal, d) {
			norm += d * d * v.scale[goal]
		}
	}
	length := gain / norm
	for goal, d := range v.direction {
		price := v.prices[goal] + length*d*v.scale[goal]
		if price < 0 {
			price = 0
		} else if price > v.ceiling[goal] {
			price = v.ceiling[goal]
		}
		v.next[goal] = price
	}
	value := v.evaluate(v.next)

	var along, slopeNorm, directionNorm float64
	for goal, d := range v.direction {
		if !v.pinned(goal, d) {
			slope := v.slope[goal]
			along += slope * d * v.scale[goal]
			slopeNorm += slope * slope * v.scale[goal]
			directionNorm += d * d * v.scale[goal]
		}
	}
	// The blend that gives the shortest direction, within limits that keep the average moving.
	v.steps++
	most := max(0.1, 1/float64(v.steps+1))
	v.blend(max(most/10, min(most, (directionNorm-along)/(slopeNorm+directionNorm-2*along+1e-9))))
	if value <= v.value {
		return false, false
	}
	v.prices, v.next, v.value = v.next, v.prices, value
	return true, along >= 0
}

// blend moves the averages towards the latest relaxed pick.
func (v *volume) blend(part float64) {
	for goal, slope := range v.slope {
		v.direction[goal] += part * (slope - v.direction[goal])
	}
	for test := range v.shares {
		v.shares[test] *= 1 - part
	}
	for _, b := range v.profitable {
		v.shares[b.test] += part * b.share
	}
}
