package inputs

import (
	"math"

	"covpipe/internal/suite/inputs/csource"
)

const (
	// testsPerCondition is how many tests are made to meet each condition. They differ in
	// the values that the condition leaves open.
	testsPerCondition = 6
	// maxStarts is how many random tests a search starts from.
	maxStarts = 24
	// maxIdleMoves ends a start after this many moves in a row, for each word, that bring it no closer.
	maxIdleMoves = 60
	// maxMoves ends a start that creeps closer for ever.
	maxMoves = 1_000
	// maxMisses is how many searches fail before a condition counts as out of reach.
	maxMisses = 2
)

// solveConditions searches for values that meet each condition, such as
// a+b == 1000 && a%97 == 13, which no choice among literals would.
func solveConditions(conditions []csource.Condition) *plan {
	misses := make([]int, len(conditions))
	return &plan{steps: len(conditions) * testsPerCondition, apply: func(step int, r *random, d *draft) {
		i := step % len(conditions)
		if misses[i] < maxMisses && !solve(r, d, conditions[i]) {
			misses[i]++
		}
	}}
}

// A search is a hill climb from a random test toward one that meets a condition.
type search struct {
	csource.Condition
	r     *random
	draft *draft

	measure func(words []float64) float64
	// words are the cells as numbers, and distance is how far they are from meeting the condition.
	words    []float64
	distance float64
	// free are the places of the words that the search may change.
	free []int
}

func solve(r *random, d *draft, condition csource.Condition) bool {
	s := search{Condition: condition, r: r, draft: d, measure: condition.Distance()}
	// A fresh start redraws the whole test, so a long test gets fewer starts.
	for budget := maxStarts; budget > 0; budget -= 1 + len(d.cells)/1_000 {
		if s.climb() {
			return true
		}
		d.draw(r)
	}
	return false
}

func (s *search) climb() bool {
	s.words, s.free = s.words[:0], s.free[:0]
	for i := range s.draft.cells {
		s.words = append(s.words, s.draft.cells[i].value())
	}
	for _, place := range s.Inputs {
		if place < len(s.words) && s.draft.cells[place].Type != List {
			s.free = append(s.free, place)
		}
	}
	s.distance = s.measure(s.words)
	for moves, idle := 0, 0; s.distance > 0 && idle < maxIdleMoves*len(s.free) && moves < maxMoves; moves++ {
		idle++
		if s.move() {
			idle = 0
		}
	}
	return s.distance == 0
}

// move changes one word or two, and reports whether that brought the test closer.
func (s *search) move() bool {
	i, j := pick(s.r, s.free), pick(s.r, s.free)
	a, b := &s.draft.cells[i], &s.draft.cells[j]
	switch kind := s.r.below(9); {
	case a.Type == String && kind < 4 && len(a.keywords) > 0:
		return s.try(i, i, func() { a.setText(s.r, []rune(pick(s.r, a.keywords))) })
	case a.Type == String || a.Type == Choice || kind == 0:
		return s.try(i, i, func() { s.draft.drawValue(s.r, a, nil) })
	case kind == 1:
		return s.try(i, i, func() { a.setReal(s.someConstant()) })
	case kind == 2:
		return s.try(i, j, func() { a.setReal(b.value()) })
	case kind == 3:
		return s.try(i, j, func() { a.setReal(s.someConstant()); b.setReal(s.someConstant()) })
	case kind == 4:
		return s.try(i, i, func() { a.setReal(float64(b.value()*s.someConstant()) + s.someConstant()) })
	}
	// Two words in step keep a sum, a difference or a ratio that is already right.
	ratio := 0.0
	if i != j && s.r.oneIn(2) {
		ratio = pick(s.r, []float64{1, -1, 1, -1, s.someConstant()})
	}
	closer := false
	for step := s.someStep(a); s.distance > 0; step *= 2 {
		if !s.try(i, j, func() { a.shift(step); b.shift(float64(step * ratio)) }) {
			break
		}
		closer = true
	}
	return closer
}

func (c *cell) shift(step float64) {
	if step != 0 {
		c.setReal(c.value() + step)
	}
}

func (s *search) someConstant() float64 {
	if len(s.Constants) == 0 {
		return 0
	}
	return float64(pick(s.r, s.Constants)*pick(s.r, []float64{1, 1, 1, -1})) + pick(s.r, []float64{0, 0, 1, -1})
}

// someStep is 1, a constant (which keeps a remainder), or a power of two.
func (s *search) someStep(c *cell) float64 {
	step := 1.0
	switch s.r.below(4) {
	case 0:
		step = s.someConstant()
	case 1:
		_, width := math.Frexp(c.value())
		step = math.Ldexp(1, s.r.below(max(width, 8)+1))
	case 2:
		if c.Type == Float {
			step = math.Ldexp(1, -s.r.below(24))
		}
	}
	return float64(step * pick(s.r, []float64{1, -1}))
}

// try keeps a change to words i and j unless it takes the test further away.
func (s *search) try(i, j int, change func()) (closer bool) {
	cells := s.draft.cells
	a, b, x, y := cells[i], cells[j], s.words[i], s.words[j]
	change()
	s.words[i], s.words[j] = cells[i].value(), cells[j].value()
	distance := s.measure(s.words)
	if distance > s.distance {
		cells[i], cells[j], s.words[i], s.words[j] = a, b, x, y
		return false
	}
	closer, s.distance = distance < s.distance, distance
	return closer
}
