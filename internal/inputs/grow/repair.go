package grow

import (
	"slices"

	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

// mostRepairs is how many critical branches one repair may mend.
const mostRepairs = 5

// repair leads the run lost back to the objective's comparison, which the run before it still reached. It finds a comparison
// on the way that now goes otherwise, solves that with the variables that are not locked, and goes on to the next.
func (sr *searcher) repair(lost, before *testRun, o objective, locked []value.Path) *testRun {
	t, first := lost, lost
	for step := 0; step < mostRepairs && o.in(t) == nil && len(locked) <= maxLocked && !sr.exhausted(); step++ {
		if step == 1 && sr.OneIn(2) { // The first repair may have used a variable that a later branch needs, so start again without it.
			t, locked = lost, slices.Concat(locked, changedPaths(lost.input, first.input))
		}
		missed, found := sr.criticalBranch(t, before, o)
		if !found {
			break
		}
		t = sr.solve(t, missed, locked)
		if !missed.isMet(t) {
			break
		}
		if step == 0 {
			first = t
		}
	}
	return t
}

// changedPaths lists the variables that have another number in a later input.
func changedPaths(earlier, later value.Value) (paths []value.Path) {
	for _, v := range earlier.Variables() {
		if now, ok := later.At(v.Path); ok && now.Number() != v.Number() {
			paths = append(paths, v.Path)
		}
	}
	return paths
}

// criticalBranch returns the critical branch, as Korel calls it: the last comparison on the way to the objective
// that went another way in t than before. Earlier differences did no harm, since the two runs met again after them.
// If that comparison may only test a flag, the one that set the flag is mostly returned in its place.
func (sr *searcher) criticalBranch(t, before *testRun, o objective) (missed objective, found bool) {
	type execution struct {
		site uint64
		hit  uint8
	}
	made := make(map[execution]*sancov.Comparison, len(t.Comparisons))
	for i, c := range t.Comparisons {
		made[execution{c.Site, c.Hit}] = &t.Comparisons[i]
	}
	for _, c := range slices.Backward(before.Comparisons[:o.index(before)]) {
		now := made[execution{c.Site, c.Hit}]
		if now == nil || c.Hit == sancov.LateHit {
			continue
		}
		// A comparison whose result is stored or returned has the same next block either way.
		maySetFlag := found && relationOf(now) != relationOf(&c) && !sr.siteOf(&c).outcomes.several
		if now.Next == c.Next && !maySetFlag {
			continue
		}
		missed, found = objective{c.Site, int(c.Hit), relationOf(&c)}, true
		if !isFlag(&c) || !isFlag(now) || sr.OneIn(5) {
			break
		}
	}
	return missed, found
}

// isFlag reports whether both operands are 0 or 1.
func isFlag(c *sancov.Comparison) bool {
	isBit := func(x float64) bool { return x == 0 || x == 1 }
	return c.Kind == sancov.Integer && isBit(c.Left) && isBit(c.Left-c.Gap)
}
