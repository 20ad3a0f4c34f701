package generate

import (
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// drawInput draws a whole input. Its numbers often share a distribution, because many conditions
// need numbers of a similar size: three sides make a triangle only then.
func (m *Mixer) drawInput(f *value.Field) value.Value {
	var shared distribution
	if !m.OneIn(3) {
		shared = random.Pick(m.Source, distributions)
	}
	input := m.draw(f, shared)
	if m.OneIn(2) {
		m.relateStrings(&input)
	}
	if m.OneIn(2) {
		m.relateNumbers(&input)
	}
	return input
}

// Draw makes a new value.
func (m *Mixer) Draw(f *value.Field) value.Value { return m.draw(f, nil) }

// shortestPattern is the fewest items of an array that are given a pattern. Fewer are seldom meant as a series.
const shortestPattern = 4

func (m *Mixer) draw(f *value.Field, shared distribution) value.Value {
	switch f.Type {
	case value.Int, value.Float:
		return m.drawNumber(f, shared)
	case value.Choice:
		return f.OfInt(m.Between(0, f.Max))
	case value.Letter:
		if v := f.OfInt(0); m.OneIn(4) && nearLiteral(m, &v) {
			return v
		}
		return f.OfInt(int64(random.Pick(m.Source, f.Alphabet)))
	case value.String:
		return m.drawString(f)
	}
	v := value.Value{Field: f, Items: make([]value.Value, m.drawLength(f))}
	for i := range v.Items {
		v.Items[i] = m.draw(f.Item(i), shared)
	}
	if (f.Type == value.List || f.Type == value.Array && f.Max >= shortestPattern) && m.OneIn(2) {
		m.arrange(v.Items)
	}
	return v
}

// drawLength prefers short lists and strings, whose items are likelier to form a pattern.
func (m *Mixer) drawLength(f *value.Field) int64 {
	const short = 7
	length := m.Between(f.Min, min(f.Min+short, f.Max))
	switch literals := m.hints[f].numbers; m.Below(8) {
	case 0:
		length = random.Pick(m.Source, []int64{f.Min, f.Min + 1, f.Max - 1, f.Max})
	case 1:
		length = m.Between(f.Min, f.Max)
	case 2:
		length = f.Min + m.OfWidth(m.Below(f.Bits()+1))
	case 3, 4:
		if len(literals) > 0 {
			length = random.Pick(m.Source, literals) + random.Pick(m.Source, []int64{0, 0, 1, -1})
		}
	}
	return min(max(length, f.Min), f.Max)
}

func (m *Mixer) drawString(f *value.Field) value.Value {
	word := randomWord(m.Source, f, m.someLetters(f), m.drawLength(f))
	switch m.Below(5) {
	case 0:
		m.arrange(word.Items)
	case 1, 2:
		word = m.withKeyword(word)
	}
	return word
}

// someLetters narrows a string's alphabet, which makes patterns likely: only digits, or only brackets.
func (m *Mixer) someLetters(f *value.Field) []rune {
	h, alphabet := m.hints[f], f.Item(0).Alphabet
	few := func(from []rune, most int64) []rune {
		return []rune(randomWord(m.Source, f, from, m.Between(1, most)).Word())
	}
	switch m.Below(6) {
	case 0:
		return random.Pick(m.Source, h.classes)
	case 1:
		return slices.Concat(random.Pick(m.Source, h.classes), random.Pick(m.Source, h.classes))
	case 2:
		return few(alphabet, 3)
	case 3:
		if len(h.named) > 0 {
			return few(h.named, 6)
		}
	case 4:
		letters := make([]rune, len(h.classes))
		for i, class := range h.classes {
			letters[i] = random.Pick(m.Source, class)
		}
		return letters
	}
	return alphabet
}

// withKeyword puts a string literal of the program in the place of a word, or of its start, its end or its middle.
func (m *Mixer) withKeyword(word value.Value) value.Value {
	keywords := m.Keywords(word.Field)
	if len(keywords) == 0 {
		return word
	}
	keyword := slices.Clone(random.Pick(m.Source, keywords))
	switch m.Below(6) {
	case 0, 1:
		return m.Fit(word.Field, keyword)
	case 2: // a near miss
		keyword[m.Below(len(keyword))] = m.Draw(word.Item(0))
		return m.Fit(word.Field, keyword)
	}
	last := max(len(word.Items)-len(keyword), 0)
	at := random.Pick(m.Source, []int{0, last, m.Below(last + 1)})
	return m.Fit(word.Field, slices.Concat(word.Items[:at], keyword, word.Items[min(at+len(keyword), len(word.Items)):]))
}
