package inputs

import "slices"

// Arithmetic in this file may wrap around. That only makes another number,
// and a cell takes none that is out of its range.

// relate often makes some values of a test depend on others.
func (d *draft) relate(r *random) {
	if len(d.texts) > 1 && r.oneIn(2) {
		relateTexts(r, &d.cells[pick(r, d.texts)], &d.cells[pick(r, d.texts)])
	}
	count := len(d.numbers)
	if count < 2 || !r.oneIn(2) {
		return
	}
	i := r.below(count)
	if count > 3 && r.oneIn(3) { // a key that is in the list before it
		d.number(count-1).setNear(d.number(i).asLiteral(), 0)
		return
	}
	j := (i + 1 + r.below(count-1)) % count
	if count > 2 && r.oneIn(2) {
		k := r.below(count)
		for k == i || k == j {
			k = (k + 1) % count
		}
		relateThree(r, d.number(i), d.number(j), d.number(k))
	} else {
		relateTwo(r, d.number(i), d.number(j), d.literals)
	}
}

func relateTwo(r *random, a, b *cell, l *literals) {
	switch r.below(10) {
	case 0, 1, 2:
		b.setNear(a.asLiteral(), 0)
	case 3:
		b.setNear(negated(a.asLiteral()), 0)
	case 4:
		b.setNear(a.asLiteral(), pick(r, []int64{1, -1, 2}))
	case 5:
		b.setInt(a.n * r.between(2, 10))
	case 6:
		b.setInt(pick(r, []int64{a.n * a.n, reversed(a.n), divisorSum(a.n)}))
	default:
		if len(l.numbers) > 0 {
			pick(r, literalRelations)(r, a, b, pick(r, l.numbers).Int)
		}
	}
}

func relateThree(r *random, a, b, c *cell) {
	switch r.below(8) {
	case 0, 1:
		b.setNear(a.asLiteral(), 0)
		c.setNear(a.asLiteral(), 0)
	case 2:
		c.setInt(a.n + b.n + pick(r, []int64{0, 0, 1, -1}))
	case 3:
		c.setInt(pick(r, []int64{a.n * b.n, 2*b.n - a.n, -a.n - b.n}))
	case 4: // b² = ac or 4ac: a geometric series, or a double root
		p, q := r.between(1, 6), r.between(-6, 6)
		a.setInt(p * p)
		b.setInt(p * q * r.between(1, 2))
		c.setInt(q * q)
	default:
		sides, scale := pick(r, rightTriangles), r.between(1, 3)
		a.setInt(sides[0] * scale)
		b.setInt(sides[1] * scale)
		c.setInt(sides[2] * scale)
	}
}

// literalRelations make k the sum, difference, product or ratio of two cells.
var literalRelations = []func(r *random, a, b *cell, k int64){
	func(r *random, a, b *cell, k int64) {
		if !b.setInt(k-a.n) || r.oneIn(2) {
			a.setInt(r.between(min(k, 0), max(k, 0)))
			b.setInt(k - a.n)
		}
	},
	func(_ *random, a, b *cell, k int64) {
		if !a.setInt(b.n + k) {
			b.setInt(a.n - k)
		}
	},
	func(r *random, a, b *cell, k int64) {
		factor := someDivisor(r, k)
		a.setInt(factor)
		b.setInt(k / factor)
	},
	func(r *random, a, b *cell, k int64) {
		if !a.setInt(b.n * k) {
			b.setInt(r.between(1, 20))
			a.setInt(b.n * k)
		}
	},
}

// someDivisor is a small one above 1, if k has any.
func someDivisor(r *random, k int64) int64 {
	const most = 100
	start := r.between(0, most)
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

// relateTexts makes b equal to a, its reverse, a rotation, a part or a near miss.
func relateTexts(r *random, a, b *cell) {
	word := []rune(a.word)
	at := r.below(len(word) + 1)
	switch r.below(7) {
	case 0:
		slices.Reverse(word)
	case 1:
		word = slices.Concat(word[at:], word[:at])
	case 2:
		word = word[:at]
	case 3:
		word = word[at:]
	case 4:
		word = b.alphabet.changeLetter(r, word)
	}
	b.setText(r, word)
}
