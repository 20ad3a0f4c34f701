package inputs

import (
	"cmp"
	"math"
	"strconv"
)

// A sampler chooses the values of a test, one by one.
type sampler interface {
	// integer draws an int, or the length of a list.
	integer(r *random, f *Field) int64
	float(r *random, f *Field) float64
	text(r *random, f *Field) string
}

// fieldByField makes tests whose values do not depend on each other.
func fieldByField(fields []Field, d sampler) generator {
	return func(_ int, r *random) []string {
		words := make([]string, 0, len(fields))
		for i := range fields {
			words = appendField(words, r, &fields[i], d)
		}
		return words
	}
}

func appendField(words []string, r *random, f *Field, d sampler) []string {
	for range f.times() {
		words = appendOnce(words, r, f, d)
	}
	return words
}

func appendOnce(words []string, r *random, f *Field, d sampler) []string {
	switch f.Type {
	case Int:
		return append(words, formatInt(d.integer(r, f)))
	case Float:
		return append(words, FormatFloat(d.float(r, f)))
	case Choice:
		return append(words, pick(r, f.Of))
	case String:
		return append(words, d.text(r, f))
	}
	length := d.integer(r, f)
	words = append(words, formatInt(length))
	for range length {
		words = appendField(words, r, f.Item, d)
	}
	return words
}

func formatInt(n int64) string { return strconv.FormatInt(n, 10) }

// widestFloat is the length of the longest word that FormatFloat writes.
const widestFloat = float64(len("-0.0000012345678901234567"))

// FormatFloat writes the fewest digits that read back as x, with an exponent
// only where a person would use one.
func FormatFloat(x float64) string {
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Letters returns the alphabet of a string.
func (f *Field) Letters() []rune { return []rune(cmp.Or(f.Alphabet, DefaultAlphabet)) }

// randomWord draws a string of the given length.
func randomWord(r *random, letters []rune, length int64) []rune {
	word := make([]rune, length)
	for i := range word {
		word[i] = pick(r, letters)
	}
	return word
}
