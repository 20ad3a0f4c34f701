package generate_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

func ints(repeat int) *value.Field {
	return value.Repeat(repeat, value.IntField(math.MinInt32, math.MaxInt32))
}

func lines(scheme string, spec generate.Spec, n int) (lines []string) {
	next := generate.SchemeNamed(scheme).Start(spec)
	for range n {
		lines = append(lines, strings.Join(next().Written(), " "))
	}
	return lines
}

var awkward = generate.Spec{
	Input: value.Input(
		value.IntField(math.MinInt64, math.MaxInt64), value.Repeat(5, value.IntField(-9, -3)),
		value.IntField(1<<62+1, 1<<62+3), value.IntField(5, 5), value.IntField(0, 0),
		value.FloatField(0.25, 0.3), value.FloatField(-math.MaxFloat64, math.MaxFloat64), value.ChoiceField("add", "", "quit"),
		value.ListField(1, 3, value.ListField(0, 2, value.Repeat(2, value.StringField(2, 5, "zé0b")))),
	),
	Literals: literal.Set{
		Strings: []string{"b", "zzzzzzz", "b!", "ZB"}, Numbers: []literal.Number{{Int: math.MinInt64, Real: -1e300}, literal.Whole(7)},
	},
}

// check reads the words of one field as a program would, and returns the words after them.
func check(t *testing.T, f *value.Field, words []string) []string {
	t.Helper()
	n := f.Max
	if f.Type != value.Array && f.Type != value.Tuple {
		word := words[0]
		var err error
		n, err = strconv.ParseInt(word, 10, 64)
		fits := err == nil && f.Min <= n && n <= f.Max
		switch f.Type {
		case value.Float:
			x, err := strconv.ParseFloat(word, 64)
			fits = err == nil && f.Low <= x && x <= f.High
		case value.Choice:
			fits = slices.Contains(f.Words, word)
		case value.String:
			n = int64(len([]rune(word)))
			fits = f.Min <= n && n <= f.Max && strings.Trim(word, string(f.Item(0).Alphabet)) == ""
		}
		if !fits {
			t.Fatalf("%q is outside %+v", word, f)
		}
		words = words[1:]
	}
	for i := 0; !f.IsScalar() && f.Type != value.String && int64(i) < n; i++ {
		words = check(t, f.Item(i), words)
	}
	return words
}

func checkInput(t *testing.T, input value.Value) {
	t.Helper()
	if rest := check(t, awkward.Input, input.Written()); len(rest) > 0 {
		t.Fatalf("the words %q are left over", rest)
	}
}

func TestSuitesStayWithinTheFields(t *testing.T) {
	for _, scheme := range []string{"uniform", "boundary", "mixed"} {
		next := generate.SchemeNamed(scheme).Start(awkward)
		for range 2000 {
			checkInput(t, next())
		}
	}
}

func TestChangesStayWithinTheFields(t *testing.T) {
	m, next := generate.NewMixer(awkward, new(random.New(1, 0))), generate.Mixed.Start(awkward)
	for range 50 {
		first := next()
		input, written := first, first.Written()
		for range 100 {
			v := random.Pick(m.Source, input.Variables())
			step := random.Pick(m.Source, []float64{1, -1, 0.5, -40, 1e18, -1e30, math.Inf(1)})
			input = m.Vary(input.With(v.Path, m.Shift(v.Value, step)), first)
			checkInput(t, input)
		}
		if got := first.Written(); !slices.Equal(got, written) {
			t.Fatalf("the input %q became %q, although only copies of it were changed", written, got)
		}
	}
}

func TestLargeIntegersMoveByOne(t *testing.T) {
	v := value.IntField(0, math.MaxInt64).OfInt(math.MaxInt64 - 1)
	if up, far := v.Plus(1), v.Plus(9); up.N != math.MaxInt64 || up.Minus(v) != 1 || far.N != math.MaxInt64 {
		t.Errorf("%d plus 1 is %d, and plus 9 is %d", v.N, up.N, far.N)
	}
}
