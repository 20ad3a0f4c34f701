package report

import (
	"context"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/report/page"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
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
	return min(math.Exp(logFactorial(others)-logFactorial(p.tests)+logFactorial(p.tests-n)-logFactorial(others-n)), 1)
}

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n + 1))
	return v
}

// needs is the fewest tests whose mean rounds to the given number of goals.
func (p randomPicks) needs(goals int) int {
	return sort.Search(p.tests, func(n int) bool { return p.mean(n) >= float64(goals)-0.5 })
}

// bestCoverage is what some number of tests can cover.
type bestCoverage struct {
	// goals is the most that is known, and greedy what the greedy pick covers.
	goals, greedy int
	// proven says that no pick of that size covers more.
	proven bool
}

// findBestCoverage gives the coverage of 0, 1, 2, … tests, up to the pick's size and to where the greedy pick covers all.
func (r *Report) findBestCoverage(ctx context.Context) ([]bestCoverage, error) {
	// Ties must go as they do in a run.
	problem := setcover.Problem{Matrix: r.in.Matrix.Rows, Failed: lists.Members[int](r.in.Matrix.Failed)}
	greedy, err := setcover.Greedy(ctx, problem)
	if err != nil {
		return nil, err
	}
	picked, greedily := runningSums(r.in.Selection.Gains), runningSums(greedy.Gains)
	bySize := make([]bestCoverage, max(len(picked), len(greedily)))
	for k := range bySize {
		at := &bySize[k]
		at.greedy = greedily[min(k, len(greedily)-1)]
		at.goals = max(at.greedy, picked[min(k, len(picked)-1)])
		at.proven = k <= 1 || at.goals == r.goals.covered
	}
	// Only a small matrix is searched for each k, so that the report stays quick. The sizes around the pick's own come first.
	const mostCells, mostK, mostTime = 100_000, 25, time.Second
	if problem.Matrix.Classes()*r.goals.covered > mostCells {
		return bySize, nil
	}
	sizes, start := []int{len(picked) - 1, len(picked) - 2}, time.Now()
	for k := range min(len(bySize), mostK+1) {
		sizes = append(sizes, k)
	}
	for _, k := range sizes {
		problem.K, problem.TimeLimit = k, mostTime-time.Since(start)
		if k < 0 || k > mostK || bySize[k].proven || problem.TimeLimit <= 0 {
			continue
		}
		pick, err := setcover.Optimal(ctx, problem)
		if err != nil {
			return nil, err
		}
		for size := k; size < len(bySize); size++ {
			at := &bySize[size]
			at.goals = max(at.goals, pick.Covered)
			at.proven = at.proven || at.goals == r.goals.covered || size == k && pick.Optimal
		}
	}
	return bySize, nil
}

// enough is the fewest tests that are known to cover every goal.
func (r *Report) enough() int {
	return slices.IndexFunc(r.bestBySize, func(at bestCoverage) bool { return at.goals == r.goals.covered })
}

// provenBest is the coverage or the size of the best pick that the reducer could have made, if the chart's search has proven that.
func (r *Report) provenBest() (best int, proven bool) {
	s := r.in.Selection
	switch {
	case s.Unit != setcover.UnitTests || s.Budget > 0 || s.Required+s.Held > 0:
		return 0, false
	case s.Objective == setcover.MaxCoverage:
		at := r.bestBySize[min(s.K, len(r.bestBySize)-1)]
		return at.goals, at.proven
	}
	enough := r.enough()
	return enough, enough > 0 && r.bestBySize[enough-1].proven
}

// tightened is the selection with the bound that the chart has proven, which a greedy pick's own may fall short of.
func (r *Report) tightened() setcover.Selection {
	s := r.in.Selection
	if best, proven := r.provenBest(); proven && !s.Optimal {
		s.Bound, s.Optimal = int64(best), best == s.Covered
		if s.Objective == setcover.MinCost {
			s.Optimal = s.Bound == s.Cost
		}
	}
	return s
}

// betterPick says, as a further sentence, what the best pick would have done, if that is proven to be more.
func (r *Report) betterPick() string {
	s := r.in.Selection
	switch best, proven := r.provenBest(); {
	case !proven || s.Optimal:
		return ""
	case s.Objective == setcover.MinCost:
		return " The best pick takes " + text.Count(best, "test") + "."
	default:
		return " The best pick of " + comma(s.K) + " keeps " + comma(best) + "."
	}
}

// runningSums gives the sums of the first 0, 1, 2, … numbers.
func runningSums(numbers []int) []int {
	sums := []int{0}
	for i, n := range numbers {
		sums = append(sums, sums[i]+n)
	}
	return sums
}

// curve sets the best picks that are known against greedy and random ones.
func (r *Report) curve() page.Curve {
	random := newRandomPicks(r.in.Suite.Len, r.goals.fullTests)
	curve := page.Curve{
		Chosen: len(r.in.Selection.Tests), Kept: r.goals.kept, Goals: r.goals.covered, Enough: r.enough(),
		GreedyNeeds: slices.IndexFunc(r.bestBySize, func(at bestCoverage) bool { return at.greedy == r.goals.covered }),
	}
	// The matrix holds only a few of each mutant's killers, so it cannot tell what a random pick kills.
	knowsRandom := !r.in.Goals.Has(goalset.Mutant)
	if knowsRandom {
		curve.RandomNeeds = new(random.needs(r.goals.kept))
	}
	last := len(r.bestBySize) - 1
	stride := last/curvePoints + 1
	for k, at := range r.bestBySize {
		// The curve is steepest at its start, so all of the first points are kept.
		if k <= curvePoints/4 || k%stride == 0 || k == curve.Chosen || k == last {
			point := page.Point{
				Tests: k, Covered: at.goals, Kept: keptPercent(at.goals, r.goals.covered), Best: at.proven,
				Greedy: at.greedy, GreedyKept: keptPercent(at.greedy, r.goals.covered),
			}
			if knowsRandom {
				point.Random = new(random.mean(k))
			}
			curve.Points = append(curve.Points, point)
		}
	}
	return curve
}
