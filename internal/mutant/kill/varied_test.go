package kill

import (
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/mutant/schemata"
)

// Every test infects all mutants, so one covers them. Only tests 7, 8 and 9 infect one in a way of their own.
func TestVariedTestsGetMutantsOfTheirOwn(t *testing.T) {
	const mutants = 30
	type size struct{ tests, grownFrom int }
	for size, want := range map[size][]int{{10, 0}: nil, {3 * testsPerVaried, 0}: {7, 8, 9}, {10, 3 * testsPerVaried}: {7, 8, 9}} {
		tests := size.tests
		r := newReach(tests, mutants)
		for test := range tests {
			all, traits := bitset.New(mutants).FlipRange(0, mutants), bitset.New(schemata.Traits*mutants).FlipRange(0, mutants)
			r.add(test, schemata.Marks{Reached: all, Infected: all, Traits: traits.SetTo(uint(mutants+test%10), 7 <= test && test <= 9)})
		}
		plan, err := r.schedule(t.Context(), []int{2}, size.grownFrom)
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for id, test := range plan.own {
			if order := plan.of(id); order[0] != 2 || order[1] != test || len(order) != tests {
				t.Errorf("mutant %d of test %d meets %v", id, test, order)
			}
			got = append(got, test)
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
			t.Errorf("of %d tests, %v have mutants of their own, want %v", tests, got, want)
		}
	}
}
