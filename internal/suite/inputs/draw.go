package inputs

import (
	"cmp"
	"math"
	"slices"
)

// A distribution draws a number of one kind, and reports whether it fits the cell.
// The fields of one test often share a distribution, because many conditions need numbers
// of a similar size: three sides make a triangle only then.
type distribution func(r *random, c *cell, l *literals) bool

// distributions lists twice those that are drawn twice as often.
var distributions = []distribution{
	tiny, tiny, small, small, anyMagnitude, anywhere, atEdge, nearLiteral, nearLiteral, betweenLiterals, special,
}

func tiny(r *random, c *cell, _ *literals) bool {
	if r.oneIn(5) {
		return c.setInt(r.between(-5, 0))
	}
	return c.setInt(r.between(0, 6))
}

func small(r *random, c *cell, _ *literals) bool {
	n := r.between(1, pick(r, []int64{12, 32, 100}))
	if r.oneIn(8) {
		n = -n
	}
	if c.Type == Float && r.oneIn(2) {
		return c.setReal(float64(n) / pick(r, []float64{2, 4, 10, 100}))
	}
	return c.setInt(n)
}

func anyMagnitude(r *random, c *cell, _ *literals) bool {
	if c.Type == Float {
		exponent := r.between(-20, 40)
		if r.oneIn(8) {
			exponent = r.between(-1022, 1023)
		}
		return c.setReal(math.Ldexp(r.real(-1, 1), int(exponent)))
	}
	n := r.ofAnyWidth(c.Min, c.Max)
	return c.setInt(n) || c.setInt(c.Min+max(n, -n))
}

func anywhere(r *random, c *cell, _ *literals) bool {
	if c.Type == Float {
		return c.setReal(r.real(c.Low, c.High))
	}
	return c.setInt(r.between(c.Min, c.Max))
}

func atEdge(r *random, c *cell, _ *literals) bool {
	if r.oneIn(2) {
		return c.setEdge(r.below(mainEdges))
	}
	n := int64(1)<<r.below(max(widthOf(c.Min, c.Max), 32)) + r.between(-1, 1)
	return c.setInt(n * pick(r, []int64{1, 1, -1}))
}

// mainEdges counts the values of setEdge.
const mainEdges = 7

func (c *cell) setEdge(edge int) bool {
	if c.Type == Float {
		return c.setReal([mainEdges]float64{0, 1, -1, c.High, c.Low, 0.5, -0.5}[edge])
	}
	return c.setInt([mainEdges]int64{0, 1, -1, c.Max, c.Min, c.Max - 1, c.Min + 1}[edge])
}

func nearLiteral(r *random, c *cell, l *literals) bool {
	if len(l.numbers) == 0 {
		return false
	}
	literal := pick(r, l.numbers)
	switch r.below(8) {
	case 0:
		return c.setNear(negated(literal), r.between(-1, 1))
	case 1:
		return c.setInt(literal.Int * r.between(2, 30))
	case 2: // Divided by one literal, it leaves another as the remainder.
		return c.setInt(literal.Int*r.between(1, 30) + pick(r, l.numbers).Int)
	case 3, 4:
		return c.setNear(literal, r.between(-2, 2))
	}
	return c.setNear(literal, 0)
}

func betweenLiterals(r *random, c *cell, l *literals) bool {
	if c.Type == Float && len(l.numbers) > 0 {
		a, b := pick(r, l.numbers).Real, pick(r, l.numbers).Real
		return c.setReal(r.real(min(a, b), max(a, b)))
	}
	if len(c.literals) < 2 {
		return false
	}
	i := r.below(len(c.literals) - 1)
	return c.setInt(r.between(c.literals[i], c.literals[i+1]))
}

func special(r *random, c *cell, _ *literals) bool {
	switch n := r.between(1, 1<<r.between(2, 15)); r.below(4) {
	case 0:
		return c.setInt(n * n)
	case 1:
		return c.setInt(mirrored(n))
	}
	return c.setInt(pick(r, specialNumbers))
}

// mirrored makes a palindrome: 12321 of 123.
func mirrored(n int64) int64 {
	for rest := n / 10; rest > 0; rest /= 10 {
		n = n*10 + rest%10
	}
	return n
}

// draw fills the draft with a new test.
func (d *draft) draw(r *random) {
	d.cells, d.numbers, d.texts = d.cells[:0], d.numbers[:0], d.texts[:0]
	var shared distribution
	if !r.oneIn(3) {
		shared = pick(r, distributions)
	}
	for _, p := range d.fields {
		d.drawField(r, p, shared)
	}
	d.relate(r)
}

func (d *draft) drawField(r *random, p *domain, shared distribution) {
	start := len(d.cells)
	for range p.times() {
		at := len(d.cells)
		d.cells = append(d.cells, cell{domain: p})
		switch p.Type {
		case Int, Float:
			d.numbers = append(d.numbers, at)
		case String:
			d.texts = append(d.texts, at)
		case List:
			d.cells[at].n = p.drawLength(r)
			for range d.cells[at].n {
				d.drawField(r, p.item, shared)
			}
			if p.item.Type != List {
				arrange(r, d.cells[at+1:])
			}
			continue
		}
		d.drawValue(r, &d.cells[at], shared)
	}
	if p.Type != List && p.Repeat > 3 {
		arrange(r, d.cells[start:])
	}
}

// drawValue tries other distributions if the first, which may be nil, does not fit.
func (d *draft) drawValue(r *random, c *cell, first distribution) {
	switch c.Type {
	case Choice:
		c.word = pick(r, c.Of)
	case String:
		c.drawText(r)
	case Int, Float:
		fits := first != nil && first(r, c, d.literals)
		for !fits { // This ends, because anywhere always fits.
			fits = pick(r, distributions)(r, c, d.literals)
		}
	}
}

// drawLength prefers short lists and strings, whose items are likelier to form a pattern.
func (p *domain) drawLength(r *random) int64 {
	var length int64
	switch r.below(8) {
	case 0:
		length = pick(r, []int64{p.Min, p.Min + 1, p.Max - 1, p.Max})
	case 1:
		length = r.between(p.Min, p.Max)
	case 2:
		length = p.Min + r.ofAnyWidth(0, p.Max-p.Min)
	case 3, 4:
		if len(p.literals) > 0 {
			length = pick(r, p.literals) + pick(r, []int64{0, 0, 1, -1})
			break
		}
		fallthrough
	default:
		length = r.between(p.Min, min(p.Min+7, p.Max))
	}
	return min(max(length, p.Min), p.Max)
}

// arrange often gives the cells of one field a pattern.
func arrange(r *random, cells []cell) {
	if len(cells) < 2 {
		return
	}
	switch r.below(12) {
	case 0:
		sortCells(cells)
	case 1:
		sortCells(cells)
		slices.Reverse(cells)
	case 2: // sorted but for one swap
		sortCells(cells)
		i, j := r.below(len(cells)), r.below(len(cells))
		cells[i], cells[j] = cells[j], cells[i]
	case 3:
		period := 1 + r.below(3)/2
		for i := period; i < len(cells); i++ {
			cells[i] = cells[i-period]
		}
	case 4:
		mirror(cells)
	case 5:
		makeSeries(r, cells)
	case 6:
		sumToLiteral(r, cells)
	}
}

// sumToLiteral makes the cells add up to a literal.
func sumToLiteral(r *random, cells []cell) {
	if len(cells[0].literals) == 0 {
		return
	}
	rest := pick(r, cells[0].literals)
	for _, c := range cells[1:] {
		rest -= c.n
	}
	cells[0].setInt(rest)
}

func sortCells(cells []cell) {
	slices.SortFunc(cells, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.n, b.n), cmp.Compare(a.word, b.word))
	})
}

func mirror[T any](items []T) {
	for i := range len(items) / 2 {
		items[len(items)-1-i] = items[i]
	}
}

// makeSeries makes an arithmetic or geometric series, as far as the range allows.
func makeSeries(r *random, cells []cell) {
	factor, step := int64(1), pick(r, []int64{1, 1, -1, 2, 5})
	if r.oneIn(4) {
		factor, step = pick(r, []int64{2, 3, -1}), 0
	}
	if r.oneIn(2) {
		cells[0].setInt(r.between(0, 1))
	}
	for i := 1; i < len(cells); i++ {
		cells[i].setInt(cells[i-1].n*factor + step)
	}
}
