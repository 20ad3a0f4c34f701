package grow

import (
	"cmp"
	"math"
	"slices"

	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

const (
	// mostWords is how many words of a choice are tried.
	mostWords = 8
	// A float's first step is so many bits smaller than its value or its range.
	firstStepBits = 6
	// A step that must get past a division has at least leastFarBits, and up to farBits more, or as many as the value.
	leastFarBits, farBits = 2, 10
	// patience is how many rounds in a row may fail to shrink the distance to the share progress.
	patience, progress = 4, 0.9
	// bisectEvery bounds the work where the gap is far from a straight line.
	bisectEvery = 3
)

// A lineSearch looks along one variable for the step at which a comparison's gap meets its objective.
type lineSearch struct {
	*searcher
	from      *testRun
	objective objective
	variable  value.Part
	// locked has the variable too, so that a repair does not undo a step.
	locked []value.Path
	aim    float64
	// stride is what all steps are multiples of. It is zero for a float.
	stride float64
	// points are in the order of their steps.
	points []point
	// visited has every step that was run, and lost is the last run that did not reach the comparison.
	visited map[float64]bool
	lost    *testRun
	best    *testRun
	// measuring says that the search goes on although its objective is met.
	measuring bool
}

// A point says by how much the gap misses the aim after a step.
type point struct{ step, miss float64 }

func compareMisses(a, b point) int { return cmp.Compare(math.Abs(a.miss), math.Abs(b.miss)) }

func (sr *searcher) newLineSearch(from *testRun, o objective, variable value.Part, locked []value.Path) *lineSearch {
	c := o.in(from)
	ls := &lineSearch{
		searcher: sr, from: from, objective: o, variable: variable, locked: append(slices.Clip(locked), variable.Path),
		aim: o.aim(c), visited: map[float64]bool{0: true}, best: from,
	}
	ls.points = []point{{0, c.Gap - ls.aim}}
	if variable.Type != value.Float {
		ls.stride = 1
	}
	return ls
}

func (ls *lineSearch) done() bool {
	return ls.exhausted() || !ls.measuring && ls.objective.isMet(ls.best)
}

// search reports whether the variable moves the gap at all.
func (ls *lineSearch) search() bool {
	if ls.variable.Type == value.Choice { // Words have no order.
		first := ls.Below(len(ls.variable.Words))
		for i := range min(len(ls.variable.Words), mostWords) {
			ls.visit(float64((first+i)%len(ls.variable.Words))-ls.variable.Number(), false)
		}
		return ls.moves()
	}
	ls.probe()
	if !ls.moves() {
		return false
	}
	mayWrap := ls.variable.Type == value.Int && ls.objective.in(ls.from).Kind != sancov.Float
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
	moved := ls.Shift(ls.variable.Value, step)
	step = moved.Minus(ls.variable.Value)
	if ls.visited[step] || ls.done() {
		return false
	}
	ls.visited[step] = true
	t := ls.try(ls.from.input.With(ls.variable.Path, moved), ls.from, false)
	if ls.objective.in(t) == nil {
		ls.lost = t
		if repair {
			t = ls.repair(t, ls.from, ls.objective, ls.locked)
		}
	}
	c := ls.objective.in(t)
	if c == nil {
		return false
	}
	ls.best = ls.objective.closer(ls.best, t)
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
	_, width := math.Frexp(ls.variable.Number())
	unit := ls.Sign()
	if s := ls.variable; s.Type == value.Float {
		_, room := math.Frexp(s.High/2 - s.Low/2)
		unit = math.Ldexp(unit, min(max(width, 0), room)-firstStepBits)
	}
	// If both neighbours leave the path, an equation holds the variable: another variable must move with it,
	// or it is a remainder, and only some steps keep it.
	reached := ls.visitEither(unit)
	if !reached && ls.lost != nil {
		ls.visited = map[float64]bool{0: true}
		reached = ls.visit(unit, true) || ls.variable.Type == value.Int && ls.findStride()
	}
	if reached && !ls.moves() { // The program may divide the variable, or drop some of its bits.
		far := math.Ldexp(ls.Sign()*ls.Real(1, 2), leastFarBits+ls.Below(max(width, farBits))) * max(ls.stride, 1)
		// A loop over the digits of a number looks at the next one in each round.
		digit := math.Pow10(ls.objective.hit)
		if ls.objective.hit > 0 && digit <= math.Abs(ls.variable.Number()) && ls.stride == 1 && !ls.OneIn(3) {
			far = unit * digit
		}
		ls.visitEither(far)
	}
}

// converge uses the secant method until the aim lies between two points, and then narrows them down.
func (ls *lineSearch) converge(rounds int) {
	for round, idle := 0, 0; round < rounds && idle < patience && !ls.done(); round++ {
		a, b, between := ls.nearestTwo()
		step := a.step - a.miss*(b.step-a.step)/(b.miss-a.miss)
		if between && (round+1)%bisectEvery == 0 {
			step = (a.step + b.step) / 2
		}
		if math.IsNaN(step) {
			return
		}
		before := ls.best
		// A step may round to one that was tried, and a step that leaves the path may be too long.
		moved := ls.visit(step, true) || ls.visit(a.step+math.Copysign(ls.stride, step-a.step), false) || ls.visit((a.step+step)/2, false)
		idle++
		if ls.best != before && (between || ls.objective.distance(ls.best) < progress*ls.objective.distance(before)) {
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
