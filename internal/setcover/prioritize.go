package setcover

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Method is one of the classic orders of tests.
type Method string

const (
	// Additional puts next the test with the most goals that are still uncovered.
	Additional Method = "additional"
	// Total sorts tests by how many goals each covers.
	Total Method = "total"
	// Random shuffles the tests.
	Random Method = "random"
)

// Prioritize starts from Keep and takes tests in the method's order, skipping those
// that add nothing, until it has the whole suite's coverage or K tests. In place of a
// failing test it takes one that passes and covers the same, if there is one.
func Prioritize(ctx context.Context, p Problem, method Method, seed uint64) (Pick, error) {
	if err := p.prepare(); err != nil {
		return Pick{}, err
	}
	greedy, err := p.greedy(ctx)
	if err != nil || method == Additional {
		return greedy, err
	}
	m := p.Matrix
	order := make([]int, m.Tests())
	for test := range order {
		order[test] = test
	}
	switch method {
	case Total:
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(m.row(b).size-m.row(a).size, cmp.Compare(p.rank(a), p.rank(b)), a-b) })
	case Random:
		shuffle(order, seed)
	default:
		return Pick{}, fmt.Errorf("unknown method %q: use %s, %s or %s", method, Additional, Total, Random)
	}
	d, best := p.draftOf(p.Keep), p.representatives(p.weight)
	for _, test := range order {
		if d.complete() || d.room() == 0 {
			break
		}
		if twin := best[m.Class(test)]; p.rank(twin) < p.rank(test) {
			test = twin
		}
		if m.row(test).gain(d.goals) > 0 {
			d.add(test)
		}
	}
	d.prove(greedy.Bound)
	return d.Pick, ctx.Err()
}

// shuffle draws from PCG's raw output, which its definition fixes, where
// rand.Shuffle may change with the platform or the Go version.
func shuffle(tests []int, seed uint64) {
	source := rand.NewPCG(seed, 0)
	for i := range tests {
		n := uint64(len(tests) - i)
		draw := source.Uint64()
		for draw < -n%n { // the 2^64 mod n lowest draws would favour low numbers
			draw = source.Uint64()
		}
		j := i + int(draw%n)
		tests[i], tests[j] = tests[j], tests[i]
	}
}
