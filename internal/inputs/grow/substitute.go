package grow

import (
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

// mostGuesses bounds the keywords that are tried for one comparison, and the other substitutions.
const mostGuesses = 3

// substitutions guesses that an operand comes straight from the input, and puts the other operand in its place.
// Fuzzers know this as input-to-state replacement.
// Each result is a whole input, with the path of the variable that changed.
func (sr *searcher) substitutions(t *testRun, o objective, variables []value.Part) (inputs []value.Part) {
	c, limit := o.in(t), 0
	add := func(v value.Part, changed value.Value) {
		differs := changed.Minus(v.Value) != 0 || v.Type == value.String && changed.Word() != v.Word()
		if differs && len(inputs) < limit {
			inputs = append(inputs, value.Part{Value: t.input.With(v.Path, changed), Path: v.Path})
		}
	}
	if c.Kind == sancov.Letter && o.want == equal {
		for _, p := range sr.keywordsFor(t.input, c) {
			inputs = append(inputs, value.Part{Value: t.input.With(p.Path, p.Value), Path: p.Path})
		}
	}
	limit = len(inputs) + mostGuesses
	for _, v := range variables {
		own, other, step := c.Left, c.Left-c.Gap, o.aim(c)-c.Gap
		if v.Number() == other || v.Type == value.String && other == 0 {
			own, other, step = other, own, -step
		}
		switch {
		case v.Type == value.Letter && v.Number() == own && other == 0: // The other string ends here, so this one should.
			parent, i := v.Path[:len(v.Path)-1], v.Path[len(v.Path)-1]
			word, _ := t.input.At(parent)
			add(value.Part{Value: word, Path: parent}, sr.Resize(word, int64(i)))
			add(value.Part{Value: word, Path: parent}, sr.Fit(word.Field, slices.Concat(word.Items[:i], word.Items[i+1:])))
		case v.Type == value.String && c.Kind == sancov.Letter && c.Left == c.Gap && len(v.Items) > int(c.Part) && c.Part > 0:
			add(v, sr.Resize(v.Value, int64(c.Part))) // The same, for a string whose letters the program has changed.
		case isOperand(v, c):
			add(v, sr.Shift(v.Value, step))
		case v.Type == value.String && c.Kind == sancov.Integer && strings.Contains(v.Word(), decimal(c.Left)): // It may have been parsed.
			word := strings.Replace(v.Word(), decimal(c.Left), decimal(c.Left+o.aim(c)-c.Gap), 1)
			letters, _ := v.Spell(word)
			add(v, sr.Fit(v.Field, letters))
		case v.Type == value.String && own == 0 && c.Kind != sancov.Float: // This string ends where the other goes on.
			letters, _ := v.Spell(string(rune(other)))
			add(v, sr.Fit(v.Field, slices.Concat(v.Items, letters)))
		}
	}
	return inputs
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', 0, 64) }

// keywordsFor guesses which word of the input and which literal of the program two letters come from.
// It returns a few such words, replaced by the literal.
func (sr *searcher) keywordsFor(input value.Value, c *sancov.Comparison) (guesses []value.Part) {
	at, one, other := int(c.Part), byte(c.Left), byte(c.Left-c.Gap)
	for _, p := range input.Parts() {
		if p.Type != value.String {
			continue
		}
		word := p.Word() + "\x00"
		for _, letters := range sr.Keywords(p.Field) {
			literal := value.Value{Field: p.Field, Items: letters}.Word()
			if len(word) <= at || len(literal) <= at || word[:at] != literal[:at] {
				continue
			}
			if word[at] == one && literal[at] == other || word[at] == other && literal[at] == one {
				guesses = append(guesses, value.Part{Value: sr.Fit(p.Field, letters), Path: p.Path})
			}
		}
	}
	random.Shuffle(sr.Source, guesses)
	return guesses[:min(len(guesses), mostGuesses)]
}
