package report

import (
	"context"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"covpipe/internal/report/page"
	"covpipe/internal/setcover"
)

// curvePoints is about as many points as a chart can tell apart.
const curvePoints = 200

// randomPicks knows what tests drawn at random cover on average.
type randomPicks struct {
	tests int
	// rarities ascend. Each is a number of tests, and goals says how many goals have just so many.
	rarities []int
	goals    map[int]int
}

func newRandomPicks(tests int, covering []int) randomPicks {
	goals := map[int]int{}
	for _, n := range covering {
		goals[n]++
	}
	return randomPicks{tests: tests, rarities: slices.Sorted(maps.Keys(goals)), goals: goals}
}

// mean is the exact expectation of the goals that n distinct tests cover.
func (p randomPicks) mean(n int) float64 {
	sum := 0.0
	for _, covering := range p.rarities {
		sum += float64(p.goals[covering]) * (1 - p.miss(covering, n))
	}
	return sum
}

// miss is the probability that n tests hold none of a goal's tests: C(N-covering, n) / C(N, n).
func (p randomPicks) miss(covering, n int) float64 {
	const negligible = 40 // the probability is below exp(-covering·n/N), which is then lost in rounding
	others := p.tests - covering
	if n > others || covering*n > negligible*p.tests {
		return 0
	}
	return math.Exp(logFactorial(others) - logFactorial(p.tests) + logFactorial(p.tests-n) - logFactorial(others-n))
}

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n + 1))
	return v
}

// needs is the fewest tests whose mean rounds to the given number of goals.
func (p randomPicks) needs(goals int) int {
	return sort.Search(p.tests, func(n int) bool { return p.mean(n) >= float64(goals)-0.5 })
}

// bestCoverage is the most goals that some number of tests is known to cover.
type bestCoverage struct {
	goals int
	// proven says that no pick of that size covers more.
	proven bool
}

// findBestCoverage gives the best coverage of 0, 1, 2, … tests, up to the pick's size and to full coverage.
func (r *Report) findBestCoverage(ctx context.Context) ([]bestCoverage, error) {
	rows, gains := r.in.Matrix.Rows, r.in.Selection.Gains
	greedy, err := setcover.Greedy(ctx, setcover.Problem{Matrix: rows})
	if err != nil {
		return nil, err
	}
	// Only a small matrix is searched for each k, so that the report stays quick.
	const mostCells, mostK, mostTime = 100_000, 25, time.Second
	small, start := rows.Classes()*r.goals.covered <= mostCells, time.Now()
	bySize := []bestCoverage{{proven: true}}
	picked, greedily := runningSums(gains), runningSums(greedy.Gains)
	for k := 1; k <= len(gains) || bySize[k-1].goals < r.goals.covered; k++ {
		next := bestCoverage{goals: max(picked[min(k, len(picked)-1)], greedily[min(k, len(greedily)-1)], bySize[k-1].goals)}
		next.proven = k == 1 || next.goals == r.goals.covered
		if left := mostTime - time.Since(start); !next.proven && small && k <= mostK && left > 0 {
			pick, err := setcover.Optimal(ctx, setcover.Problem{Matrix: rows, K: k, TimeLimit: left})
			if err != nil {
				return nil, err
			}
			next = bestCoverage{goals: max(next.goals, pick.Covered), proven: pick.Optimal}
		}
		bySize = append(bySize, next)
	}
	return bySize, nil
}

// runningSums gives the sums of the first 0, 1, 2, … numbers.
func runningSums(numbers []int) []int {
	sums := []int{0}
	for i, n := range numbers {
		sums = append(sums, sums[i]+n)
	}
	return sums
}

// curve sets the best picks that are known against random ones.
func (r *Report) curve() page.Curve {
	random := newRandomPicks(r.in.Suite.Len, r.goals.fullTests)
	curve := page.Curve{
		Chosen: len(r.in.Selection.Tests), Kept: r.goals.kept, Goals: r.goals.covered, RandomNeeds: random.needs(r.goals.kept),
		Enough: slices.IndexFunc(r.bestBySize, func(at bestCoverage) bool { return at.goals == r.goals.covered }),
	}
	last := len(r.bestBySize) - 1
	stride := last/curvePoints + 1
	for k, at := range r.bestBySize {
		// The curve is steepest at its start, so all of the first points are kept.
		if k <= curvePoints/4 || k%stride == 0 || k == curve.Chosen || k == last {
			kept := keptPercent(at.goals, r.goals.covered)
			curve.Points = append(curve.Points, page.Point{Tests: k, Covered: at.goals, Kept: kept, Best: at.proven, Random: random.mean(k)})
		}
	}
	return curve
}
