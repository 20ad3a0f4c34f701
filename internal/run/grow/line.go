package grow

import (
	"cmp"
	"math"
	"slices"

	"covpipe/internal/run/sancov"
)

// A lineSearch looks along one variable for the step at which a comparison's gap meets a goal.
type lineSearch struct {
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
	// measuring says that the search goes on although its goal is met.
	measuring bool
}

// A point says by how much the gap misses the aim after a step.
type point struct{ step, miss float64 }

func compareMisses(a, b point) int { return cmp.Compare(math.Abs(a.miss), math.Abs(b.miss)) }

func (l *lane) newLineSearch(from *trial, g goal, variable part, locked []path) *lineSearch {
	c := g.in(from)
	ls := &lineSearch{
		lane: l, from: from, goal: g, variable: variable, locked: append(slices.Clip(locked), variable.path),
		aim: g.aim(c), visited: map[float64]bool{0: true}, best: from,
	}
	ls.points = []point{{0, c.Gap - ls.aim}}
	if variable.shape.kind != float {
		ls.stride = 1
	}
	return ls
}

func (ls *lineSearch) done() bool { return ls.exhausted() || !ls.measuring && ls.goal.isMet(ls.best) }

// search reports whether the variable moves the gap at all.
func (ls *lineSearch) search() bool {
	if ls.variable.shape.kind == choice { // Words have no order.
		for _, i := range ls.Perm(len(ls.variable.shape.words))[:min(len(ls.variable.shape.words), 8)] {
			ls.visit(float64(i)-ls.variable.number(), false)
		}
		return ls.moves()
	}
	ls.probe()
	if !ls.moves() {
		return false
	}
	mayWrap := ls.variable.shape.kind == integer && ls.goal.in(ls.from).Kind != sancov.Float
	ls.converge(1) // One step is enough for a straight line.
	if mayWrap && !ls.done() {
		ls.solveRemainder()
	}
	ls.converge(solveBudget)
	if mayWrap && ls.wraps() {
		ls.combine()
	}
	return true
}

func (ls *lineSearch) moves() bool {
	return slices.ContainsFunc(ls.points, func(p point) bool { return p.miss != ls.points[0].miss })
}

// visit runs the input after a step, and reports whether that gave a new point.
func (ls *lineSearch) visit(step float64, repair bool) bool {
	if ls.stride != 0 {
		step = math.Round(step/ls.stride) * ls.stride
	}
	moved := ls.shift(ls.variable.value, step)
	step = moved.minus(ls.variable.value)
	if ls.visited[step] || ls.done() {
		return false
	}
	ls.visited[step] = true
	t := ls.try(ls.from.input.with(ls.variable.path, moved), ls.from, false)
	if ls.goal.in(t) == nil {
		ls.lost = t
		if repair {
			t = ls.repair(t, ls.from, ls.goal, ls.locked)
		}
	}
	c := ls.goal.in(t)
	if c == nil {
		return false
	}
	ls.best = ls.goal.closer(ls.best, t)
	ls.points = append(ls.points, point{step, c.Gap - ls.aim})
	slices.SortFunc(ls.points, func(a, b point) int { return cmp.Compare(a.step, b.step) })
	return true
}

// visitEither takes a step, or else the opposite one, and reports whether either gave a new point.
func (ls *lineSearch) visitEither(step float64) bool {
	return ls.visit(step, false) || ls.visit(-step, false)
}

// probe looks for a second point, which gives the slope.
func (ls *lineSearch) probe() {
	_, width := math.Frexp(ls.variable.number())
	unit := ls.sign()
	if s := ls.variable.shape; s.kind == float {
		_, room := math.Frexp(s.high/2 - s.low/2)
		unit = math.Ldexp(unit, min(max(width, 0), room)-6)
	}
	// If both neighbours leave the path, an equation holds the variable: another variable must move with it,
	// or it is a remainder, and only some steps keep it.
	reached := ls.visitEither(unit)
	if !reached && ls.lost != nil {
		ls.visited = map[float64]bool{0: true}
		reached = ls.visit(unit, true) || ls.variable.shape.kind == integer && ls.findStride()
	}
	if reached && !ls.moves() { // The program may divide the variable, or drop some of its bits.
		far := math.Ldexp(ls.sign()*(1+ls.Float64()), 2+ls.IntN(max(width, 10))) * max(ls.stride, 1)
		// A loop over the digits of a number looks at the next one in each round.
		if digit := math.Pow10(ls.goal.hit); ls.goal.hit > 0 && digit <= math.Abs(ls.variable.number()) && ls.stride == 1 && !ls.oneIn(3) {
			far = unit * digit
		}
		ls.visitEither(far)
	}
}

// converge uses the secant method until the aim lies between two points, and then narrows them down.
func (ls *lineSearch) converge(rounds int) {
	for round, idle := 0, 0; round < rounds && idle < 4 && !ls.done(); round++ {
		a, b, between := ls.nearestTwo()
		step := a.step - a.miss*(b.step-a.step)/(b.miss-a.miss)
		if between && round%3 == 2 { // Halving bounds the work where the gap is far from a straight line.
			step = (a.step + b.step) / 2
		}
		if math.IsNaN(step) {
			return
		}
		before := ls.best
		// A step may round to one that was tried, and a step that leaves the path may be too long.
		moved := ls.visit(step, true) || ls.visit(a.step+math.Copysign(ls.stride, step-a.step), false) || ls.visit((a.step+step)/2, false)
		idle++
		if ls.best != before && (between || ls.goal.distance(ls.best) < 0.9*ls.goal.distance(before)) {
			idle = 0
		}
		if !moved {
			return
		}
	}
}

// nearestTwo returns the point that misses least, and a second one to draw a secant through.
// That is a neighbour on the other side of the aim if there is one, and else the nearest with another gap.
func (ls *lineSearch) nearestTwo() (a, b point, between bool) {
	a = slices.MinFunc(ls.points, compareMisses)
	i := slices.Index(ls.points, a)
	for _, p := range ls.points[max(i-1, 0):min(i+2, len(ls.points))] {
		if p.miss*a.miss < 0 {
			return a, p, true
		}
	}
	b.step = math.Inf(1)
	for _, p := range ls.points {
		if p.miss != a.miss && math.Abs(p.step-a.step) < math.Abs(b.step-a.step) {
			b = p
		}
	}
	return a, b, false
}
