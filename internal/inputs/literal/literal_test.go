package literal

import (
	"math"
	"slices"
	"testing"

	"covpipe/internal/lists"
)

const sample = `#include <9.h>
#define N (10 + 4) // 6
// 8
int main() { /* 7 */ int a; scanf("a\tb", &a);
  if (a == -0x1F || a - 017 > 0b11) return 1'000ul + '\x41' + 2.5e1f + INT_MIN + std::numeric_limits<std::int8_t>::max(); }`

func TestLiterals(t *testing.T) {
	found := setOf(tokensOf("p.cpp", []byte(sample)))
	reals := func(numbers []Number) []float64 { return lists.Map(numbers, func(n Number) float64 { return n.Real }) }
	if got, want := reals(found.Numbers), []float64{10, 4, -31, 15, 3, 1000, 65, 25, math.MinInt32, 127}; !slices.Equal(got, want) {
		t.Errorf("numbers are %v, want %v", got, want)
	}
	if got, want := reals(found.Compared), []float64{-31, 15, 3, 127}; !slices.Equal(got, want) {
		t.Errorf("compared numbers are %v, want %v", got, want)
	}
	if want := []string{"a\tb", "A"}; !slices.Equal(found.Strings, want) {
		t.Errorf("strings are %q, want %q", found.Strings, want)
	}
}

func FuzzLiterals(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		for _, n := range setOf(slices.Concat(tokensOf("p.c", []byte(source)), tokensOf("p.cpp", []byte(source)))).Numbers {
			if math.IsNaN(n.Real) || math.IsInf(n.Real, 0) {
				t.Errorf("a literal is %v", n.Real)
			}
		}
	})
}
