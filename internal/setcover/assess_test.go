package setcover

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAssessEqualsBruteForce(t *testing.T) {
	for seed := range uint64(200) {
		m, random := randomProblem(seed).Matrix, rand.New(rand.NewPCG(seed, 1))
		given := random.Perm(m.Tests())[:1+random.IntN(m.Tests())]
		s, err := Assess(t.Context(), Problem{Matrix: m}, given)
		if err != nil {
			t.Fatal(err)
		}
		covered, _ := bruteForce(Problem{Matrix: m, Keep: given, K: len(given)})
		_, completeSize := bruteForce(Problem{Matrix: m, Keep: given})
		_, smallest := bruteForce(Problem{Matrix: m})
		bound, optimal := smallest, smallest == int64(len(given))
		if covered < m.Covered() {
			most, _ := bruteForce(Problem{Matrix: m, K: len(given)})
			bound, optimal = int64(most), most == covered
		}
		completed := slices.Concat(given, s.Additions.Tests)
		coveredThen, _ := bruteForce(Problem{Matrix: m, Keep: completed, K: len(completed)})
		if !slices.Equal(s.Tests, given) || s.Covered != covered || s.Bound != bound || s.Optimal != optimal {
			t.Errorf("seed %d: got %+v, want %d goals and the bound %d", seed, s, covered, bound)
		}
		if int64(len(completed)) != completeSize || coveredThen != m.Covered() || s.Additions.Fewest != (covered < m.Covered()) {
			t.Errorf("seed %d: %+v does not complete %v to %d tests", seed, s.Additions, given, completeSize)
		}
	}
}
