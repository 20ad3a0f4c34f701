package generate

import (
	"math"
	"slices"
	"strconv"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// A variation is a change to an input, at or around one of its parts. The input is the variation's own copy.
type variation struct {
	*Mixer
	input, part *value.Value
	// donated is the donor's part in the same place, if it has one.
	donated value.Value
}

// variations report whether they apply to the part.
var variations = []random.Option[func(variation) bool]{
	{Weight: 8, Item: variation.change},
	{Weight: 1, Item: variation.transplant},
	{Weight: 4, Item: variation.crossOver},
	{Weight: 1, Item: variation.moveWithAnother},
	{Weight: 1, Item: variation.changeWithEquals},
	{Weight: 1, Item: variation.giveCommonFactor},
	{Weight: 1, Item: variation.copyWord},
}

// Vary changes one part of an input, or a few, as a fuzzer's havoc stage does. It may copy from donor, which is another input.
func (m *Mixer) Vary(input, donor value.Value) value.Value {
	for again := true; again; again = m.OneIn(3) {
		input = input.Clone()
		v := variation{Mixer: m, input: &input, part: &input}
		// Walking down changes a word or a list as a whole about as often as within.
		for v.donated = donor; v.part == &input || len(v.part.Items) > 0 && m.OneIn(2); {
			i := m.Below(len(v.part.Items))
			v.part = &v.part.Items[i]
			v.donated, _ = v.donated.At(value.Path{i})
		}
		for applied := false; !applied; {
			applied = random.Weighted(m.Source, variations)(v)
		}
	}
	return input
}

func (v variation) scalars() []*value.Value { return v.input.Find((*value.Field).IsScalar) }

func (v variation) change() bool {
	if v.part.IsScalar() {
		*v.part = v.VaryScalar(*v.part, *random.Pick(v.Source, v.scalars()))
	} else {
		*v.part = v.varyItems(*v.part)
	}
	return true
}

func (v variation) transplant() bool {
	if v.donated.Field == nil {
		return false
	}
	*v.part = v.donated
	return true
}

// crossOver puts the donor's items, or the first of them, before the part's own or among them.
// For a program that reads commands, that brings it into the donor's state first.
func (v variation) crossOver() bool {
	if len(v.donated.Items) == 0 {
		return false
	}
	at, count := 0, len(v.donated.Items)
	if v.OneIn(2) {
		at = v.Below(len(v.part.Items) + 1)
	}
	if v.part.Type == value.Array || v.OneIn(3) {
		count = v.Below(count + 1)
	}
	*v.part = v.Fit(v.part.Field, slices.Concat(v.part.Items[:at], v.donated.Items[:count], v.part.Items[at:]))
	return true
}

// moveWithAnother keeps the sum or the difference of two numbers.
func (v variation) moveWithAnother() bool {
	if !v.part.IsScalar() {
		return false
	}
	step, other := v.step(*v.part), random.Pick(v.Source, v.scalars())
	*v.part = v.part.Plus(step)
	*other = other.Plus(step * v.Sign())
	return true
}

// changeWithEquals keeps equal the numbers that were.
func (v variation) changeWithEquals() bool {
	if !v.part.IsScalar() {
		return false
	}
	scalars := v.scalars()
	from, to := v.part.Number(), v.VaryScalar(*v.part, *random.Pick(v.Source, scalars)).Number()
	for _, s := range scalars {
		if s.Number() == from {
			*s = s.OfFloat(to)
		}
	}
	return true
}

func (v variation) giveCommonFactor() bool {
	if v.part.Type != value.Int {
		return false
	}
	factor := max(v.literal().Int, 2)
	for _, s := range v.scalars() {
		if s.Type == value.Int && s.N/factor != 0 {
			*s = s.OfInt(s.N - s.N%factor)
		}
	}
	return true
}

// copyWord gives a string another word of its input.
func (v variation) copyWord() bool {
	if v.part.Type != value.String {
		return false
	}
	words := v.input.Find(func(f *value.Field) bool { return f.Type == value.String || f.Type == value.Choice })
	letters, _ := v.part.Spell(random.Pick(v.Source, words).Word())
	*v.part = v.Fit(v.part.Field, letters)
	return true
}

// VaryScalar returns a new value, one near v, or one near the other value.
func (m *Mixer) VaryScalar(v, other value.Value) value.Value {
	switch n := m.Below(10); {
	case v.Type == value.Choice, n < 3, v.Type == value.Letter && n < 7:
		return m.Draw(v.Field)
	case n == 3:
		return v.OfFloat(other.Number()).Plus(random.Pick(m.Source, []float64{0, 0, 1, -1}))
	case n == 4:
		return v.OfFloat(v.Number() * random.Pick(m.Source, []float64{-1, 0.5, 2, 0.1, 10}))
	case n == 5 && v.Type == value.Float:
		return v.OfFloat(math.Round(v.X))
	case n <= 7 && v.Type == value.Int:
		return m.varyDigit(v)
	}
	return v.Plus(m.step(v))
}

// varyDigit replaces, inserts or removes a decimal digit, or flips a bit.
func (m *Mixer) varyDigit(v value.Value) value.Value {
	digits := strconv.FormatInt(v.N, 10)
	at, digit := m.Below(len(digits)), strconv.Itoa(m.Below(10))
	switch m.Below(6) {
	case 0:
		return v.OfInt(v.N ^ 1<<m.Below(max(v.Bits(), 1)))
	case 1:
		digit += digits[at : at+1]
	case 2:
		digit = ""
	}
	n, _ := strconv.ParseInt(digits[:at]+digit+digits[at+1:], 10, 64) // Any failure gives 0 or a limit.
	return v.OfInt(n)
}

// step returns a small step, a literal (which keeps a remainder), or a step of any size up to that of the value.
func (m *Mixer) step(v value.Value) float64 {
	const smallStep, leastBits, fractionBits = 4, 8, 12
	switch m.Below(4) {
	case 0:
		return m.Sign() * m.literal().Real
	case 1:
		_, bits := math.Frexp(v.Number())
		return m.Sign() * math.Ldexp(m.Real(1, 2), m.Below(max(bits, leastBits)))
	case 2:
		if v.Type == value.Float {
			return m.Sign() * math.Ldexp(1, -m.Below(fractionBits))
		}
	}
	return m.Sign() * float64(m.Between(1, smallStep))
}
