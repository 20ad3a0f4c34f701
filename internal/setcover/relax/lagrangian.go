package relax

import "covpipe/internal/setcover/model"

// lagrangian solves the relaxed model for given prices.
type lagrangian struct {
	model       *model.Model
	meter       *model.Meter
	granularity int64 // every solution's value is Base plus a multiple of this
	limit       int64 // the most that tests can really weigh together

	profitable []candidate // the relaxed pick
	rate       float64     // what a unit of the limit is worth
	slope      []float64   // by goal: 1 less the number of times that the relaxed pick covers it
}

// candidate is a test whose goals are worth more than it costs.
type candidate struct {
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
		l.granularity, weights = gcd(l.granularity, t.Cost), gcd(weights, t.Weight)
	}
	if m.Partial {
		for _, g := range m.Goals {
			l.granularity = gcd(l.granularity, g.Penalty)
		}
	}
	l.granularity = max(l.granularity, 1)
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

// totalPrice adds up the prices of some goals, in four sums that the processor works on at once.
func totalPrice(goals []int32, prices []float64) float64 {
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
	l.profitable = l.profitable[:0]
	for test := range m.Tests {
		t := &m.Tests[test]
		if profit := totalPrice(m.GoalsOf(int32(test)), prices) - float64(t.Cost); profit > 0 {
			c := candidate{test: int32(test), weight: t.Weight, profit: profit, rate: profit / float64(t.Weight), share: 1}
			l.profitable = append(l.profitable, c)
		}
	}
	l.meter.Spend(m.Size()/2 + 4*len(m.Tests) + 12*len(m.Goals) + 15*len(l.profitable))
	if m.Limit != model.NoLimit {
		l.profitable, l.rate = pack(l.profitable, l.limit)
	}
	value := 0.0
	for goal, price := range prices {
		value += price
		l.slope[goal] = 1
	}
	for _, b := range l.profitable {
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
// taken, and the rate of the candidate that no longer fitted whole.
func pack(profitable []candidate, room int64) (taken []candidate, rate float64) {
	for low, high := 0, len(profitable); low < high; {
		pivot := profitable[(low+high)/2].rate
		better, equal, weight := partition(profitable[low:high], pivot)
		if weight > room {
			high = low + better
			continue
		}
		room -= weight
		for i := low + better; i < low+equal; i++ {
			b := &profitable[i]
			if b.weight > room {
				b.share = float64(room) / float64(b.weight)
				return profitable[:i+1], pivot
			}
			room -= b.weight
		}
		low += equal
	}
	return profitable, 0
}

// partition puts the candidates above the pivot rate first and those at it next.
// It returns where the two groups end, and the weight of the first.
func partition(profitable []candidate, pivot float64) (better, equal int, weight int64) {
	for worse := len(profitable); equal < worse; {
		switch b := profitable[equal]; {
		case b.rate > pivot:
			profitable[equal], profitable[better] = profitable[better], b
			weight += b.weight
			better++
			equal++
		case b.rate < pivot:
			worse--
			profitable[equal], profitable[worse] = profitable[worse], b
		default:
			equal++
		}
	}
	return better, equal, weight
}
