package relax

import (
	"math"

	"covpipe/internal/setcover/model"
)

// Result is what a set of prices proves and suggests.
type Result struct {
	// Shares says, from 0 to 1, how much of each test the linear program takes, roughly.
	Shares []float64
	// Reduced is each test's cost less the price of its goals: what taking it
	// adds to the bound or, below zero, what dropping it adds.
	Reduced []float64

	value             float64
	outside           float64 // what admitted tests take from value
	unused            float64 // the price of the part of the limit that no pick can use
	rate, slack       float64
	base, granularity int64
}

// certify works out the bound of the best prices with every rounding error
// counted against it. No sum has more terms than the model has tests and goals,
// and each term can add one rounding, so slack is several times the relative
// error of any sum. The bound holds for any rate, so errors in that do no harm.
func (v *volume) certify() *Result {
	m := v.model
	v.evaluate(v.prices)
	v.meter.Spend(m.Size())
	r := &Result{Shares: v.shares, Reduced: make([]float64, len(m.Tests)), rate: v.rate, base: m.Base, granularity: v.granularity}
	r.slack = float64(len(m.Tests)+len(m.Goals)+16) * 0x1p-51
	r.unused = v.rate * float64(m.Limit-v.limit)
	plus, minus := 0.0, v.rate*float64(v.limit)
	for _, price := range v.prices {
		plus += price
	}
	for test, t := range m.Tests {
		r.Reduced[test] = r.reduce(t, totalPrice(m.GoalsOf(int32(test)), v.prices))
		minus += max(0, -r.Reduced[test])
	}
	r.value = plus*(1-r.slack) - minus*(1+r.slack)
	return r
}

func (r *Result) reduce(t model.Test, totalPrice float64) float64 {
	return (float64(t.Cost)+r.rate*float64(t.Weight))*(1-r.slack) - totalPrice*(1+r.slack)
}

// Admit makes Bound hold for a model with one more test, whose goals' prices
// add up to the given total. It returns the test's reduced cost.
func (r *Result) Admit(t model.Test, totalPrice float64) float64 {
	const slack = 0x1p-18 // outweighs the rounding in a sum of 2^32 terms
	reduced := r.reduce(t, totalPrice)
	r.outside += max(0, -reduced) * (1 + slack)
	r.granularity = gcd(r.granularity, t.Cost)
	// The limit was rounded down to what the tests could weigh, which may now be more.
	r.outside, r.unused = r.outside+r.unused*(1+slack), 0
	return reduced
}

// Bound is a value that no solution is below.
func (r *Result) Bound() int64 { return r.round(r.value - r.outside) }

func (r *Result) round(value float64) int64 {
	const most = 1 << 61
	if value <= 0 {
		return r.base
	}
	whole := int64(math.Ceil(min(value, most)))
	return r.base + (whole+r.granularity-1)/r.granularity*r.granularity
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
