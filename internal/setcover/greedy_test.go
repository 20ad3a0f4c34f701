package setcover

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// naiveGreedy recounts every test in every round.
func naiveGreedy(p Problem) []int {
	picked := slices.Compact(slices.Sorted(slices.Values(p.Keep)))
	for {
		covered, room := map[uint32]bool{}, p.limit()
		for _, test := range picked {
			room -= p.weight(test)
			for _, goal := range p.Matrix.Row(test, nil) {
				covered[goal] = true
			}
		}
		best, lowest := -1, new(big.Rat)
		for test := range p.Matrix.Tests() {
			fresh := slices.DeleteFunc(p.Matrix.Row(test, nil), func(goal uint32) bool { return covered[goal] })
			if len(fresh) == 0 || p.weight(test) > room {
				continue
			}
			if price := big.NewRat(p.weight(test), int64(len(fresh))); best < 0 || price.Cmp(lowest) < 0 {
				best, lowest = test, price
			}
		}
		if best < 0 {
			return picked
		}
		picked = append(picked, best)
	}
}

func TestGreedyEqualsTheNaiveLoopAndBoundsTruly(t *testing.T) {
	eachProblem(t, 1000, func(p Problem) {
		pick, err := Greedy(t.Context(), p)
		if want := naiveGreedy(p); err != nil || !slices.Equal(pick.Tests, want) {
			t.Fatalf("picked %v (%v), want %v", pick.Tests, err, want)
		}
		checkClaims(t, p, pick)
	})
}

func TestGreedyEqualsTheNaiveLoopOnLargerMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for _, density := range []float64{0.01, 0.03, 0.2} {
		m := randomMatrix(random, 333, 200, density)
		pick, err := Greedy(t.Context(), Problem{Matrix: m})
		if want := naiveGreedy(Problem{Matrix: m}); err != nil || !slices.Equal(pick.Tests, want) {
			t.Errorf("picked %v (%v), want %v", pick.Tests, err, want)
		}
	}
}

func TestGreedyFill(t *testing.T) {
	m := matrixOf(3, nil, []uint32{0}, []uint32{0, 1}, []uint32{0, 1})
	for _, c := range []struct {
		k            int
		failed, want []int
	}{{0, nil, []int{2}}, {3, nil, []int{2, 0, 1}}, {99, nil, []int{2, 0, 1, 3}}, {3, []int{0, 2}, []int{3, 1, 0}}} {
		p := Problem{Matrix: m, K: c.k, Failed: c.failed}
		pick, err := Greedy(t.Context(), p)
		pick = Fill(p, pick)
		if err != nil || !slices.Equal(pick.Tests, c.want) || !pick.Optimal {
			t.Errorf("k %d: %+v (%v), want %v", c.k, pick, err, c.want)
		}
		checkPick(t, p, pick)
	}
}

func TestGreedyStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Greedy(ctx, Problem{Matrix: matrixOf(1, []uint32{0})}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPrioritizeSkipsWhatAddsNothingAndBoundsTruly(t *testing.T) {
	eachProblem(t, 300, func(p Problem) {
		p = Problem{Matrix: p.Matrix, K: p.K}
		for _, method := range []Method{Additional, Total, Random} {
			pick, err := Prioritize(t.Context(), p, method, 1)
			if err != nil || slices.Contains(pick.Gains, 0) || len(pick.Tests) != p.K && pick.Covered != p.Matrix.Covered() {
				t.Fatalf("%s: %+v (%v)", method, pick, err)
			}
			checkClaims(t, p, pick)
		}
	})
}

func TestPrioritizeOrders(t *testing.T) {
	m := matrixOf(7, []uint32{5, 6}, []uint32{0, 1, 2}, []uint32{0, 1, 2, 3}, []uint32{0, 1, 4})
	for method, want := range map[Method][]int{Additional: {2, 0, 3}, Total: {2, 3, 0}} {
		if pick, err := Prioritize(t.Context(), Problem{Matrix: m}, method, 0); err != nil || !slices.Equal(pick.Tests, want) {
			t.Errorf("%s: %v (%v), want %v", method, pick.Tests, err, want)
		}
	}
	if _, err := Prioritize(t.Context(), Problem{Matrix: m}, "best", 0); err == nil {
		t.Error("an unknown method is accepted")
	}
}

func TestShuffleIsFixedAndFair(t *testing.T) {
	tests := []int{0, 1, 2, 3, 4, 5, 6, 7}
	shuffle(tests, 1)
	if !slices.Equal(tests, []int{3, 1, 4, 6, 2, 5, 0, 7}) {
		t.Errorf("seed 1 now gives %#v", tests)
	}
	counts := map[[3]int]int{}
	for seed := range uint64(6000) {
		order := [3]int{0, 1, 2}
		shuffle(order[:], seed)
		counts[order]++
	}
	for order, count := range counts {
		if count < 900 || count > 1100 {
			t.Errorf("%v comes %d times in 6000", order, count)
		}
	}
}

func BenchmarkGreedy100000Tests(b *testing.B) {
	m := randomMatrix(rand.New(rand.NewPCG(1, 0)), 100_000, 2000, 0.05)
	for b.Loop() {
		if _, err := Greedy(b.Context(), Problem{Matrix: m, K: 10}); err != nil {
			b.Fatal(err)
		}
	}
}
