package page

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/lists"
)

// Curve is the most coverage that is known to be within reach of each number of tests.
type Curve struct {
	// Points ascend from no tests to the full suite's coverage, and include Chosen.
	Points []Point
	// Chosen and Kept count the tests and the goals of the pick.
	Chosen, Kept int
	// Goals is the full suite's coverage, and Enough the fewest tests that are known to have it.
	Goals, Enough int
	// GreedyNeeds is how many tests the greedy pick takes for that.
	GreedyNeeds int
	// RandomNeeds is how many random tests cover as much as the chosen ones. It is nil if nothing is known of random picks.
	RandomNeeds *int
}

// Point is what a number of tests covers at best, when picked greedily, and on average when drawn at random.
type Point struct {
	Tests   int    `json:"tests"`
	Covered int    `json:"covered"`
	Kept    string `json:"kept"`
	// Best says that no pick of this size covers more.
	Best       bool     `json:"best"`
	Greedy     int      `json:"greedy"`
	GreedyKept string   `json:"greedyKept"`
	Random     *float64 `json:"random"`
}

// Exact reports whether every point is proven best.
func (c Curve) Exact() bool {
	return !slices.ContainsFunc(c.Points, func(p Point) bool { return !p.Best })
}

// Last is the point of full coverage.
func (c Curve) Last() Point { return c.Points[len(c.Points)-1] }

// ChosenAt is the place of the pick among the points.
func (c Curve) ChosenAt() int {
	return slices.IndexFunc(c.Points, func(p Point) bool { return p.Tests == c.Chosen })
}

// X is how far from the left a number of tests stands, from 0 to 1.
func (c Curve) X(tests int) float64 { return float64(tests) / float64(max(c.Last().Tests, 1)) }

// Y is how far from the top a number of goals stands, from 0 to 1.
func (c Curve) Y(goals int) float64 { return c.depth(float64(goals)) }

func (c Curve) depth(goals float64) float64 { return 1 - goals/float64(max(c.Goals, 1)) }

// Best is the line of the best picks, in a unit square.
func (c Curve) Best() string { return c.line(func(p Point) float64 { return c.Y(p.Covered) }) }

// Greedy is the line of the greedy picks. It is empty if they are as good as any.
func (c Curve) Greedy() string {
	if !slices.ContainsFunc(c.Points, func(p Point) bool { return p.Greedy < p.Covered }) {
		return ""
	}
	return c.line(func(p Point) float64 { return c.Y(p.Greedy) })
}

// Random is the line of the mean random pick.
func (c Curve) Random() string { return c.line(func(p Point) float64 { return c.depth(*p.Random) }) }

func (c Curve) line(y func(Point) float64) string {
	return strings.Join(lists.Map(c.Points, func(p Point) string { return fmt.Sprintf("%.4f,%.4f", c.X(p.Tests), y(p)) }), " ")
}

// Ticks are round numbers of tests, few enough for a narrow screen.
func (c Curve) Ticks() []int {
	const most = 10
	end, step := c.Last().Tests, 1
	for i := 0; end/step > most; i++ {
		step = step * [...]int{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, 20, …
	}
	var ticks []int
	for tick := 0; tick <= end; tick += step {
		ticks = append(ticks, tick)
	}
	return ticks
}
