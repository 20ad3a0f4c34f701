package report

import (
	"maps"
	"math"
	"slices"
	"sort"

	"covpipe/internal/report/page"
)

// curvePoints is about as many points as a chart can tell apart.
const curvePoints = 200

// chance knows what tests drawn at random cover on average.
type chance struct {
	tests int
	// rarities ascend. Each is a number of tests, and goals says how many goals have just so many.
	rarities []int
	goals    map[int]int
}

func newChance(tests int, takers []int) chance {
	goals := map[int]int{}
	for _, n := range takers {
		goals[n]++
	}
	return chance{tests: tests, rarities: slices.Sorted(maps.Keys(goals)), goals: goals}
}

// mean is the exact expectation of the goals that n distinct tests cover.
func (c chance) mean(n int) float64 {
	sum := 0.0
	for _, takers := range c.rarities {
		sum += float64(c.goals[takers]) * (1 - c.miss(takers, n))
	}
	return sum
}

// miss is the probability that n tests hold none of a goal's fullTests: C(N-takers, n) / C(N, n).
func (c chance) miss(takers, n int) float64 {
	const hopeless = 40 // the probability is below exp(-takers·n/N), which is then lost in rounding
	others := c.tests - takers
	if n > others || takers*n > hopeless*c.tests {
		return 0
	}
	return math.Exp(logFactorial(others) - logFactorial(c.tests) + logFactorial(c.tests-n) - logFactorial(others-n))
}

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n + 1))
	return v
}

// needs is the fewest tests whose mean rounds to the given number of goals.
func (c chance) needs(goals int) int {
	return sort.Search(c.tests, func(n int) bool { return c.mean(n) >= float64(goals)-0.5 })
}

// curve follows the pick, and then its sequel up to the full suite's coverage.
func (r *Report) curve() page.Curve {
	chosen := len(r.in.Selection.Tests)
	gains := slices.Concat(r.in.Selection.Gains, r.goals.sequel)
	random := newChance(r.in.Suite.Len, r.goals.fullTests)
	curve := page.Curve{Chosen: chosen, Goals: r.goals.covered, RandomNeeds: random.needs(r.goals.kept), Points: []page.Point{{}}}
	stride := len(gains)/curvePoints + 1
	covered := 0
	for i, gain := range gains {
		covered += gain
		// The curve is steepest at its start, so all of the first points are kept.
		if n := i + 1; n <= curvePoints/4 || n%stride == 0 || n == chosen || n == len(gains) {
			point := page.Point{Tests: n, Covered: covered, Kept: keptPercent(covered, r.goals.covered), Random: random.mean(n)}
			curve.Points = append(curve.Points, point)
		}
	}
	return curve
}
