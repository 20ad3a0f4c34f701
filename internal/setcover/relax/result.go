package relax

import (
	"math"

	"covpipe/internal/setcover/model"
)

// Result is what a set of prices proves and suggests.
type Result struct {
	// Shares says, from 0 to 1, how much of each test the linear program takes, roughly.
	Shares []float64
	// Reduced is each test's cost less the worth of its goals: what taking it
	// adds to the bound or, below zero, what dropping it adds.
	Reduced []float64

	value       float64
	base, grain int64
}

// certify works out the bound of the best prices with every rounding error
// counted against it. No sum has more terms than the model has tests and goals,
// and each term can add one rounding, so slack is several times the relative
// error of any sum. The bound holds for any rate, so errors in that do no harm.
func (v *volume) certify() *Result {
	m := v.model
	v.evaluate(v.prices)
	v.meter.Spend(m.Size())
	slack := float64(len(m.Tests)+len(m.Goals)+16) * 0x1p-51
	r := &Result{Shares: v.shares, Reduced: make([]float64, len(m.Tests)), base: m.Base, grain: v.grain}
	plus, minus := 0.0, v.rate*float64(v.limit)
	for _, price := range v.prices {
		plus += price
	}
	for test, t := range m.Tests {
		cost := float64(t.Cost) + v.rate*float64(t.Weight)
		r.Reduced[test] = cost*(1-slack) - worth(m.GoalsOf(int32(test)), v.prices)*(1+slack)
		minus += max(0, -r.Reduced[test])
	}
	r.value = plus*(1-slack) - minus*(1+slack)
	return r
}

// Bound is a value that no solution is below.
func (r *Result) Bound() int64 { return r.round(r.value) }

// Estimate is the bound before it is rounded.
func (r *Result) Estimate() float64 { return float64(r.base) + r.value }

func (r *Result) round(value float64) int64 {
	const most = 1 << 61
	if value <= 0 {
		return r.base
	}
	whole := int64(math.Ceil(min(value, most)))
	return r.base + (whole+r.grain-1)/r.grain*r.grain
}

// Fix decides the tests that every solution below upper takes, or drops.
func (r *Result) Fix(e *model.Edit, upper int64) {
	for test, reduced := range r.Reduced {
		switch {
		case r.round(r.value+math.Abs(reduced)) < upper:
		case reduced > 0:
			e.Drop(int32(test))
		default:
			e.Take(int32(test))
		}
	}
}
