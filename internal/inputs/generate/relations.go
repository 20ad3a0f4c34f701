package generate

import (
	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// Arithmetic in this file may wrap around. That only makes another number,
// and a value takes none that is out of its range.

func isNumber(f *value.Field) bool { return f.IsNumber() }

func isString(f *value.Field) bool { return f.Type == value.String }

// relateStrings makes one string of an input equal to another, or nearly so.
func (m *Mixer) relateStrings(input *value.Value) {
	if words := input.Find(isString); len(words) > 1 {
		a, b := random.Pick(m.Source, words), random.Pick(m.Source, words)
		letters, _ := b.Spell(a.Word())
		*b = m.Fit(b.Field, letters)
		if m.OneIn(2) {
			*b = m.varyItems(*b)
		}
	}
}

// relateNumbers makes one or two numbers of an input depend on another.
func (m *Mixer) relateNumbers(input *value.Value) {
	numbers := input.Find(isNumber)
	count := len(numbers)
	if count > 3 && m.OneIn(3) { // a key that is in the list before it
		setNear(numbers[count-1], asLiteral(random.Pick(m.Source, numbers)), 0)
		return
	}
	random.Shuffle(m.Source, numbers)
	switch {
	case count > 2 && m.OneIn(2):
		relateThree(m.Source, numbers[0], numbers[1], numbers[2])
	case count > 1:
		relateTwo(m.Source, numbers[0], numbers[1], m.numbers)
	}
}

func relateTwo(r *random.Source, a, b *value.Value, literals []literal.Number) {
	switch r.Below(10) {
	case 0, 1, 2:
		setNear(b, asLiteral(a), 0)
	case 3:
		setNear(b, asLiteral(a).Negated(), 0)
	case 4:
		setNear(b, asLiteral(a), random.Pick(r, []int64{1, -1, 2}))
	case 5:
		b.SetInt(a.Whole() * r.Between(2, 10))
	case 6:
		b.SetInt(random.Pick(r, []int64{a.Whole() * a.Whole(), reversed(a.Whole()), divisorSum(a.Whole())}))
	default:
		if len(literals) > 0 {
			random.Pick(r, literalRelations)(r, a, b, random.Pick(r, literals).Int)
		}
	}
}

func relateThree(r *random.Source, a, b, c *value.Value) {
	switch r.Below(8) {
	case 0, 1:
		setNear(b, asLiteral(a), 0)
		setNear(c, asLiteral(a), 0)
	case 2:
		c.SetInt(a.Whole() + b.Whole() + random.Pick(r, []int64{0, 0, 1, -1}))
	case 3:
		c.SetInt(random.Pick(r, []int64{a.Whole() * b.Whole(), 2*b.Whole() - a.Whole(), -a.Whole() - b.Whole()}))
	case 4: // b² = ac or 4ac: a geometric series, or a double root
		p, q := r.Between(1, 6), r.Between(-6, 6)
		a.SetInt(p * p)
		b.SetInt(p * q * r.Between(1, 2))
		c.SetInt(q * q)
	default:
		sides, scale := random.Pick(r, rightTriangles), r.Between(1, 3)
		a.SetInt(sides[0] * scale)
		b.SetInt(sides[1] * scale)
		c.SetInt(sides[2] * scale)
	}
}

// literalRelations make k the sum, difference, product or ratio of two numbers.
var literalRelations = []func(r *random.Source, a, b *value.Value, k int64){
	func(r *random.Source, a, b *value.Value, k int64) {
		if !b.SetInt(k-a.Whole()) || r.OneIn(2) {
			a.SetInt(r.Between(min(k, 0), max(k, 0)))
			b.SetInt(k - a.Whole())
		}
	},
	func(_ *random.Source, a, b *value.Value, k int64) {
		if !a.SetInt(b.Whole() + k) {
			b.SetInt(a.Whole() - k)
		}
	},
	func(r *random.Source, a, b *value.Value, k int64) {
		factor := someDivisor(r, k)
		a.SetInt(factor)
		b.SetInt(k / factor)
	},
	func(r *random.Source, a, b *value.Value, k int64) {
		if !a.SetInt(b.Whole() * k) {
			b.SetInt(r.Between(1, 20))
			a.SetInt(b.Whole() * k)
		}
	},
}

// someDivisor is a small one above 1, if k has any.
func someDivisor(r *random.Source, k int64) int64 {
	const most = 100
	start := r.Between(0, most)
	for i := range int64(most) {
		if divisor := 2 + (start+i)%most; k%divisor == 0 && divisor != k {
			return divisor
		}
	}
	return 1
}

func reversed(n int64) (digits int64) {
	for ; n != 0; n /= 10 {
		digits = digits*10 + n%10
	}
	return digits
}

// divisorSum adds up the proper divisors of a small n, which gives 220 its partner 284.
func divisorSum(n int64) int64 {
	sum := int64(1)
	for divisor := int64(2); n <= 10_000 && divisor*divisor <= n; divisor++ {
		if n%divisor == 0 {
			sum += divisor + n/divisor
		}
	}
	return sum
}
