package grow

import (
	"slices"

	"covpipe/internal/run/sancov"
)

// repair leads the trial lost back to the goal's comparison, which the trial before it still reached. It finds a comparison
// on the way that now goes otherwise, solves that with the variables that are not locked, and goes on to the next.
func (l *lane) repair(lost, before *trial, g goal, locked []path) *trial {
	t, first := lost, lost
	for step := 0; step < 5 && g.in(t) == nil && len(locked) <= maxLocked && !l.exhausted(); step++ {
		if step == 1 && l.oneIn(2) { // The first repair may have used a variable that a later turn needs, so start again without it.
			t, locked = lost, slices.Concat(locked, changedPaths(lost.input, first.input))
		}
		missed, found := l.missedTurn(t, before, g)
		if !found {
			break
		}
		t = l.solve(t, missed, locked)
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
func changedPaths(earlier, later value) (paths []path) {
	for _, v := range earlier.variables() {
		if now, ok := later.at(v.path); ok && now.number() != v.number() {
			paths = append(paths, v.path)
		}
	}
	return paths
}

// missedTurn returns the last comparison on the way to the goal that went another way in t than before.
// Earlier differences did no harm, since the two runs met again after them. If that comparison
// may only test a flag, the one that set the flag is mostly returned in its place.
func (l *lane) missedTurn(t, before *trial, g goal) (missed goal, found bool) {
	type execution struct {
		site uint64
		hit  uint8
	}
	made := make(map[execution]*sancov.Comparison, len(t.Comparisons))
	for i, c := range t.Comparisons {
		made[execution{c.Site, c.Hit}] = &t.Comparisons[i]
	}
	for _, c := range slices.Backward(before.Comparisons[:g.index(before)]) {
		now := made[execution{c.Site, c.Hit}]
		if now == nil || c.Hit == sancov.LateHit {
			continue
		}
		// A comparison whose result is stored or returned has the same next block either way.
		maySetFlag := found && relationOf(now) != relationOf(&c) && !l.siteOf(&c).outcomes.several
		if now.Next == c.Next && !maySetFlag {
			continue
		}
		missed, found = goal{c.Site, int(c.Hit), relationOf(&c)}, true
		if !isFlag(&c) || !isFlag(now) || l.oneIn(5) {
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
