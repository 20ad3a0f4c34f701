package grow

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"covpipe/internal/lists"
	"covpipe/internal/run/sancov"
)

// A goal is a relation that one comparison should have.
type goal struct {
	site uint64
	hit  int
	want relation
}

// anyHit lets the site's closest execution count.
const anyHit = -1

// index finds the goal's comparison in a trial, and is -1 if the run did not make it.
func (g goal) index(t *trial) int {
	found := -1
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		matches := c.Site == g.site && (g.hit == anyHit || g.hit == int(c.Hit))
		if matches && (found < 0 || distance(c, g.want) <= distance(&t.Comparisons[found], g.want)) {
			found = i
		}
	}
	return found
}

// in returns the goal's comparison in a trial, or nil.
func (g goal) in(t *trial) *sancov.Comparison {
	if i := g.index(t); i >= 0 {
		return &t.Comparisons[i]
	}
	return nil
}

// distance is zero for a finished run that meets the goal, and infinite for one that does not reach its comparison.
func (g goal) distance(t *trial) float64 {
	if c := g.in(t); c != nil {
		return min(approachOf(t, c, g.want).distance, math.MaxFloat64)
	}
	return math.Inf(1)
}

func (g goal) isMet(t *trial) bool {
	c := g.in(t)
	return c != nil && relationOf(c) == g.want
}

func (g goal) closer(a, b *trial) *trial {
	if g.distance(b) < g.distance(a) {
		return b
	}
	return a
}

// aim is the gap to aim for: zero, or just beside it.
func (g goal) aim(c *sancov.Comparison) float64 {
	margin := 1.0
	if c.Kind == sancov.Float {
		margin = cmp.Or(math.Abs(c.Left-c.Gap), 1) / 1024
	}
	return margin * float64(g.want-equal)
}

// maxLocked bounds how deep repairs nest, and so how many equations are solved together.
const maxLocked = 3

// solve changes one variable after another, except the locked ones, until the goal is met. It returns the closest trial.
func (l *lane) solve(t *trial, g goal, locked []path) *trial {
	c := g.in(t)
	if c == nil || g.isMet(t) {
		return t
	}
	if c.Hit != sancov.LateHit {
		g.hit = int(c.Hit)
	}
	variables := l.rankVariables(t, c, locked)
	best := t
	for _, input := range l.substitutions(t, g, variables) {
		if l.exhausted() || g.isMet(best) {
			return best
		}
		best = g.closer(best, l.repair(l.try(input.value, t, true), t, g, append(slices.Clip(locked), input.path)))
	}
	most := 12
	if len(locked) > 0 {
		most = 4
	}
	for _, v := range variables[:min(len(variables), most)] {
		if l.exhausted() || g.isMet(best) {
			break
		}
		if current, ok := best.input.at(v.path); ok {
			line := l.newLineSearch(best, g, part{current, v.path}, locked)
			l.influence(c, v.path).add(line.search())
			best = line.best
		}
	}
	return best
}

func (l *lane) influence(c *sancov.Comparison, p path) *odds {
	known, key := l.siteOf(c).place.influence, fmt.Sprint(p)
	if known[key] == nil {
		known[key] = &odds{}
	}
	return known[key]
}

// rankVariables puts first the variables that equal an operand, stand at the right index, or have moved this gap before.
func (l *lane) rankVariables(t *trial, c *sancov.Comparison, locked []path) []part {
	type ranked struct {
		part
		score float64
	}
	variables := t.input.variables()
	l.Shuffle(len(variables), func(i, j int) { variables[i], variables[j] = variables[j], variables[i] })
	var ranking []ranked
	for i, v := range variables {
		const enough = 64
		likely := isOperand(v, c) || isAtIndex(v, c)
		if i >= enough && !likely || slices.ContainsFunc(locked, func(p path) bool { return slices.Equal(p, v.path) }) {
			continue
		}
		score := l.influence(c, v.path).chance() * (1 + l.Float64())
		if isOperand(v, c) {
			score *= 3
		}
		if isAtIndex(v, c) {
			score *= 2
		}
		ranking = append(ranking, ranked{v, score})
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	return lists.Map(ranking, func(r ranked) part { return r.part })
}

// isAtIndex reports whether a variable is the item that a loop over its text or list would be at.
func isAtIndex(v part, c *sancov.Comparison) bool {
	if c.Kind == sancov.Letter {
		return v.shape.kind == letter && v.path[len(v.path)-1] == int(c.Part)
	}
	return slices.Contains(v.path[1:], int(c.Hit))
}

func isOperand(v part, c *sancov.Comparison) bool {
	return v.shape.kind != choice && (v.number() == c.Left || v.number() == c.Left-c.Gap)
}
