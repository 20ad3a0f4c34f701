package inputs

import "slices"

var mixedScheme = Scheme{
	Name:    "mixed",
	Summary: "a blend of all sizes, boundaries, related fields, and values that meet the literals and conditions of the sources",
	prepare: prepareMixed,
}

// randomTests is how many tests in ten stay purely random, so that a long plan
// cannot use up the suite.
const randomTests = 3

// prepareMixed draws each test at random, then lets the plans take turns to
// overwrite the values that they care about, until they have all run out.
func prepareMixed(s Spec) generator {
	d := newDraft(s)
	solutions, pairs := solveConditions(s.Constants.Hints.Conditions), pairLiterals(d)
	turns := []*plan{
		solutions, pairs, sweepLiterals(d), pairEdges(d), relateByLiterals(d), countUp(d),
		solutions, pairs, sweepSpecialNumbers(d), pairNeighbours(d), sweepKeywords(d), pairSpecialNumbers(d),
	}
	turn := 0
	return func(test int, r *random) []string {
		d.draw(r)
		turns = slices.DeleteFunc(turns, (*plan).finished)
		if test%10 >= randomTests && len(turns) > 0 {
			turn = (turn + 1) % len(turns)
			turns[turn].advance(r, d)
		}
		return d.words()
	}
}
