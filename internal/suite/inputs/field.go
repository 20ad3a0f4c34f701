package inputs

import "unicode/utf8"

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

// Field describes one value of a test. Every range includes both its ends, and must not be empty.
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

// Widest bounds the bytes that the field can take, with a space after each
// word. It is a float because nested lists can overflow any integer.
func (f *Field) Widest() float64 {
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
			width += float64(f.Max) * f.Item.Widest()
		}
	}
	return (width + 1) * float64(f.times())
}
