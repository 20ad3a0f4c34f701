package generate

import (
	"math"

	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// A distribution draws a number of one kind into v, and reports whether it fits.
type distribution func(m *Mixer, v *value.Value) bool

// distributions lists twice those that are drawn twice as often.
var distributions = []distribution{
	tiny, tiny, small, small, anyMagnitude, anywhere, atEdge, nearLiteral, nearLiteral, betweenLiterals, special,
}

// drawNumber tries other distributions if the first, which may be nil, does not fit.
func (m *Mixer) drawNumber(f *value.Field, first distribution) value.Value {
	v := value.Value{Field: f}
	for fits := first != nil && first(m, &v); !fits; { // This ends, because anywhere always fits.
		fits = random.Pick(m.Source, distributions)(m, &v)
	}
	return v
}

func tiny(m *Mixer, v *value.Value) bool {
	if m.OneIn(5) {
		return v.SetInt(m.Between(-5, 0))
	}
	return v.SetInt(m.Between(0, 6))
}

func small(m *Mixer, v *value.Value) bool {
	n := m.Between(1, random.Pick(m.Source, []int64{12, 32, 100}))
	if m.OneIn(8) {
		n = -n
	}
	if v.Type == value.Float && m.OneIn(2) {
		return v.SetFloat(float64(n) / random.Pick(m.Source, []float64{2, 4, 10, 100}))
	}
	return v.SetInt(n)
}

// anyMagnitude makes each count of bits as likely as any other.
func anyMagnitude(m *Mixer, v *value.Value) bool {
	if v.Type == value.Float {
		exponent := m.Between(-20, 40)
		if m.OneIn(8) {
			exponent = m.Between(-1022, 1023)
		}
		return v.SetFloat(math.Ldexp(m.Real(-1, 1), int(exponent)))
	}
	n := m.OfWidth(m.Below(v.Bits() + 1))
	return v.Min < 0 && m.OneIn(2) && v.SetInt(-n) || v.SetInt(n) || v.SetInt(v.Min+n)
}

func anywhere(m *Mixer, v *value.Value) bool {
	if v.Type == value.Float {
		return v.SetFloat(m.Real(v.Low, v.High))
	}
	return v.SetInt(m.Between(v.Min, v.Max))
}

func atEdge(m *Mixer, v *value.Value) bool {
	if m.OneIn(2) {
		return setEdge(v, m.Below(mainEdges))
	}
	n := int64(1)<<m.Below(max(v.Bits(), 32)) + m.Between(-1, 1)
	return v.SetInt(n * random.Pick(m.Source, []int64{1, 1, -1}))
}

// mainEdges counts the values of setEdge.
const mainEdges = 7

func setEdge(v *value.Value, edge int) bool {
	if v.Type == value.Float {
		return v.SetFloat([mainEdges]float64{0, 1, -1, v.High, v.Low, 0.5, -0.5}[edge])
	}
	return v.SetInt([mainEdges]int64{0, 1, -1, v.Max, v.Min, v.Max - 1, v.Min + 1}[edge])
}

func nearLiteral(m *Mixer, v *value.Value) bool {
	n := m.literal()
	switch m.Below(8) {
	case 0:
		return setNear(v, n.Negated(), m.Between(-1, 1))
	case 1:
		return v.SetInt(n.Int * m.Between(2, 30))
	case 2: // Divided by one literal, it leaves another as the remainder.
		return v.SetInt(n.Int*m.Between(1, 30) + m.literal().Int)
	case 3, 4:
		return setNear(v, n, m.Between(-2, 2))
	}
	return setNear(v, n, 0)
}

// setNear puts in a literal, moved by steps of 1; a float's steps are hundredths.
func setNear(v *value.Value, n literal.Number, steps int64) bool {
	if v.Type == value.Float {
		return v.SetFloat(n.Real + float64(float64(steps)/100))
	}
	return v.SetInt(n.Int + steps)
}

func asLiteral(v *value.Value) literal.Number {
	return literal.Number{Int: v.Whole(), Real: v.Number()}
}

func betweenLiterals(m *Mixer, v *value.Value) bool {
	if v.Type == value.Float {
		a, b := m.literal().Real, m.literal().Real
		return v.SetFloat(m.Real(min(a, b), max(a, b)))
	}
	within := m.hints[v.Field].numbers
	if len(within) < 2 {
		return false
	}
	i := m.Below(len(within) - 1)
	return v.SetInt(m.Between(within[i], within[i+1]))
}

func special(m *Mixer, v *value.Value) bool {
	switch n := m.Between(1, 1<<m.Between(2, 15)); m.Below(4) {
	case 0:
		return v.SetInt(n * n)
	case 1:
		return v.SetInt(mirrored(n))
	}
	return v.SetInt(random.Pick(m.Source, specialNumbers))
}

// mirrored makes a palindrome: 12321 of 123.
func mirrored(n int64) int64 {
	for rest := n / 10; rest > 0; rest /= 10 {
		n = n*10 + rest%10
	}
	return n
}
