package coverage

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/lists"
	"covpipe/internal/testenv"
)

func assertReach(t testing.TB, d *Decoder, p gcov.Profile, want Counts) {
	t.Helper()
	var r Reach
	if err := d.ReachInto(&r, p); err != nil {
		t.Fatal(err)
	}
	for i, hits := range [][]Hit{want.Branches, want.Lines, want.Functions, want.Conditions} {
		got := lists.Members[uint32](bitset.From([][]uint64{r.Branches, r.Lines, r.Functions, r.Conditions}[i]))
		assertEqual(t, "the items reached", fmt.Sprint(lists.Map(hits, func(h Hit) uint32 { return h.Index })), fmt.Sprint(got))
	}
}

// Many runs through one decoder meet the ways that it has remembered.
func TestReachAgreesWithTheCounts(t *testing.T) {
	const loops = `#include <stdio.h>
int main(void) {
  int n, sum = 0;
  scanf("%d", &n);
  for (int i = 0; i < n % 7; i++) while (sum < i * (n % 3)) sum++;
  return sum < 0;
}
`
	forEachBuild(t, func(t *testing.T, k kit, level string) {
		for _, source := range []string{loops, generateUnit(1, "unit", 1) + generateMain("unit")} {
			s := k.compile(t, testenv.Files(t, map[string]string{"main.c": source}), []string{"main.c"}, level)
			d := must(NewDecoder(s.Program, Scope{}))(t)
			for input := range 30 {
				profile := s.profile(t, s.run(t, strconv.Itoa(input)))
				assertReach(t, d, profile, must(d.Decode(profile))(t))
			}
		}
	})
}
