package setcover

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// tieScore is what ties are broken by: the tests outside Prefer, and then those in Failed.
func tieScore(p Problem, tests []int) []int {
	score := []int{0, 0}
	for _, test := range tests {
		if len(p.Prefer) > 0 && !slices.Contains(p.Prefer, test) {
			score[0]++
		}
		if slices.Contains(p.Failed, test) {
			score[1]++
		}
	}
	return score
}

func TestOptimalBreaksTiesAsBruteForceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	some := func(tests int) []int { return random.Perm(tests)[:random.IntN(2)*random.IntN(tests+1)] }
	eachProblem(t, 700, func(p Problem) {
		tests := p.Matrix.Tests()
		if tests > 12 || len(p.Costs) > 0 && p.Costs[0] >= 1<<55 { // such costs leave no room for scaling
			return
		}
		p.Prefer, p.Failed = some(tests), some(tests)
		pick, err := Optimal(t.Context(), p)
		covered, cost := bruteForce(p)
		complete := covered == p.Matrix.Covered()
		if err != nil || !pick.Optimal || pick.Covered != covered || complete && pick.Cost != cost {
			t.Fatalf("%+v (%v), but the best pick of %+v covers %d for %d", pick, err, p, covered, cost)
		}
		checkPick(t, p, pick)
		checkTidy(t, p, pick)
		for subset := range 1 << tests {
			other := p.newDraft()
			for test := range tests {
				if subset>>test&1 != 0 || slices.Contains(p.Keep, test) {
					other.add(test)
				}
			}
			asGood := other.room() >= 0 && other.Covered == covered && (!complete || other.Cost == cost)
			if asGood && slices.Compare(tieScore(p, other.Tests), tieScore(p, pick.Tests)) < 0 {
				t.Fatalf("picked %v, but %v breaks the tie better in %+v", pick.Tests, other.Tests, p)
			}
		}
	})
}

func TestEveryOrderTakesATestThatPasses(t *testing.T) {
	// Tests 0 and 1 cover the same, and so do 2 and 3. Only the failing test 4 covers the last goal.
	m := matrixOf(4, []uint32{0, 1}, []uint32{0, 1}, []uint32{2}, []uint32{2}, []uint32{3})
	for _, method := range []Method{Additional, Total, Random} {
		for seed := range uint64(10) {
			pick, err := Prioritize(t.Context(), Problem{Matrix: m, Failed: []int{0, 3, 4}}, method, seed)
			if err != nil || !slices.Equal(slices.Sorted(slices.Values(pick.Tests)), []int{1, 2, 4}) {
				t.Errorf("%s with the seed %d picked %v (%v)", method, seed, pick.Tests, err)
			}
		}
	}
}

func TestAPreferredPickOutlivesAShortSearch(t *testing.T) {
	p := Problem{Matrix: affineLines(4), TimeLimit: 50 * time.Millisecond}
	first, err := Optimal(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	p.Prefer, p.TimeLimit = first.Tests, 1
	second, err := Optimal(t.Context(), p)
	if err != nil || tieScore(p, second.Tests)[0] > 0 && second.Cost >= first.Cost {
		t.Errorf("%v became %v (%v)", first.Tests, second.Tests, err)
	}
}
