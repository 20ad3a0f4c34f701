package generate

import (
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// Mixed is the scheme that uses the program's literals.
var Mixed = Scheme{
	Name:    "mixed",
	Summary: "a blend of all sizes, boundaries, related fields, patterned lists and strings, and the literals of the sources",
	prepare: prepareMixed,
}

// randomTests is how many tests in ten stay purely random, so that a long plan cannot use up the suite.
const randomTests = 3

// prepareMixed draws each test at random, then lets the plans take turns to
// overwrite the values that they care about, until they have all run out.
func prepareMixed(s Spec, r *random.Source) func(test int) value.Value {
	m := NewMixer(s, r)
	p := planner{m, s.Input, literalPairs(s.Literals, m.numbers)}
	pairs := p.pairLiterals()
	plans := []*plan{
		pairs, p.sweepLiterals(), p.pairEdges(), p.relateByLiterals(), p.countUp(),
		pairs, p.sweepSpecialNumbers(), p.pairNeighbours(), p.sweepKeywords(), p.pairSpecialNumbers(),
	}
	turn := 0
	return func(test int) value.Value {
		input := m.drawInput(s.Input)
		plans = slices.DeleteFunc(plans, (*plan).finished)
		if test%10 >= randomTests && len(plans) > 0 {
			turn = (turn + 1) % len(plans)
			plans[turn].apply(plans[turn].done, &input)
			plans[turn].done++
		}
		return input
	}
}
