package inputs

import (
	"math"
	"strconv"

	"covpipe/internal/suite/inputs/csource"
)

// A draft is a test of the mixed scheme, while its values can still change.
type draft struct {
	fields   []*domain
	literals *literals

	cells []cell
	// numbers holds the indexes of the int and float cells, and texts those of the strings.
	numbers, texts []int
}

// A cell is one word of a draft.
type cell struct {
	*domain
	n    int64   // an int, or a list's length
	x    float64 // a float
	word string  // a choice or a string
}

// A domain is a field with the program's literals that it can hold.
type domain struct {
	*Field
	item *domain
	// literals are those within an int's range, or within the range of a length.
	literals []int64
	alphabet *alphabet
	// keywords are a choice's words, or the literals that a string can hold.
	keywords []string
}

func newDraft(s Spec) *draft {
	d := &draft{literals: newLiterals(s.Constants.Hints)}
	for i := range s.Fields {
		d.fields = append(d.fields, d.newDomain(&s.Fields[i]))
	}
	return d
}

func (d *draft) newDomain(f *Field) *domain {
	p := &domain{Field: f, keywords: f.Of, literals: d.literals.within(f.Min, f.Max)}
	switch f.Type {
	case List:
		p.item = d.newDomain(f.Item)
	case String:
		p.alphabet = newAlphabet(f.Letters(), d.literals.strings)
		p.keywords = p.alphabet.keywords(d.literals.strings, f.Max)
	}
	return p
}

func (d *draft) words() []string {
	words := make([]string, len(d.cells))
	for i := range d.cells {
		switch c := &d.cells[i]; c.Type {
		case Int, List:
			words[i] = formatInt(c.n)
		case Float:
			words[i] = FormatFloat(c.x)
		default:
			words[i] = c.word
		}
	}
	return words
}

func (d *draft) number(i int) *cell { return &d.cells[d.numbers[i]] }

// setInt changes a numeric cell if n is within its range, and reports whether it is.
func (c *cell) setInt(n int64) bool {
	if c.Type == Float {
		return c.setReal(float64(n))
	}
	fits := c.Type == Int && c.Min <= n && n <= c.Max
	if fits {
		c.n = n
	}
	return fits
}

// setReal is like setInt. An int takes the whole part.
func (c *cell) setReal(x float64) bool {
	if c.Type != Float {
		return !math.IsNaN(x) && c.setInt(csource.Truncate(x))
	}
	fits := c.Low <= x && x <= c.High
	if fits {
		c.x, c.n = x, csource.Truncate(x)
	}
	return fits
}

// setNear puts in a literal, moved by steps of 1; a float's steps are hundredths.
func (c *cell) setNear(literal csource.Number, steps int64) bool {
	if c.Type == Float {
		return c.setReal(literal.Real + float64(float64(steps)/100))
	}
	return c.setInt(literal.Int + steps)
}

func (c *cell) asLiteral() csource.Number { return csource.Number{Int: c.n, Real: c.value()} }

// value is the cell as a csource.Condition sees it.
func (c *cell) value() float64 {
	switch c.Type {
	case Int, List:
		return float64(c.n)
	case Float:
		return c.x
	case Choice:
		if x, err := strconv.ParseFloat(c.word, 64); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
			return x
		}
	}
	return csource.Code(c.word)
}
