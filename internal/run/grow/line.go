package grow

import (
	"cmp"
	"math"
	"slices"

	"covpipe/internal/run/sancov"
)

// A line is a search along one variable for the step at which a comparison's gap meets a goal.
type line struct {
	*lane
	from     *trial
	goal     goal
	variable part
	// locked has the variable too, so that a repair does not undo a step.
	locked []path
	aim    float64
	// stride is what all steps are multiples of. It is zero for a float.
	stride float64
	// points are in the order of their steps.
	points []point
	// visited has every step that was run, and lost is the last trial that did not reach the comparison.
	visited map[float64]bool
	lost    *trial
	best    *trial
	// measuring says that the line goes on although its goal is met.
	measuring bool
}

// A point says by how much the gap misses the aim after a step.
type point struct{ step, miss float64 }

func compareMisses(a, b point) int { return cmp.Compare(math.Abs(a.miss), math.Abs(b.miss)) }

func (l *lane) newLine(from *trial, g goal, variable part, locked []path) *line {
	c := g.in(from)
	n := &line{
		lane: l, from: from, goal: g, variable: variable, locked: append(slices.Clip(locked), variable.path),
		aim: g.aim(c), visited: map[float64]bool{0: true}, best: from,
	}
	n.points = []point{{0, c.Gap - n.aim}}
	if variable.shape.kind != float {
		n.stride = 1
	}
	return n
}

func (n *line) done() bool { return n.exhausted() || !n.measuring && n.goal.isMet(n.best) }

// search reports whether the variable moves the gap at all.
func (n *line) search() bool {
	if n.variable.shape.kind == choice { // Words have no order.
		for _, i := range n.Perm(len(n.variable.shape.words))[:min(len(n.variable.shape.words), 8)] {
			n.visit(float64(i)-n.variable.number(), false)
		}
		return n.moves()
	}
	n.probe()
	if !n.moves() {
		return false
	}
	mayWrap := n.variable.shape.kind == integer && n.goal.in(n.from).Kind != sancov.Float
	n.converge(1) // One step is enough for a straight line.
	if mayWrap && !n.done() {
		n.solveRemainder()
	}
	n.converge(solveBudget)
	if mayWrap && n.wraps() {
		n.combine()
	}
	return true
}

func (n *line) moves() bool {
	return slices.ContainsFunc(n.points, func(p point) bool { return p.miss != n.points[0].miss })
}

// visit runs the input after a step, and reports whether that gave a new point.
func (n *line) visit(step float64, repair bool) bool {
	if n.stride != 0 {
		step = math.Round(step/n.stride) * n.stride
	}
	moved := n.shift(n.variable.value, step)
	step = moved.minus(n.variable.value)
	if n.visited[step] || n.done() {
		return false
	}
	n.visited[step] = true
	t := n.try(n.from.input.with(n.variable.path, moved), n.from, false)
	if n.goal.in(t) == nil {
		n.lost = t
		if repair {
			t = n.repair(t, n.from, n.goal, n.locked)
		}
	}
	c := n.goal.in(t)
	if c == nil {
		return false
	}
	n.best = n.goal.closer(n.best, t)
	n.points = append(n.points, point{step, c.Gap - n.aim})
	slices.SortFunc(n.points, func(a, b point) int { return cmp.Compare(a.step, b.step) })
	return true
}

// probe looks for a second point, which gives the slope.
func (n *line) probe() {
	_, width := math.Frexp(n.variable.number())
	unit := n.sign()
	if s := n.variable.shape; s.kind == float {
		_, room := math.Frexp(s.high/2 - s.low/2)
		unit = math.Ldexp(unit, min(max(width, 0), room)-6)
	}
	// If both neighbours leave the path, an equation holds the variable: another variable must move with it,
	// or it is a remainder, and only some steps keep it.
	reached := n.visit(unit, false) || n.visit(-unit, false)
	if !reached && n.lost != nil {
		n.visited = map[float64]bool{0: true}
		reached = n.visit(unit, true) || n.variable.shape.kind == integer && n.findStride()
	}
	if reached && !n.moves() { // The program may divide the variable, or drop some of its bits.
		far := math.Ldexp(n.sign()*(1+n.Float64()), 2+n.IntN(max(width, 10))) * max(n.stride, 1)
		// A loop over the digits of a number looks at the next one in each round.
		if digit := math.Pow10(n.goal.hit); n.goal.hit > 0 && digit <= math.Abs(n.variable.number()) && n.stride == 1 && !n.oneIn(3) {
			far = unit * digit
		}
		_ = n.visit(far, false) || n.visit(-far, false)
	}
}

// converge uses the secant method until the aim lies between two points, and then narrows them down.
func (n *line) converge(rounds int) {
	for round, idle := 0, 0; round < rounds && idle < 4 && !n.done(); round++ {
		a, b, between := n.nearestTwo()
		step := a.step - a.miss*(b.step-a.step)/(b.miss-a.miss)
		if between && round%3 == 2 { // Halving bounds the work where the gap is far from a straight line.
			step = (a.step + b.step) / 2
		}
		if math.IsNaN(step) {
			return
		}
		before := n.best
		// A step may round to one that was tried, and a step that leaves the path may be too long.
		moved := n.visit(step, true) || n.visit(a.step+math.Copysign(n.stride, step-a.step), false) || n.visit((a.step+step)/2, false)
		idle++
		if n.best != before && (between || n.goal.distance(n.best) < 0.9*n.goal.distance(before)) {
			idle = 0
		}
		if !moved {
			return
		}
	}
}

// nearestTwo returns the point that misses least, and a second one to draw a secant through.
// That is a neighbour on the other side of the aim if there is one, and else the nearest with another gap.
func (n *line) nearestTwo() (a, b point, between bool) {
	a = slices.MinFunc(n.points, compareMisses)
	i := slices.Index(n.points, a)
	for _, p := range n.points[max(i-1, 0):min(i+2, len(n.points))] {
		if p.miss*a.miss < 0 {
			return a, p, true
		}
	}
	b.step = math.Inf(1)
	for _, p := range n.points {
		if p.miss != a.miss && math.Abs(p.step-a.step) < math.Abs(b.step-a.step) {
			b = p
		}
	}
	return a, b, false
}
