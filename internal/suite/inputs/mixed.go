package inputs

import "slices"

var mixedScheme = Scheme{
	Name:    "mixed",
	Summary: "a blend of all sizes, boundaries, related fields, and values that meet the literals and conditions of the sources",
	prepare: prepareMixed,
}

// luckyTests is how many tests in ten are left as luck drew them, so that a
// long plan cannot crowd out what no plan foresees.
const luckyTests = 3

// prepareMixed draws each test by luck, then lets the plans take turns to
// overwrite the values that they care about, until they have all run out.
func prepareMixed(s Spec) maker {
	d := newDraft(s)
	aims, pairs := aimAtConditions(s.Constants.hints.Conditions), pairLiterals(d)
	turns := []*plan{
		aims, pairs, sweepLiterals(d), pairEdges(d), relateByLiterals(d), countUp(d),
		aims, pairs, sweepNotables(d), pairNeighbours(d), sweepKeywords(d), pairNotables(d),
	}
	turn := 0
	return func(test int, r *random) []string {
		d.draw(r)
		turns = slices.DeleteFunc(turns, (*plan).finished)
		if test%10 >= luckyTests && len(turns) > 0 {
			turn = (turn + 1) % len(turns)
			turns[turn].advance(r, d)
		}
		return d.words()
	}
}
