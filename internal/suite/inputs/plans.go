package inputs

import "covpipe/internal/suite/inputs/csource"

// A plan is a series of tests that tries a set of cases systematically, one case a step.
type plan struct {
	steps, done int
	apply       func(step int, r *random, d *draft)
}

func (p *plan) finished() bool { return p.done >= p.steps }

func (p *plan) advance(r *random, d *draft) {
	p.apply(p.done, r, d)
	p.done++
}

// A slot is one of the first few values of a test, which are those that plans fill. A list counts as two.
const (
	maxSlots     = 16
	slotsPerList = 2
)

func countSlots(fields []*domain, accept func(Type) bool) (slots int) {
	for _, p := range fields {
		switch times := min(p.times(), maxSlots); {
		case p.Type == List:
			slots += times * slotsPerList * countSlots([]*domain{p.item}, accept)
		case accept(p.Type):
			slots += times
		}
	}
	return min(slots, maxSlots)
}

func (d *draft) numberSlots() int {
	return countSlots(d.fields, func(t Type) bool { return t == Int || t == Float })
}

// slot finds one of the planned values among those that were drawn. The last
// slot is the last value, which is how a key after a list gets its turn.
func (d *draft) slot(drawn []int, slot, slots int) *cell {
	if slot == slots-1 || slot >= len(drawn) {
		slot = len(drawn) - 1
	}
	return &d.cells[drawn[slot]]
}

// inEachSlot plans each of some cases in each numeric field.
func inEachSlot(d *draft, cases int, fill func(i int, c *cell)) *plan {
	slots := d.numberSlots()
	return &plan{steps: cases * slots, apply: func(step int, _ *random, d *draft) {
		if len(d.numbers) > 0 {
			fill(step/slots, d.slot(d.numbers, step%slots, slots))
		}
	}}
}

// inEachTwoSlots plans each of some cases in every two numeric fields, both ways round.
func inEachTwoSlots(d *draft, cases int, fill func(i int, r *random, a, b *cell)) *plan {
	slots := d.numberSlots()
	placings := slots * (slots - 1)
	return &plan{steps: cases * placings, apply: func(step int, r *random, d *draft) {
		first := step % slots
		second := (first + 1 + step%placings/slots) % slots
		if len(d.numbers) > 1 {
			fill(step/placings, r, d.slot(d.numbers, first, slots), d.slot(d.numbers, second, slots))
		}
	}}
}

// sweepLiterals tries every literal, then every one's neighbours, then its negation.
func sweepLiterals(d *draft) *plan {
	numbers := d.literals.numbers
	steps := []int64{0, 1, -1}
	return inEachSlot(d, len(numbers)*(len(steps)+1), func(i int, c *cell) {
		if literal, round := numbers[i%len(numbers)], i/len(numbers); round < len(steps) {
			c.setNear(literal, steps[round])
		} else {
			c.setNear(negated(literal), 0)
		}
	})
}

func negated(n csource.Number) csource.Number { return csource.Number{Int: -n.Int, Real: -n.Real} }

func sweepSpecialNumbers(d *draft) *plan {
	return inEachSlot(d, len(specialNumbers), func(i int, c *cell) { c.setInt(specialNumbers[i]) })
}

// countUp tries 0 to 100. It suits a field that bounds a loop, whose result the conditions cannot predict.
func countUp(d *draft) *plan {
	const last = 100
	return inEachSlot(d, last+1, func(i int, c *cell) { c.setInt(int64(i)) })
}

func pairLiterals(d *draft) *plan {
	pairs := d.literals.pairs()
	return inEachTwoSlots(d, len(pairs), func(i int, _ *random, a, b *cell) {
		a.setNear(pairs[i][0], 0)
		b.setNear(pairs[i][1], 0)
	})
}

// pairNeighbours tries the numbers next to two literals, since x > 10 needs 11 and not 10.
func pairNeighbours(d *draft) *plan {
	pairs := d.literals.pairs()
	steps := [][2]int64{{1, 1}, {-1, -1}, {1, -1}, {-1, 1}, {0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	// Each round takes all pairs, so that the first do not use up the suite.
	return inEachTwoSlots(d, len(pairs)*len(steps), func(i int, _ *random, a, b *cell) {
		p, step := pairs[i%len(pairs)], steps[(i%len(pairs)+i/len(pairs))%len(steps)]
		a.setNear(p[0], step[0])
		b.setNear(p[1], step[1])
	})
}

func pairEdges(d *draft) *plan {
	var pairs [][2]int
	for first := range mainEdges {
		for second := range first + 1 {
			pairs = append(pairs, [2]int{first, second})
		}
	}
	return inEachTwoSlots(d, len(pairs), func(i int, _ *random, a, b *cell) {
		a.setEdge(pairs[i][0])
		b.setEdge(pairs[i][1])
	})
}

// relateByLiterals makes each literal the sum of two fields, their difference, and so on.
func relateByLiterals(d *draft) *plan {
	numbers := d.literals.numbers
	return inEachTwoSlots(d, len(numbers)*len(literalRelations), func(i int, r *random, a, b *cell) {
		literalRelations[i%len(literalRelations)](r, a, b, numbers[i/len(literalRelations)].Int)
	})
}

// sweepKeywords tries every string literal in every string field that can hold it.
func sweepKeywords(d *draft) *plan {
	slots, most := countSlots(d.fields, func(t Type) bool { return t == String }), 0
	for _, p := range d.fields {
		for p.Type == List {
			p = p.item
		}
		if p.Type == String {
			most = max(most, len(p.keywords))
		}
	}
	return &plan{steps: most * slots, apply: func(step int, r *random, d *draft) {
		if len(d.texts) == 0 {
			return
		}
		if c := d.slot(d.texts, step%slots, slots); step/slots < len(c.keywords) {
			c.setText(r, []rune(c.keywords[step/slots]))
		}
	}}
}

// pairSpecialNumbers tries the numbers that are special together: amicable ones and twin primes.
func pairSpecialNumbers(d *draft) *plan {
	pairs := [][2]int64{{220, 284}, {1184, 1210}, {11, 13}, {101, 103}}
	return inEachTwoSlots(d, len(pairs), func(i int, _ *random, a, b *cell) {
		a.setInt(pairs[i][0])
		b.setInt(pairs[i][1])
	})
}
