package inputs_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"covpipe/internal/suite/inputs"
)

func ints(repeat int) inputs.Field {
	return inputs.Field{Type: inputs.Int, Min: math.MinInt32, Max: math.MaxInt32, Repeat: repeat}
}

func lines(spec inputs.Spec, n int) (lines []string) {
	for words := range inputs.Generate(spec, n) {
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestSuitesStayInRangeAndExtend(t *testing.T) {
	constants, err := inputs.ReadConstants([]string{"testdata/relations.c", "testdata/commands.c"})
	if err != nil {
		t.Fatal(err)
	}
	for _, scheme := range []string{"uniform", "boundary", "mixed"} {
		for _, ends := range [][2]int64{{5, 5}, {-9, -3}, {1000, 1 << 40}, {math.MinInt64, math.MaxInt64}} {
			spec := inputs.Spec{Scheme: scheme, Constants: constants, Fields: []inputs.Field{
				{Type: inputs.Int, Min: ends[0], Max: ends[1]},
				{Type: inputs.Float, Low: 0.25, High: 0.3},
				{Type: inputs.String, Min: 2, Max: 3, Alphabet: "opx"},
			}}
			for words := range inputs.Generate(spec, 300) {
				n, err := strconv.ParseInt(words[0], 10, 64)
				x, _ := strconv.ParseFloat(words[1], 64)
				wordFits := len(words[2])/2 == 1 && strings.Trim(words[2], "opx") == ""
				if err != nil || n < ends[0] || n > ends[1] || x < 0.25 || x > 0.3 || !wordFits {
					t.Fatalf("%s gives %q for the range %v", scheme, words, ends)
				}
			}
			if !slices.Equal(lines(spec, 20), lines(spec, 50)[:20]) {
				t.Errorf("%s: 50 tests do not extend 20", scheme)
			}
		}
	}
}
