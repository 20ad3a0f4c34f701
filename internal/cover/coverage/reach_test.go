package coverage

import (
	"strconv"
	"testing"

	"covpipe/internal/lists"
	"covpipe/internal/testenv"
)

func TestRunsWithOneKeyReachTheSameItems(t *testing.T) {
	const loops = `#include <stdio.h>
int main(void) {
  int n, sum = 0;
  scanf("%d", &n);
  for (int i = 0; i < n % 7; i++) while (sum < i * (n % 3)) sum++;
  return sum < 0;
}
`
	forEachBuild(t, func(t *testing.T, k kit, level string) {
		const inputs = 40
		merged := 0
		for _, source := range []string{loops, generateUnit(1, "unit", 1) + generateMain("unit")} {
			s := k.compile(t, testenv.Files(t, map[string]string{"main.c": source}), []string{"main.c"}, level)
			d := must(NewDecoder(s.Program, Scope{}))(t)
			reached := map[string][][]uint32{}
			for input := range inputs {
				profile := s.profile(t, s.run(t, strconv.Itoa(input)))
				key, c := string(must(d.AppendReach(nil, profile))(t)), must(d.Decode(profile))(t)
				items := lists.Map([][]Hit{c.Branches, c.Lines, c.Functions}, func(hits []Hit) []uint32 {
					return lists.Map(hits, func(h Hit) uint32 { return h.Index })
				})
				if earlier, ok := reached[key]; ok {
					assertEqual(t, "the items of input "+strconv.Itoa(input), earlier, items)
				}
				reached[key] = items
			}
			merged += inputs - len(reached)
		}
		// The first program has 21 different profiles, so equal counts alone merge fewer than this.
		if merged < inputs-10 {
			t.Errorf("only %d runs share a key with an earlier one", merged)
		}
	})
}
