package grow

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/suite/inputs"
	"covpipe/internal/suite/inputs/csource"
)

// kind is the sort of a value.
type kind int

const (
	integer kind = iota
	float
	choice // n is the index of the word
	letter // n is the character
	text   // the items are letters
	list   // the items are written after their number
	array  // the items of a field that repeats
	tuple  // the fields of an input
)

// A shape says what a value may be. Every change to an input goes through its shape, so it stays within the declared fields.
type shape struct {
	kind kind
	// min and max bound n, or the number of items.
	min, max int64
	// low and high bound x.
	low, high float64
	words     []string
	// letters are in ascending order.
	letters []rune
	// items has the one shape that all items share, or one for each field of a tuple.
	items []*shape
}

func tupleOf(fields []inputs.Field) *shape {
	return &shape{kind: tuple, min: int64(len(fields)), max: int64(len(fields)), items: lists.Map(fields, shapeOf)}
}

func shapeOf(f inputs.Field) *shape {
	if times := int64(f.Repeat); times > 1 {
		f.Repeat = 1
		return &shape{kind: array, min: times, max: times, items: []*shape{shapeOf(f)}}
	}
	switch f.Type {
	case inputs.Float:
		return &shape{kind: float, low: f.Low, high: f.High}
	case inputs.Choice:
		return &shape{kind: choice, max: int64(len(f.Of) - 1), words: f.Of}
	case inputs.String:
		letters := slices.Compact(slices.Sorted(slices.Values(f.Letters())))
		item := &shape{kind: letter, min: int64(letters[0]), max: int64(letters[len(letters)-1]), letters: letters}
		return &shape{kind: text, min: f.Min, max: f.Max, items: []*shape{item}}
	case inputs.List:
		return &shape{kind: list, min: f.Min, max: f.Max, items: []*shape{shapeOf(*f.Item)}}
	}
	return &shape{kind: integer, min: f.Min, max: f.Max}
}

func (s *shape) item(i int) *shape { return s.items[i%len(s.items)] }

func (s *shape) isScalar() bool { return s.items == nil }

// A value is an input or a part of one. It is never changed in place, so inputs can share their parts.
type value struct {
	shape *shape
	n     int64
	x     float64
	items []value
}

// parse reads the value at the start of words, which package inputs generated for the same fields.
func (s *shape) parse(words []string) (v value, rest []string) {
	v = value{shape: s}
	switch s.kind {
	case integer:
		v.n, _ = strconv.ParseInt(words[0], 10, 64)
	case float:
		v.x, _ = strconv.ParseFloat(words[0], 64)
	case choice:
		v.n = int64(slices.Index(s.words, words[0]))
	case text:
		v.items = s.spell(words[0])
	default:
		count := s.min
		if s.kind == list {
			count, _ = strconv.ParseInt(words[0], 10, 64)
			words = words[1:]
		}
		v.items = make([]value, count)
		for i := range v.items {
			v.items[i], words = s.item(i).parse(words)
		}
		return v, words
	}
	return v, words[1:]
}

// spell returns the letters of a word, without those that are not in the text's alphabet.
func (s *shape) spell(word string) (letters []value) {
	for _, r := range word {
		if _, ok := slices.BinarySearch(s.item(0).letters, r); ok {
			letters = append(letters, value{shape: s.item(0), n: int64(r)})
		}
	}
	return letters
}

func (v value) appendWords(words []string) []string {
	switch v.shape.kind {
	case integer:
		return append(words, strconv.FormatInt(v.n, 10))
	case float:
		return append(words, inputs.FormatFloat(v.x))
	case choice, text:
		return append(words, v.word())
	case list:
		words = append(words, strconv.Itoa(len(v.items)))
	}
	for _, item := range v.items {
		words = item.appendWords(words)
	}
	return words
}

// word returns a choice or a text as it is written.
func (v value) word() string {
	if v.shape.kind == choice {
		return v.shape.words[v.n]
	}
	var word strings.Builder
	for _, item := range v.items {
		word.WriteRune(rune(item.n))
	}
	return word.String()
}

// number is what the search varies: a scalar's value, or else the number of items.
func (v value) number() float64 {
	switch {
	case v.shape.kind == float:
		return v.x
	case v.shape.isScalar():
		return float64(v.n)
	}
	return float64(len(v.items))
}

// minus is exact for large neighbouring integers, as the difference of their numbers is not.
func (v value) minus(other value) float64 {
	if v.shape.kind == integer && (v.n < 0) == (other.n < 0) {
		return float64(v.n - other.n)
	}
	return v.number() - other.number()
}

// ofInt returns the scalar that is nearest to n. A letter that is not in the alphabet becomes the next one that is.
func (s *shape) ofInt(n int64) value {
	if s.kind == float {
		return s.ofFloat(float64(n))
	}
	n = min(max(n, s.min), s.max)
	if s.kind == letter {
		i, _ := slices.BinarySearch(s.letters, rune(n))
		n = int64(s.letters[i])
	}
	return value{shape: s, n: n}
}

// ofFloat returns the scalar that is nearest to x.
func (s *shape) ofFloat(x float64) value {
	if s.kind != float {
		return s.ofInt(csource.Truncate(math.Round(x)))
	}
	if math.IsNaN(x) {
		x = 0
	}
	return value{shape: s, x: min(max(x, s.low), s.high)}
}

// plus returns the scalar that is nearest to v + step.
func (v value) plus(step float64) value {
	if v.shape.kind == float || math.Abs(step) >= 0x1p62 {
		return v.shape.ofFloat(v.number() + step)
	}
	whole := csource.Truncate(math.Round(step))
	if v.shape.kind == letter && whole < 0 { // Going down, take the letter below a hole in the alphabet.
		i, found := slices.BinarySearch(v.shape.letters, rune(max(v.n+whole, 0)))
		if !found {
			i = max(i-1, 0)
		}
		return v.shape.ofInt(int64(v.shape.letters[i]))
	}
	if sum := v.n + whole; cmp.Compare(sum, v.n) == cmp.Compare(whole, 0) {
		return v.shape.ofInt(sum)
	}
	return v.shape.ofFloat(math.Copysign(math.Inf(1), step)) // The sum overflowed.
}

// A path leads from an input to one of its parts, by the index of an item at each level.
type path []int

// at returns the part at a path, or false if this input has none there.
func (v value) at(p path) (value, bool) {
	for _, i := range p {
		if i >= len(v.items) {
			return value{}, false
		}
		v = v.items[i]
	}
	return v, true
}

// with returns a copy of v that has another part at a path.
func (v value) with(p path, part value) value {
	if len(p) == 0 {
		return part
	}
	v.items = slices.Clone(v.items)
	v.items[p[0]] = v.items[p[0]].with(p[1:], part)
	return v
}

// mapScalars returns a copy of v in which every scalar is changed.
func (v value) mapScalars(change func(value) value) value {
	if v.shape.isScalar() {
		return change(v)
	}
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = item.mapScalars(change)
	}
	return v
}

// A part is a value within an input.
type part struct {
	value
	path path
}

// parts lists the parts of an input that can change: the scalars, and the texts, lists and arrays.
func (v value) parts() (parts []part) {
	var visit func(v value, p path)
	visit = func(v value, p path) {
		if v.shape.kind != tuple {
			parts = append(parts, part{v, p})
		}
		for i, item := range v.items {
			visit(item, append(slices.Clip(p), i))
		}
	}
	visit(v, nil)
	return parts
}

// variables lists the parts whose number can vary.
func (v value) variables() []part {
	return slices.DeleteFunc(v.parts(), func(p part) bool { return p.shape.min == p.shape.max && p.shape.low == p.shape.high })
}
