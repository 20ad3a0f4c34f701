// Package value is the model of a generated input: a Field says what it may be, and a Value is one.
package value

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Type is the kind of value that a field holds.
type Type string

// The types that users declare.
const (
	Int    Type = "int"
	Float  Type = "float"
	Choice Type = "choice"
	String Type = "string"
	List   Type = "list" // its length, then its items
)

// The types that follow from those.
const (
	Letter Type = "letter" // an item of a string
	Array  Type = "array"  // a field that repeats
	Tuple  Type = "tuple"  // the fields of a whole input
)

// Field says what a value may be. Every range includes both its ends, and must not be empty.
type Field struct {
	Type Type
	// Min and Max bound a value's N, or the number of its items. Low and High bound a float.
	Min, Max  int64
	Low, High float64
	// Words are those of a choice.
	Words []string
	// Alphabet holds what a letter may be, as it was declared. sorted has the same in ascending order.
	Alphabet, sorted []rune
	// items has the one field that all items share, or each field of a tuple.
	items []*Field
}

// IntField is a whole number.
func IntField(low, high int64) *Field { return &Field{Type: Int, Min: low, Max: high} }

// FloatField is a fraction.
func FloatField(low, high float64) *Field { return &Field{Type: Float, Low: low, High: high} }

// ChoiceField is one of some words.
func ChoiceField(words ...string) *Field {
	return &Field{Type: Choice, Max: int64(len(words) - 1), Words: words}
}

// StringField is a word in an alphabet, which must not be empty.
func StringField(shortest, longest int64, alphabet string) *Field {
	letters := []rune(alphabet)
	sorted := slices.Compact(slices.Sorted(slices.Values(letters)))
	letter := &Field{Type: Letter, Min: int64(sorted[0]), Max: int64(sorted[len(sorted)-1]), Alphabet: letters, sorted: sorted}
	return &Field{Type: String, Min: shortest, Max: longest, items: []*Field{letter}}
}

// ListField is a length and so many items.
func ListField(shortest, longest int64, item *Field) *Field {
	return &Field{Type: List, Min: shortest, Max: longest, items: []*Field{item}}
}

// Repeat writes a field several times.
func Repeat(times int, f *Field) *Field {
	if times <= 1 {
		return f
	}
	return &Field{Type: Array, Min: int64(times), Max: int64(times), items: []*Field{f}}
}

// Input is a whole input, of at least one field.
func Input(fields ...*Field) *Field {
	return &Field{Type: Tuple, Min: int64(len(fields)), Max: int64(len(fields)), items: fields}
}

// Item describes the item at an index.
func (f *Field) Item(i int) *Field { return f.items[i%len(f.items)] }

// IsScalar reports whether the field has no items.
func (f *Field) IsScalar() bool { return f.items == nil }

// IsNumber reports whether the field is an int or a float.
func (f *Field) IsNumber() bool { return f.Type == Int || f.Type == Float }

// All lists the field and all those within it.
func (f *Field) All() []*Field {
	all := []*Field{f}
	for _, item := range f.items {
		all = append(all, item.All()...)
	}
	return all
}

// Bits is the width of the largest magnitude from Min to Max.
func (f *Field) Bits() int { return bits.Len64(uint64(max(f.Min, ^f.Min) | max(f.Max, ^f.Max))) }

// widestFloat is the length of the longest word that formatFloat writes.
const widestFloat = len("-0.0000012345678901234567")

// Widest bounds the bytes that a value can take, with a space after each
// word. It is a float because nested lists can overflow any integer.
func (f *Field) Widest() (width float64) {
	digits := func(n int64) float64 { return float64(len(strconv.FormatInt(n, 10))) }
	switch f.Type {
	case Int:
		width = max(digits(f.Min), digits(f.Max))
	case Float:
		width = float64(widestFloat)
	case Choice:
		for _, word := range f.Words {
			width = max(width, float64(len(word)))
		}
	case String:
		width = float64(f.Max) * float64(utf8.RuneLen(rune(f.Item(0).Max)))
	case List:
		width = digits(f.Max)
		if f.Max > 0 {
			width += float64(f.Max) * f.Item(0).Widest()
		}
	case Array:
		return float64(f.Max) * f.Item(0).Widest()
	case Tuple:
		for _, item := range f.items {
			width += item.Widest()
		}
		return width
	}
	return width + 1
}

// OfInt returns the scalar that is nearest to n. A letter that is not in the alphabet becomes the next one that is.
func (f *Field) OfInt(n int64) Value {
	if f.Type == Float {
		return f.OfFloat(float64(n))
	}
	n = min(max(n, f.Min), f.Max)
	if f.Type == Letter {
		i, _ := slices.BinarySearch(f.sorted, rune(n))
		n = int64(f.sorted[i])
	}
	return Value{Field: f, N: n}
}

// OfFloat returns the scalar that is nearest to x.
func (f *Field) OfFloat(x float64) Value {
	if f.Type != Float {
		return f.OfInt(Truncate(math.Round(x)))
	}
	if math.IsNaN(x) {
		x = 0
	}
	return Value{Field: f, X: min(max(x, f.Low), f.High)}
}

// Spell returns the letters of a word that are in a string's alphabet, and whether that is all of them.
func (f *Field) Spell(word string) (letters []Value, whole bool) {
	for _, r := range word {
		if _, ok := slices.BinarySearch(f.Item(0).sorted, r); ok {
			letters = append(letters, Value{Field: f.Item(0), N: int64(r)})
		}
	}
	return letters, len(letters) == utf8.RuneCountInString(word)
}

// Truncate is int64(x), with the same result on every platform where x does not fit.
func Truncate(x float64) int64 {
	switch {
	case x >= 0x1p63:
		return math.MaxInt64
	case x > -0x1p63:
		return int64(x)
	}
	return math.MinInt64
}
