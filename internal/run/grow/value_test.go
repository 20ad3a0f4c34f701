package grow

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"covpipe/internal/suite/inputs"
	"covpipe/internal/suite/inputs/csource"
)

// check reads the words of one field without the help of shapes, and returns the words after them.
func check(t *testing.T, f inputs.Field, words []string) []string {
	t.Helper()
	for range max(f.Repeat, 1) {
		word, fits := words[0], false
		words = words[1:]
		n, err := strconv.ParseInt(word, 10, 64)
		switch f.Type {
		case inputs.Float:
			x, err := strconv.ParseFloat(word, 64)
			fits = err == nil && f.Low <= x && x <= f.High
		case inputs.Choice:
			fits = slices.Contains(f.Of, word)
		case inputs.String:
			n = int64(len([]rune(word)))
			fits = f.Min <= n && n <= f.Max && strings.Trim(word, f.Alphabet) == ""
		default:
			fits = err == nil && f.Min <= n && n <= f.Max
		}
		if !fits {
			t.Fatalf("%q is outside %+v", word, f)
		}
		for ; f.Type == inputs.List && n > 0; n-- {
			words = check(t, *f.Item, words)
		}
	}
	return words
}

func TestChangesStayWithinTheFields(t *testing.T) {
	word := inputs.Field{Type: inputs.String, Min: 2, Max: 5, Alphabet: "zé0b", Repeat: 2}
	fields := []inputs.Field{
		{Type: inputs.Int, Min: math.MinInt64, Max: math.MaxInt64},
		{Type: inputs.Int, Min: -9, Max: -3, Repeat: 3},
		{Type: inputs.Int, Min: 1<<62 + 1, Max: 1<<62 + 3},
		{Type: inputs.Int, Min: 5, Max: 5},
		{Type: inputs.Float, Low: 0.25, High: 0.3},
		{Type: inputs.Float, Low: -math.MaxFloat64, High: math.MaxFloat64},
		{Type: inputs.Choice, Of: []string{"add", "", "quit"}},
		{Type: inputs.List, Min: 1, Max: 3, Item: &inputs.Field{Type: inputs.List, Max: 2, Item: &word}},
	}
	hints := csource.Hints{
		Strings: []string{"b", "zzzzzzz", "b!"}, Numbers: []csource.Number{{Int: math.MinInt64, Real: -1e300}, {Int: 7, Real: 7}},
	}
	m, shape := &mutator{rand.New(rand.NewPCG(1, 0)), hints}, tupleOf(fields)
	for generated := range inputs.Generate(inputs.Spec{Scheme: "mixed", Fields: fields}, 50) {
		first, _ := shape.parse(generated)
		input := first
		for range 100 {
			v := pick(m, input.variables())
			step := pick(m, []float64{1, -1, 0.5, -40, 1e18, -1e30, math.Inf(1)})
			input = m.mutate(input.with(v.path, m.shift(v.value, step)), first)
			words := input.appendWords(nil)
			for _, f := range fields {
				words = check(t, f, words)
			}
			if len(words) > 0 {
				t.Fatalf("the words %q are left over", words)
			}
		}
		if got := first.appendWords(nil); !slices.Equal(got, generated) {
			t.Fatalf("the input %q became %q, although only copies of it were changed", generated, got)
		}
	}
}

func TestLargeIntegersMoveByOne(t *testing.T) {
	v := shapeOf(inputs.Field{Type: inputs.Int, Max: math.MaxInt64}).ofInt(math.MaxInt64 - 1)
	if up, far := v.plus(1), v.plus(9); up.n != math.MaxInt64 || up.minus(v) != 1 || far.n != math.MaxInt64 {
		t.Errorf("%d plus 1 is %d, and plus 9 is %d", v.n, up.n, far.n)
	}
}
