package value

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is an input or a part of one. Inputs share their parts, so only a new one or a Clone may be changed in place.
type Value struct {
	*Field
	// N is an int, the character of a letter, or the index of a choice's word. X is a float.
	N     int64
	X     float64
	Items []Value
}

// Written returns the words that the program is given.
func (v Value) Written() []string { return v.appendWords(make([]string, 0, len(v.Items))) }

func (v Value) appendWords(words []string) []string {
	switch v.Type {
	case Int:
		return append(words, strconv.FormatInt(v.N, 10))
	case Float:
		return append(words, formatFloat(v.X))
	case Choice, String:
		return append(words, v.Word())
	case List:
		words = append(words, strconv.Itoa(len(v.Items)))
	}
	for _, item := range v.Items {
		words = item.appendWords(words)
	}
	return words
}

// formatFloat writes the fewest digits that read back as x, with an exponent only where a person would use one.
func formatFloat(x float64) string {
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Word returns a choice or a string as it is written.
func (v Value) Word() string {
	if v.Type == Choice {
		return v.Words[v.N]
	}
	var word strings.Builder
	for _, item := range v.Items {
		word.WriteRune(rune(item.N))
	}
	return word.String()
}

// Number is a scalar's value, or else the number of items.
func (v Value) Number() float64 {
	switch {
	case v.Type == Float:
		return v.X
	case v.IsScalar():
		return float64(v.N)
	}
	return float64(len(v.Items))
}

// Whole is the whole part of a scalar.
func (v Value) Whole() int64 {
	if v.Type == Float {
		return Truncate(v.X)
	}
	return v.N
}

// Minus is exact for large neighbouring integers, as the difference of their numbers is not.
func (v Value) Minus(other Value) float64 {
	if v.Type == Int && (v.N < 0) == (other.N < 0) {
		return float64(v.N - other.N)
	}
	return v.Number() - other.Number()
}

// Plus returns the scalar that is nearest to v + step.
func (v Value) Plus(step float64) Value {
	if v.Type == Float || math.Abs(step) >= 0x1p62 {
		return v.OfFloat(v.Number() + step)
	}
	whole := Truncate(math.Round(step))
	if v.Type == Letter && whole < 0 { // Going down, take the letter below a hole in the alphabet.
		i, found := slices.BinarySearch(v.sorted, rune(max(v.N+whole, 0)))
		if !found {
			i = max(i-1, 0)
		}
		return v.OfInt(int64(v.sorted[i]))
	}
	if sum := v.N + whole; cmp.Compare(sum, v.N) == cmp.Compare(whole, 0) {
		return v.OfInt(sum)
	}
	return v.OfFloat(math.Copysign(math.Inf(1), step)) // The sum overflowed.
}

// SetInt changes a scalar if its field allows n, and reports whether it does.
func (v *Value) SetInt(n int64) bool {
	if v.Type == Float {
		return v.SetFloat(float64(n))
	}
	fits := v.IsScalar() && v.OfInt(n).N == n
	if fits {
		v.N = n
	}
	return fits
}

// SetFloat is like SetInt. Any other scalar than a float takes the whole part.
func (v *Value) SetFloat(x float64) bool {
	if v.Type != Float {
		return !math.IsNaN(x) && v.SetInt(Truncate(x))
	}
	fits := v.Low <= x && x <= v.High
	if fits {
		v.X = x
	}
	return fits
}

// Clone returns a copy that shares no part with v.
func (v Value) Clone() Value {
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		v.Items[i] = v.Items[i].Clone()
	}
	return v
}

// Find lists, for changing in place, the parts of v whose fields are accepted. It does not look inside those.
func (v *Value) Find(accept func(*Field) bool) []*Value { return v.appendFound(nil, accept) }

func (v *Value) appendFound(found []*Value, accept func(*Field) bool) []*Value {
	if accept(v.Field) {
		return append(found, v)
	}
	for i := range v.Items {
		found = v.Items[i].appendFound(found, accept)
	}
	return found
}
