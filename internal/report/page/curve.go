package page

import (
	"fmt"
	"slices"
	"strings"
)

// Curve is coverage against the number of tests.
type Curve struct {
	// Points ascend from no tests to the full suite's coverage, and include Chosen.
	Points []Point
	Chosen int
	// Goals is the full suite's coverage.
	Goals int
	// RandomNeeds is how many random tests cover as much as the chosen ones.
	RandomNeeds int
}

// Point is what a number of tests covers when picked, and on average when drawn at random.
type Point struct {
	Tests   int     `json:"tests"`
	Covered int     `json:"covered"`
	Kept    string  `json:"kept"`
	Random  float64 `json:"random"`
}

// Last is the point of full coverage.
func (c Curve) Last() Point { return c.Points[len(c.Points)-1] }

// ChosenAt is the place of the pick among the points.
func (c Curve) ChosenAt() int {
	return slices.IndexFunc(c.Points, func(p Point) bool { return p.Tests == c.Chosen })
}

// X is how far from the left a number of tests stands, from 0 to 1.
func (c Curve) X(tests int) float64 { return float64(tests) / float64(max(c.Last().Tests, 1)) }

// Y is how far from the top a point stands, from 0 to 1.
func (c Curve) Y(p Point) float64 { return c.depth(float64(p.Covered)) }

func (c Curve) depth(goals float64) float64 { return 1 - goals/float64(max(c.Goals, 1)) }

// Picked is the line through the chosen tests, in a unit square.
func (c Curve) Picked() string { return c.line(c.Points[:c.ChosenAt()+1], c.Y) }

// Sequel is the line from the pick to full coverage.
func (c Curve) Sequel() string { return c.line(c.Points[c.ChosenAt():], c.Y) }

// Random is the line of the mean random pick.
func (c Curve) Random() string {
	return c.line(c.Points, func(p Point) float64 { return c.depth(p.Random) })
}

func (c Curve) line(points []Point, y func(Point) float64) string {
	pairs := make([]string, len(points))
	for i, p := range points {
		pairs[i] = fmt.Sprintf("%.4f,%.4f", c.X(p.Tests), y(p))
	}
	return strings.Join(pairs, " ")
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
