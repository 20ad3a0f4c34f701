package grow

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/suite/inputs/csource"
)

// A mutator makes random changes to inputs.
type mutator struct {
	*rand.Rand
	// hints has the literals of the program's sources.
	hints csource.Hints
}

func pick[T any](m *mutator, from []T) T { return from[m.IntN(len(from))] }

func (m *mutator) oneIn(n int) bool { return m.IntN(n) == 0 }

func (m *mutator) sign() float64 { return pick(m, []float64{1, -1}) }

// mutate changes one part of an input, or a few. It may copy from donor, which is another input.
func (m *mutator) mutate(input, donor value) value {
	for {
		parts := input.parts()
		p, other := m.choosePart(input), pick(m, parts)
		donated, canDonate := donor.at(p.path)
		switch n := m.IntN(12); {
		case n < 1 && canDonate:
			input = input.with(p.path, donated)
		case n < 5 && canDonate && !p.shape.isScalar():
			input = input.with(p.path, m.join(p.value, donated))
		case n == 2 && p.shape.isScalar() && other.shape.isScalar(): // This keeps their sum or their difference.
			step := m.step(p.value)
			input = input.with(p.path, p.plus(step)).with(other.path, other.plus(step*m.sign()))
		case n == 3 && p.shape.isScalar(): // Those that were equal stay equal.
			to := m.changeScalar(p.value, other.value).number()
			input = input.mapScalars(func(v value) value {
				if v.number() == p.number() {
					return v.shape.ofFloat(to)
				}
				return v
			})
		case n == 4 && p.shape.kind == integer: // This gives the numbers a common factor.
			factor := max(m.literal().Int, 2)
			input = input.mapScalars(func(v value) value {
				if v.shape.kind == integer && v.n/factor != 0 {
					return v.shape.ofInt(v.n - v.n%factor)
				}
				return v
			})
		case p.shape.isScalar():
			input = input.with(p.path, m.changeScalar(p.value, other.value))
		default:
			input = input.with(p.path, m.changeItems(p.value, parts))
		}
		if !m.oneIn(3) {
			return input
		}
	}
}

// choosePart walks down from the input, so that a word or a list is changed as a whole about as often as within.
func (m *mutator) choosePart(input value) part {
	p := part{value: input}
	for p.path == nil || len(p.items) > 0 && !m.oneIn(2) {
		i := m.IntN(len(p.items))
		p = part{p.items[i], append(p.path, i)}
	}
	return p
}

// join puts the donor's items, or the first of them, before a value's own or among them.
// For a program that reads commands, that brings it into the donor's state first.
func (m *mutator) join(v, donor value) value {
	at, count := 0, len(donor.items)
	if m.oneIn(2) {
		at = m.IntN(len(v.items) + 1)
	}
	if v.shape.kind == array || m.oneIn(3) {
		count = m.IntN(count + 1)
	}
	return m.fit(v.shape, slices.Concat(v.items[:at], donor.items[:count], v.items[at:]))
}

func (m *mutator) changeScalar(v, other value) value {
	s := v.shape
	n := m.IntN(10)
	switch {
	case s.kind == choice, n < 3, s.kind == letter && n < 7:
		return m.draw(s)
	case n == 3:
		return s.ofFloat(other.number()).plus(pick(m, []float64{0, 0, 1, -1}))
	case n == 4:
		return s.ofFloat(v.number() * pick(m, []float64{-1, 0.5, 2, 0.1, 10}))
	case n == 5 && s.kind == float:
		return s.ofFloat(math.Round(v.x))
	case n <= 7 && s.kind == integer:
		return m.changeDigit(v)
	}
	return v.plus(m.step(v))
}

// changeDigit replaces, inserts or removes a decimal digit, or flips a bit.
func (m *mutator) changeDigit(v value) value {
	digits := strconv.FormatInt(v.n, 10)
	at, digit := m.IntN(len(digits)), strconv.Itoa(m.IntN(10))
	switch m.IntN(6) {
	case 0:
		return v.shape.ofInt(v.n ^ 1<<m.IntN(widthOf(v.shape)))
	case 1:
		digit += digits[at : at+1]
	case 2:
		digit = ""
	}
	n, _ := strconv.ParseInt(digits[:at]+digit+digits[at+1:], 10, 64) // Any failure gives 0 or a limit.
	return v.shape.ofInt(n)
}

// widthOf is the number of bits in the largest magnitude of an integer's range.
func widthOf(s *shape) int {
	_, width := math.Frexp(max(-float64(s.min), float64(s.max), 1))
	return min(width, 63)
}

// step returns a small step, a literal (which keeps a remainder), or a step of any size up to that of the value.
func (m *mutator) step(v value) float64 {
	switch m.IntN(4) {
	case 0:
		return m.sign() * m.literal().Real
	case 1:
		_, width := math.Frexp(v.number())
		return m.sign() * math.Ldexp(1+m.Float64(), m.IntN(max(width, 8)))
	case 2:
		if v.shape.kind == float {
			return m.sign() * math.Ldexp(1, -m.IntN(12))
		}
	}
	return m.sign() * float64(1+m.IntN(4))
}

func (m *mutator) literal() csource.Number {
	if len(m.hints.Numbers) == 0 {
		return csource.Number{}
	}
	return pick(m, m.hints.Numbers)
}

// draw makes a new value. Small numbers, short lists and the program's literals come up often.
func (m *mutator) draw(s *shape) value {
	switch {
	case s.kind == text && m.oneIn(2):
		return m.fit(s, m.keyword(s))
	case !s.isScalar():
		return m.resize(value{shape: s}, s.min+m.Int64N(8))
	case s.kind == choice:
		return s.ofInt(m.Int64N(s.max + 1))
	}
	n := m.IntN(4)
	guess := float64(m.IntN(14) - 2)
	switch n {
	case 0:
		guess = m.literal().Real + pick(m, []float64{0, 0, 0, 1, -1})
	case 1:
		guess = m.sign() * math.Ldexp(m.Float64(), m.IntN(max(widthOf(s), 20)+1))
	}
	if v := s.ofFloat(guess); n < 3 && math.Abs(v.number()-guess) < 1 {
		return v
	}
	share := m.Float64()
	switch s.kind {
	case letter:
		return s.ofInt(int64(pick(m, s.letters)))
	case float:
		return s.ofFloat(s.low*(1-share) + s.high*share)
	}
	return s.ofFloat((float64(s.min)-0.5)*(1-share) + (float64(s.max)+0.5)*share)
}

// keyword returns a string literal of the program that the text can hold, if a few tries find one.
func (m *mutator) keyword(s *shape) []value {
	for range min(len(m.hints.Strings)*2, 20) {
		word := pick(m, m.hints.Strings)
		for _, spelling := range []string{word, strings.ToLower(word), strings.ToUpper(word)} {
			if letters := s.spell(spelling); len(letters) == len([]rune(spelling)) {
				return letters
			}
		}
	}
	return nil
}

// resize cuts a text or a list, or adds new items, to the nearest length that its shape allows.
func (m *mutator) resize(v value, length int64) value {
	length = min(max(length, v.shape.min), v.shape.max)
	v.items = slices.Clip(v.items[:min(length, int64(len(v.items)))])
	repeat := len(v.items) > 0 && m.oneIn(2) // Copies of items that the program accepts are likely to be accepted too.
	for int64(len(v.items)) < length {
		if repeat {
			v.items = append(v.items, pick(m, v.items))
		} else {
			v.items = append(v.items, m.draw(v.shape.item(0)))
		}
	}
	return v
}

func (m *mutator) fit(s *shape, items []value) value {
	return m.resize(value{shape: s, items: items}, int64(len(items)))
}

// shift adds a step to a variable's number.
func (m *mutator) shift(v value, step float64) value {
	if v.shape.isScalar() {
		return v.plus(step)
	}
	return m.resize(v, csource.Truncate(math.Round(v.number()+step)))
}

// changeItems changes a text, a list or an array as a whole. The parts are those of its input.
func (m *mutator) changeItems(v value, parts []part) value {
	s, items := v.shape, slices.Clone(v.items)
	i := m.IntN(len(items) + 1)
	j := i + m.IntN(len(items)-i+1)
	if m.oneIn(4) {
		i, j = 0, len(items)
	}
	switch m.IntN(14) {
	case 0:
		return m.draw(s)
	case 1:
		return m.shift(v, m.step(v))
	case 2:
		items = slices.Delete(items, i, min(i+1, len(items)))
	case 3:
		items = slices.Delete(items, i, j)
	case 4, 12:
		items = slices.Insert(items, j, v.items[i:j]...)
	case 5:
		slices.Reverse(items[i:j])
	case 6:
		slices.SortStableFunc(items, func(a, b value) int { return cmp.Compare(a.number(), b.number()) })
		if m.oneIn(2) {
			slices.Reverse(items)
		}
	case 7: // a palindrome
		for k := range len(items) / 2 {
			items[len(items)-1-k] = items[k]
		}
	case 8: // a run of equal items
		items = slices.Insert(items, i, slices.Repeat([]value{m.draw(s.item(0))}, 2+m.IntN(8))...)
	case 9, 10:
		items = m.splice(v, parts, i)
	case 11:
		items = slices.Insert(items, i, m.draw(s.item(0)))
	default:
		items = append(items, m.draw(s.item(0)))
	}
	return m.fit(s, items)
}

// splice gives a text another word of its input or a keyword, in place of its own or at i. A list is rotated at i.
func (m *mutator) splice(v value, parts []part, i int) []value {
	if v.shape.kind != text {
		return slices.Concat(v.items[i:], v.items[:i])
	}
	if m.oneIn(2) {
		return slices.Concat(v.items[:i], m.keyword(v.shape), v.items[i:])
	}
	words := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.shape.kind != text && p.shape.kind != choice })
	return v.shape.spell(pick(m, words).word())
}
