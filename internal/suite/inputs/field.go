package inputs

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// Type is the kind of value that a field holds.
type Type string

// The types of a field.
const (
	Int    Type = "int"
	Float  Type = "float"
	Choice Type = "choice"
	String Type = "string"
	List   Type = "list" // its length, then its items
)

// DefaultAlphabet is the alphabet of a string that names none.
const DefaultAlphabet = "abcdefghijklmnopqrstuvwxyz"

// Field describes one value of a test. Every range includes both its ends.
type Field struct {
	Type Type
	// Min and Max are an int's range, or the length of a string or list.
	Min, Max int64
	// Low and High are a float's range.
	Low, High float64
	// Of holds the words of a choice.
	Of []string
	// Alphabet holds the characters of a string.
	Alphabet string
	// Item describes the items of a list.
	Item *Field
	// Repeat is how many times the field is written; zero means once.
	Repeat int
}

func (f *Field) times() int { return max(f.Repeat, 1) }

// check looks at the field itself, and not at a list's item.
func (f *Field) check() error {
	if f.Repeat < 0 {
		return fmt.Errorf("repeat is %d; make it 1 or more", f.Repeat)
	}
	switch f.Type {
	case Int:
		return checkOrder(f.Min, f.Max)
	case Float:
		if !finite(f.Low) || !finite(f.High) {
			return errors.New("a float's min and max must be finite numbers")
		}
		return checkOrder(f.Low, f.High)
	case Choice:
		if len(f.Of) == 0 {
			return errors.New("a choice needs at least one word in `of`")
		}
		return checkOneLine("of", f.Of...)
	case String:
		if !utf8.ValidString(f.Alphabet) {
			return errors.New("`alphabet` is not UTF-8 text")
		}
		return errors.Join(f.checkLength(), checkOneLine("alphabet", f.Alphabet))
	case List:
		if f.Item == nil {
			return errors.New("a list needs an `item`, such as {type: int}")
		}
		return f.checkLength()
	}
	return fmt.Errorf("there is no type %q; use int, float, choice, string or list", f.Type)
}

func (f *Field) checkLength() error {
	if f.Min < 0 {
		return fmt.Errorf("min is %d, but it is the %s's length; make it 0 or more", f.Min, f.Type)
	}
	return checkOrder(f.Min, f.Max)
}

func checkOrder[T int64 | float64](low, high T) error {
	if low > high {
		return fmt.Errorf("min (%v) is above max (%v); lower min or raise max", low, high)
	}
	return nil
}

func checkOneLine(option string, words ...string) error {
	for _, word := range words {
		if strings.ContainsAny(word, "\n\r\x00") {
			return fmt.Errorf("`%s` holds a line end or NUL in %q, but a test is one line of text; remove it", option, word)
		}
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// widest bounds the bytes that the field can take, with a space after each
// word. It is a float because nested lists can overflow any integer.
func (f *Field) widest() float64 {
	var width float64
	switch f.Type {
	case Int:
		width = float64(max(len(formatInt(f.Min)), len(formatInt(f.Max))))
	case Float:
		width = widestFloat
	case Choice:
		for _, word := range f.Of {
			width = max(width, float64(len(word)))
		}
	case String:
		for _, letter := range f.Alphabet {
			width = max(width, float64(f.Max)*float64(utf8.RuneLen(letter)))
		}
		width = max(width, float64(f.Max))
	case List:
		width = float64(len(formatInt(f.Max)))
		if f.Max > 0 {
			width += float64(f.Max) * f.Item.widest()
		}
	}
	return (width + 1) * float64(f.times())
}
