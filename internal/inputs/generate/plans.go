package generate

import "covpipe/internal/inputs/value"

// A plan is a series of tests that tries a set of cases systematically, one case a step.
type plan struct {
	steps, done int
	apply       func(step int, input *value.Value)
}

func (p *plan) finished() bool { return p.done >= p.steps }

// A planner makes the plans for one kind of input.
type planner struct {
	*Mixer
	input *value.Field
	pairs []pair
}

// A slot is one of the first few values of a test, which are those that plans fill. A list counts as two.
const (
	maxSlots     = 16
	slotsPerList = 2
)

func countSlots(f *value.Field, accept func(*value.Field) bool) (slots int) {
	switch {
	case accept(f):
		return 1
	case f.Type == value.List:
		slots = slotsPerList * countSlots(f.Item(0), accept)
	case f.Type == value.Array, f.Type == value.Tuple:
		for i := 0; int64(i) < f.Max && slots < maxSlots && (i < maxSlots || f.Type == value.Tuple); i++ {
			slots += countSlots(f.Item(i), accept)
		}
	}
	return min(slots, maxSlots)
}

// inSlot finds one of the planned values among those that were drawn. The last
// slot is the last value, which is how a key after a list gets its turn.
func inSlot(drawn []*value.Value, slot, slots int) *value.Value {
	if slot == slots-1 || slot >= len(drawn) {
		slot = len(drawn) - 1
	}
	return drawn[slot]
}

// inEachSlot plans each of some cases in each field that is accepted.
func (p planner) inEachSlot(accept func(*value.Field) bool, cases int, fill func(i int, v *value.Value)) *plan {
	slots := countSlots(p.input, accept)
	return &plan{steps: cases * slots, apply: func(step int, input *value.Value) {
		if drawn := input.Find(accept); len(drawn) > 0 {
			fill(step/slots, inSlot(drawn, step%slots, slots))
		}
	}}
}

// inEachTwoSlots plans each of some cases in every two numeric fields, both ways round.
func (p planner) inEachTwoSlots(cases int, fill func(i int, a, b *value.Value)) *plan {
	slots := countSlots(p.input, isNumber)
	placings := slots * (slots - 1)
	return &plan{steps: cases * placings, apply: func(step int, input *value.Value) {
		first := step % slots
		second := (first + 1 + step%placings/slots) % slots
		if drawn := input.Find(isNumber); len(drawn) > 1 {
			fill(step/placings, inSlot(drawn, first, slots), inSlot(drawn, second, slots))
		}
	}}
}

// sweepLiterals tries every literal, then every one's neighbours, then its negation.
func (p planner) sweepLiterals() *plan {
	numbers := p.numbers
	steps := []int64{0, 1, -1}
	return p.inEachSlot(isNumber, len(numbers)*(len(steps)+1), func(i int, c *value.Value) {
		if literal, round := numbers[i%len(numbers)], i/len(numbers); round < len(steps) {
			setNear(c, literal, steps[round])
		} else {
			setNear(c, literal.Negated(), 0)
		}
	})
}

func (p planner) sweepSpecialNumbers() *plan {
	return p.inEachSlot(isNumber, len(specialNumbers), func(i int, c *value.Value) { c.SetInt(specialNumbers[i]) })
}

// countUp tries 0 to 100. It suits a field that bounds a loop.
func (p planner) countUp() *plan {
	const last = 100
	return p.inEachSlot(isNumber, last+1, func(i int, c *value.Value) { c.SetInt(int64(i)) })
}

func (p planner) pairLiterals() *plan {
	pairs := p.pairs
	return p.inEachTwoSlots(len(pairs), func(i int, a, b *value.Value) {
		setNear(a, pairs[i][0], 0)
		setNear(b, pairs[i][1], 0)
	})
}

// pairNeighbours tries the numbers next to two literals, since x > 10 needs 11 and not 10.
func (p planner) pairNeighbours() *plan {
	pairs := p.pairs
	steps := [][2]int64{{1, 1}, {-1, -1}, {1, -1}, {-1, 1}, {0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	// Each round takes all pairs, so that the first do not use up the suite.
	return p.inEachTwoSlots(len(pairs)*len(steps), func(i int, a, b *value.Value) {
		two, step := pairs[i%len(pairs)], steps[(i%len(pairs)+i/len(pairs))%len(steps)]
		setNear(a, two[0], step[0])
		setNear(b, two[1], step[1])
	})
}

func (p planner) pairEdges() *plan {
	var pairs [][2]int
	for first := range mainEdges {
		for second := range first + 1 {
			pairs = append(pairs, [2]int{first, second})
		}
	}
	return p.inEachTwoSlots(len(pairs), func(i int, a, b *value.Value) {
		setEdge(a, pairs[i][0])
		setEdge(b, pairs[i][1])
	})
}

// relateByLiterals makes each literal the sum of two fields, their difference, and so on.
func (p planner) relateByLiterals() *plan {
	numbers := p.numbers
	return p.inEachTwoSlots(len(numbers)*len(literalRelations), func(i int, a, b *value.Value) {
		literalRelations[i%len(literalRelations)](p.Source, a, b, numbers[i/len(literalRelations)].Int)
	})
}

// sweepKeywords tries every string literal in every string field that can hold it.
func (p planner) sweepKeywords() *plan {
	most := 0
	for _, f := range p.input.All() {
		most = max(most, len(p.hints[f].keywords))
	}
	return p.inEachSlot(isString, most, func(i int, v *value.Value) {
		if keywords := p.hints[v.Field].keywords; i < len(keywords) {
			*v = p.Fit(v.Field, keywords[i])
		}
	})
}

// pairSpecialNumbers tries the numbers that are special together: amicable ones and twin primes.
func (p planner) pairSpecialNumbers() *plan {
	pairs := [][2]int64{{220, 284}, {1184, 1210}, {11, 13}, {101, 103}}
	return p.inEachTwoSlots(len(pairs), func(i int, a, b *value.Value) {
		a.SetInt(pairs[i][0])
		b.SetInt(pairs[i][1])
	})
}
