package relax

import "covpipe/internal/setcover/model"

// lagrangian solves the relaxed model for given prices.
type lagrangian struct {
	model *model.Model
	meter *model.Meter
	grain int64 // every solution's value is Base plus a multiple of this
	limit int64 // the most that tests can really weigh together

	bargains []bargain // the relaxed pick
	rate     float64   // what a unit of the limit is worth
	slope    []float64 // by goal: 1 less the number of times that the relaxed pick covers it
}

// bargain is a test whose goals are worth more than it costs.
type bargain struct {
	test   int32
	weight int64
	profit float64
	rate   float64 // profit per weight
	share  float64 // how much of it is taken
}

func newLagrangian(m *model.Model, meter *model.Meter) *lagrangian {
	l := &lagrangian{model: m, meter: meter, limit: m.Limit, slope: make([]float64, len(m.Goals))}
	weights := int64(0)
	for _, t := range m.Tests {
		l.grain, weights = gcd(l.grain, t.Cost), gcd(weights, t.Weight)
	}
	if m.Partial {
		for _, g := range m.Goals {
			l.grain = gcd(l.grain, g.Penalty)
		}
	}
	l.grain = max(l.grain, 1)
	if weights > 0 && m.Limit != model.NoLimit {
		l.limit -= l.limit % weights
	}
	return l
}

func gcd(a, b int64) int64 {
	for b != 0 && a != 1 {
		a, b = b, a%b
	}
	return a
}

// worth adds up the prices of some goals, in four sums that the processor works on at once.
func worth(goals []int32, prices []float64) float64 {
	var a, b, c, d float64
	for ; len(goals) >= 4; goals = goals[4:] {
		a += prices[goals[0]]
		b += prices[goals[1]]
		c += prices[goals[2]]
		d += prices[goals[3]]
	}
	for _, goal := range goals {
		a += prices[goal]
	}
	return a + b + c + d
}

// evaluate makes the relaxed pick for these prices, and returns its value without Base.
func (l *lagrangian) evaluate(prices []float64) float64 {
	m := l.model
	l.bargains = l.bargains[:0]
	for test := range m.Tests {
		t := &m.Tests[test]
		if profit := worth(m.GoalsOf(int32(test)), prices) - float64(t.Cost); profit > 0 {
			l.bargains = append(l.bargains, bargain{test: int32(test), weight: t.Weight, profit: profit, rate: profit / float64(t.Weight), share: 1})
		}
	}
	l.meter.Spend(m.Size()/2 + 4*len(m.Tests) + 12*len(m.Goals) + 15*len(l.bargains))
	if m.Limit != model.NoLimit {
		l.bargains, l.rate = pack(l.bargains, l.limit)
	}
	value := 0.0
	for goal, price := range prices {
		value += price
		l.slope[goal] = 1
	}
	for _, b := range l.bargains {
		value -= b.share * b.profit
		goals := m.GoalsOf(b.test)
		l.meter.Spend(len(goals))
		for _, goal := range goals {
			l.slope[goal] -= b.share
		}
	}
	return value
}

// pack solves the fractional knapsack by quickselect. It returns what is
// taken, and the rate of the bargain that no longer fitted whole.
func pack(bargains []bargain, room int64) (taken []bargain, rate float64) {
	for low, high := 0, len(bargains); low < high; {
		pivot := bargains[(low+high)/2].rate
		better, equal, weight := partition(bargains[low:high], pivot)
		if weight > room {
			high = low + better
			continue
		}
		room -= weight
		for i := low + better; i < low+equal; i++ {
			b := &bargains[i]
			if b.weight > room {
				b.share = float64(room) / float64(b.weight)
				return bargains[:i+1], pivot
			}
			room -= b.weight
		}
		low += equal
	}
	return bargains, 0
}

// partition puts the bargains above the pivot rate first and those at it next.
// It returns where the two groups end, and the weight of the first.
func partition(bargains []bargain, pivot float64) (better, equal int, weight int64) {
	for worse := len(bargains); equal < worse; {
		switch b := bargains[equal]; {
		case b.rate > pivot:
			bargains[equal], bargains[better] = bargains[better], b
			weight += b.weight
			better++
			equal++
		case b.rate < pivot:
			worse--
			bargains[equal], bargains[worse] = bargains[worse], b
		default:
			equal++
		}
	}
	return better, equal, weight
}
