package grow

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
	"covpipe/internal/run/sancov"
)

// An objective is a relation that one comparison should have.
type objective struct {
	site uint64
	hit  int
	want relation
}

// anyHit lets the site's closest execution count.
const anyHit = -1

// index finds the objective's comparison in a run, and is -1 if the run did not make it.
func (o objective) index(t *testRun) int {
	found := -1
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		matches := c.Site == o.site && (o.hit == anyHit || o.hit == int(c.Hit))
		if matches && (found < 0 || branchDistance(c, o.want) <= branchDistance(&t.Comparisons[found], o.want)) {
			found = i
		}
	}
	return found
}

// in returns the objective's comparison in a run, or nil.
func (o objective) in(t *testRun) *sancov.Comparison {
	if i := o.index(t); i >= 0 {
		return &t.Comparisons[i]
	}
	return nil
}

// distance is zero for a finished run that meets the objective, and infinite for one that does not reach its comparison.
func (o objective) distance(t *testRun) float64 {
	if c := o.in(t); c != nil {
		return min(approachOf(t, c, o.want).distance, math.MaxFloat64)
	}
	return math.Inf(1)
}

func (o objective) isMet(t *testRun) bool {
	c := o.in(t)
	return c != nil && relationOf(c) == o.want
}

func (o objective) closer(a, b *testRun) *testRun {
	if o.distance(b) < o.distance(a) {
		return b
	}
	return a
}

// floatMargin is the share of a float that counts as just beside it.
const floatMargin = 1.0 / 1024

// margin is the gap that is just beside zero.
func margin(c *sancov.Comparison) float64 {
	if c.Kind == sancov.Float {
		return cmp.Or(math.Abs(c.Left-c.Gap), 1) * floatMargin
	}
	return 1
}

// aim is the gap to aim for: zero, or just beside it.
func (o objective) aim(c *sancov.Comparison) float64 { return margin(c) * float64(o.want-equal) }

const (
	// maxLocked bounds how deep repairs nest, and so how many equations are solved together.
	maxLocked = 3
	// These bound the variables that are tried, for an objective of its own and within a repair.
	mostVariables, mostInRepair = 12, 4
	// These raise the rank of a variable that equals an operand, or that stands at the right index.
	operandBonus, indexBonus = 3, 2
)

// solve tries substitutions, and then the alternating variable method: a line search along one variable after another,
// except the locked ones, until the objective is met. It returns the closest run.
func (sr *searcher) solve(t *testRun, o objective, locked []value.Path) *testRun {
	c := o.in(t)
	if c == nil || o.isMet(t) {
		return t
	}
	if c.Hit != sancov.LateHit {
		o.hit = int(c.Hit)
	}
	variables := sr.rankVariables(t, c, locked)
	best := t
	for _, input := range sr.substitutions(t, o, variables) {
		if sr.exhausted() || o.isMet(best) {
			return best
		}
		best = o.closer(best, sr.repair(sr.try(input.Value, t, true), t, o, append(slices.Clip(locked), input.Path)))
	}
	most := mostVariables
	if len(locked) > 0 {
		most = mostInRepair
	}
	for _, v := range variables[:min(len(variables), most)] {
		if sr.exhausted() || o.isMet(best) {
			break
		}
		if current, ok := best.input.At(v.Path); ok {
			line := sr.newLineSearch(best, o, value.Part{Value: current, Path: v.Path}, locked)
			sr.influence(c, v.Path).add(line.search())
			best = line.best
		}
	}
	return best
}

func (sr *searcher) influence(c *sancov.Comparison, p value.Path) *odds {
	known, key := sr.siteOf(c).instruction.influence, fmt.Sprint(p)
	if known[key] == nil {
		known[key] = &odds{}
	}
	return known[key]
}

// rankVariables puts first the variables that equal an operand, stand at the right index, or have moved this gap before.
func (sr *searcher) rankVariables(t *testRun, c *sancov.Comparison, locked []value.Path) []value.Part {
	type ranked struct {
		value.Part
		score float64
	}
	variables := t.input.Variables()
	random.Shuffle(sr.Source, variables)
	var ranking []ranked
	for i, v := range variables {
		const enough = 64
		likely := isOperand(v, c) || isAtIndex(v, c)
		if i >= enough && !likely || slices.ContainsFunc(locked, func(p value.Path) bool { return slices.Equal(p, v.Path) }) {
			continue
		}
		score := sr.influence(c, v.Path).chance() * sr.Real(1, 2)
		if isOperand(v, c) {
			score *= operandBonus
		}
		if isAtIndex(v, c) {
			score *= indexBonus
		}
		ranking = append(ranking, ranked{v, score})
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	return lists.Map(ranking, func(r ranked) value.Part { return r.Part })
}

// isAtIndex reports whether a variable is the item that a loop over its text or list would be at.
func isAtIndex(v value.Part, c *sancov.Comparison) bool {
	if c.Kind == sancov.Letter {
		return v.Type == value.Letter && v.Path[len(v.Path)-1] == int(c.Part) || v.Type == value.String && len(v.Items) == int(c.Part)
	}
	return slices.Contains(v.Path[1:], int(c.Hit))
}

func isOperand(v value.Part, c *sancov.Comparison) bool {
	return v.Type != value.Choice && (v.Number() == c.Left || v.Number() == c.Left-c.Gap)
}
