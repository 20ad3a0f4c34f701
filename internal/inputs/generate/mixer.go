package generate

import (
	"slices"
	"strings"
	"unicode"

	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
)

// Mixer draws values as the scheme mixed does, and makes random changes to them. All that it makes stays within its fields.
type Mixer struct {
	*random.Source
	// numbers are the program's distinct literals, first those that it compares with.
	numbers []literal.Number
	hints   map[*value.Field]*hints
}

// hints are the literals that one field can hold.
type hints struct {
	// numbers ascend, and are within an int's range or the range of a length.
	numbers []int64
	// keywords are for a string. Its classes are its digits, small letters, capitals and others, and named has the literals among them.
	keywords [][]value.Value
	classes  [][]rune
	named    []rune
}

// NewMixer returns a mixer that takes every random choice from r.
func NewMixer(s Spec, r *random.Source) *Mixer {
	m := &Mixer{Source: r, numbers: lists.Distinct(slices.Concat(s.Literals.Compared, s.Literals.Numbers)), hints: map[*value.Field]*hints{}}
	for _, f := range s.Input.All() {
		m.hints[f] = newHints(f, s.Literals)
	}
	return m
}

// Focused returns a mixer for which x is the only number in the program.
func (m *Mixer) Focused(x float64) *Mixer {
	focused := *m
	focused.numbers = []literal.Number{literal.Fractional(x)}
	return &focused
}

func (m *Mixer) literal() literal.Number {
	if len(m.numbers) == 0 {
		return literal.Number{}
	}
	return random.Pick(m.Source, m.numbers)
}

// Keywords lists the string literals of the program that a string can hold, in another case if need be. They must not be changed.
func (m *Mixer) Keywords(f *value.Field) [][]value.Value { return m.hints[f].keywords }

func newHints(f *value.Field, literals literal.Set) *hints {
	h := &hints{}
	for _, n := range literals.Numbers {
		if f.Min <= n.Int && n.Int <= f.Max {
			h.numbers = append(h.numbers, n.Int)
		}
	}
	h.numbers = lists.SortedSet(h.numbers)
	if f.Type != value.String {
		return h
	}
	h.classes = classesOf(f.Item(0).Alphabet)
	for _, word := range literals.Strings {
		for _, spelling := range []string{word, strings.ToLower(word), strings.ToUpper(word)} {
			if letters, whole := f.Spell(spelling); whole && int64(len(letters)) <= f.Max {
				h.keywords = append(h.keywords, letters)
				break
			}
		}
	}
	for _, letters := range h.keywords {
		if len(letters) == 1 {
			h.named = append(h.named, rune(letters[0].N))
		}
	}
	return h
}

func classesOf(alphabet []rune) [][]rune {
	tests := []func(rune) bool{unicode.IsDigit, unicode.IsLower, unicode.IsUpper}
	classes := make([][]rune, len(tests)+1)
	for _, letter := range alphabet {
		class := 1 + slices.IndexFunc(tests, func(is func(rune) bool) bool { return letter <= unicode.MaxASCII && is(letter) })
		classes[class] = append(classes[class], letter)
	}
	return slices.DeleteFunc(classes, func(class []rune) bool { return class == nil })
}
