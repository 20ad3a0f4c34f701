package grow

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"covpipe/internal/run/sancov"
)

// substitutions guesses that an operand comes straight from the input, and puts the other operand in its place.
// Each result is a whole input, with the path of the variable that changed.
func (l *lane) substitutions(t *trial, g goal, variables []part) (inputs []part) {
	c, limit := g.in(t), 0
	add := func(v part, changed value) {
		differs := changed.minus(v.value) != 0 || v.shape.kind == text && changed.word() != v.word()
		if differs && len(inputs) < limit {
			inputs = append(inputs, part{t.input.with(v.path, changed), v.path})
		}
	}
	if c.Kind == sancov.Letter && g.want == equal {
		for _, p := range l.keywordsFor(t.input, c) {
			inputs = append(inputs, part{t.input.with(p.path, p.value), p.path})
		}
	}
	limit = len(inputs) + 3
	for _, v := range variables {
		own, other, step := c.Left, c.Left-c.Gap, g.aim(c)-c.Gap
		if v.number() == other || v.shape.kind == text && other == 0 {
			own, other, step = other, own, -step
		}
		switch {
		case v.shape.kind == letter && v.number() == own && other == 0: // The other string ends here, so this one should.
			parent, i := v.path[:len(v.path)-1], v.path[len(v.path)-1]
			word, _ := t.input.at(parent)
			add(part{word, parent}, l.resize(word, int64(i)))
			add(part{word, parent}, l.fit(word.shape, slices.Concat(word.items[:i], word.items[i+1:])))
		case isOperand(v, c):
			add(v, l.shift(v.value, step))
		case v.shape.kind == text && c.Kind == sancov.Integer && strings.Contains(v.word(), decimal(c.Left)): // It may have been parsed.
			word := strings.Replace(v.word(), decimal(c.Left), decimal(c.Left+g.aim(c)-c.Gap), 1)
			add(v, l.fit(v.shape, v.shape.spell(word)))
		case v.shape.kind == text && own == 0 && c.Kind != sancov.Float: // This string ends where the other goes on.
			add(v, l.fit(v.shape, slices.Concat(v.items, v.shape.spell(string(rune(other))))))
		}
	}
	return inputs
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 0, 64) }

// keywordsFor guesses which word of the input and which literal of the program two letters come from.
// It returns up to three such words, replaced by the literal.
func (l *lane) keywordsFor(input value, c *sancov.Comparison) (guesses []part) {
	at, one, other := int(c.Part), byte(c.Left), byte(c.Left-c.Gap)
	for _, p := range input.parts() {
		if p.shape.kind != text {
			continue
		}
		word := p.word() + "\x00"
		for _, literal := range l.hints.Strings {
			if len(word) <= at || len(literal) <= at || word[:at] != literal[:at] {
				continue
			}
			letters := p.shape.spell(literal)
			fits := word[at] == one && literal[at] == other || word[at] == other && literal[at] == one
			if fits && len(letters) == utf8.RuneCountInString(literal) {
				guesses = append(guesses, part{l.fit(p.shape, letters), p.path})
			}
		}
	}
	l.Shuffle(len(guesses), func(i, j int) { guesses[i], guesses[j] = guesses[j], guesses[i] })
	return guesses[:min(len(guesses), 3)]
}
