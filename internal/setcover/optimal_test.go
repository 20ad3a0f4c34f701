package setcover

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOptimalEqualsBruteForce(t *testing.T) {
	eachProblem(t, 2000, func(p Problem) {
		covered, cost := bruteForce(p)
		p.Progress = func(best, bound int64) {
			optimum := int64(covered)
			if p.objective() == MinCost {
				optimum = cost
			}
			if optimum < min(best, bound) || optimum > max(best, bound) {
				t.Fatalf("progress says %d with the bound %d, but the optimum is %d", best, bound, optimum)
			}
		}
		pick, err := Optimal(t.Context(), p)
		if err != nil || !pick.Optimal || pick.TimedOut || pick.Covered != covered || covered == p.Matrix.Covered() && pick.Cost != cost {
			t.Fatalf("%+v (%v), but the best pick of %+v covers %d for %d", pick, err, p, covered, cost)
		}
		checkPick(t, p, pick)
		checkTidy(t, p, pick)
	})
}

// checkTidy makes sure that each test but the kept ones is needed, and that each is the best one to come next.
func checkTidy(t *testing.T, p Problem, pick Pick) {
	t.Helper()
	for i, test := range pick.Tests {
		others := p.draftOf(slices.Delete(slices.Clone(pick.Tests), i, i+1))
		if others.Covered == pick.Covered && !slices.Contains(p.Keep, test) {
			t.Fatalf("test %d adds nothing to %+v", test, pick)
		}
		before := p.draftOf(pick.Tests[:i])
		for _, later := range pick.Tests[i:] {
			if int64(p.Matrix.row(later).gain(before.goals))*p.weight(test) > int64(pick.Gains[i])*p.weight(later) {
				t.Fatalf("test %d should come before %d in %+v", later, test, pick)
			}
		}
	}
}

func TestAShortlistProvesNothingFalse(t *testing.T) {
	eachProblem(t, 1000, func(p Problem) {
		pick, err := optimal(t.Context(), p, []int{0, 8, 24, 100}[p.Matrix.Goals()%4])
		if err != nil {
			t.Fatal(err)
		}
		checkClaims(t, p, pick)
		checkNoWorseThanGreedy(t, p, pick)
	})
}

func checkNoWorseThanGreedy(t *testing.T, p Problem, pick Pick) {
	t.Helper()
	greedy, err := Greedy(t.Context(), p)
	if err != nil || pick.Covered < greedy.Covered || pick.Covered == greedy.Covered && pick.Cost > greedy.Cost {
		t.Fatalf("%+v is worse than greedy's %+v (%v)", pick, greedy, err)
	}
}

// affineLines has the points of a space over three numbers as its tests and
// the lines as its goals. Such Steiner triple systems have weak bounds.
func affineLines(dimensions int) *Matrix {
	points := 1
	for range dimensions {
		points *= 3
	}
	rows, lines := make([][]uint32, points), uint32(0)
	for a := range points {
		for b := range a {
			c := 0
			for digit := 1; digit < points; digit *= 3 {
				c += (6 - a/digit%3 - b/digit%3) % 3 * digit
			}
			if c < b {
				rows[a], rows[b], rows[c] = append(rows[a], lines), append(rows[b], lines), append(rows[c], lines)
				lines++
			}
		}
	}
	return matrixOf(int(lines), rows...)
}

func TestAProofIsTheSameOnAnyNumberOfCores(t *testing.T) {
	// At most 9 of these 27 points hold no line, so 18 meet every line.
	p := Problem{Matrix: affineLines(3)}
	// Two copies side by side are two components, and ties abound.
	b := NewBuilder(2 * p.Matrix.Goals())
	for test := range 2 * p.Matrix.Tests() {
		row := p.Matrix.Row(test/2, nil)
		for i := range row {
			row[i] += uint32(test % 2 * p.Matrix.Goals())
		}
		b.Add(row)
	}
	first, err := Optimal(t.Context(), Problem{Matrix: b.Matrix(), Jobs: 1})
	if err != nil || !first.Optimal || first.Cost != 2*18 {
		t.Fatalf("%+v (%v)", first, err)
	}
	for _, jobs := range []int{2, 7} {
		if second, err := Optimal(t.Context(), Problem{Matrix: b.Matrix(), Jobs: jobs}); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v on one thread, and %+v on %d (%v)", first, second, jobs, err)
		}
	}
}

func TestTheTimeLimitLeavesAValidPick(t *testing.T) {
	m := affineLines(5)
	for _, limit := range []time.Duration{1, time.Millisecond, 30 * time.Millisecond} {
		for _, k := range []int{0, 150} {
			p := Problem{Matrix: m, K: k, TimeLimit: limit}
			pick, err := Optimal(t.Context(), p)
			if err != nil || !pick.TimedOut || pick.Optimal {
				t.Fatalf("%+v (%v)", pick, err)
			}
			checkPick(t, p, pick)
			checkNoWorseThanGreedy(t, p, pick)
		}
	}
}

func TestCancellingLeavesAValidPickAndATrueBound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	eachProblem(t, 1000, func(p Problem) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		left := random.IntN(3)
		p.Progress = func(int64, int64) {
			left--
			if left < 0 {
				cancel()
			}
		}
		pick, err := Optimal(ctx, p)
		if errors.Is(err, context.Canceled) != (left < 0) || pick.TimedOut {
			t.Fatalf("%+v (%v)", pick, err)
		}
		checkClaims(t, p, pick)
	})
}

func TestAnImpossibleProblemIsRefused(t *testing.T) {
	m := matrixOf(2, []uint32{0}, []uint32{1}, nil)
	costs := []int64{5, 7, 0}
	for want, p := range map[string]Problem{
		"the limit of 1: it takes at least 2":              {K: 1, Keep: []int{0, 1, 1}},
		"the limit of 11: it takes at least 12":            {Costs: costs, Budget: 11, Keep: []int{0, 1}},
		"the limit of 4: it takes at least 5":              {Costs: costs, Budget: 4},
		"test 4 is to be kept, but the matrix has 3 tests": {Keep: []int{3}},
		"cannot limit both":                                {K: 1, Budget: 1},
		"must not be negative":                             {K: -1},
		"test 2 has the negative cost -1":                  {Costs: []int64{1, -1, 1}},
		"1 cost for 3 tests":                               {Costs: []int64{1}},
		"more than 10^18: give them in a larger unit":      {Costs: []int64{MaxTotalCost, 1, 0}},
	} {
		p.Matrix = m
		if _, err := Optimal(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNothingToCover(t *testing.T) {
	for _, m := range []*Matrix{matrixOf(0), matrixOf(3), matrixOf(3, nil, nil)} {
		for _, p := range []Problem{{Matrix: m}, {Matrix: m, K: 2}, {Matrix: m, Budget: 2}} {
			if pick, err := Optimal(t.Context(), p); err != nil || !pick.Optimal || len(pick.Tests) > 0 {
				t.Errorf("%+v (%v)", pick, err)
			}
		}
	}
}
