package grow

import (
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/run/sancov"
)

// steer makes candidates, from an input that infects a live mutant or that takes a path which has seldom been chosen.
func (sr *searcher) steer() {
	const tournament = 6
	h := sr.hunt
	path := random.Pick(sr.Source, h.paths)
	for range tournament - 1 {
		if other := random.Pick(sr.Source, h.paths); other.price() < path.price() {
			path = other
		}
	}
	from := random.Pick(sr.Source, path.runs)
	path.spent += from.cost()
	if len(h.live) > 0 && sr.OneIn(3) {
		// A mutant that few inputs infect has had few attempts, and needs the help most.
		m := slices.MinFunc([]*liveMutant{random.Pick(sr.Source, h.live), random.Pick(sr.Source, h.live)}, byAttempts)
		if len(m.witnesses) > 0 {
			from = random.Pick(sr.Source, m.witnesses)
		}
	}
	sr.budget = solveBudget
	random.Weighted(sr.Source, steerings)(sr, from)
}

var steerings = []random.Option[func(sr *searcher, from *testRun)]{
	{Weight: 4, Item: (*searcher).border},
	{Weight: 2, Item: func(sr *searcher, t *testRun) { sr.offer(candidate{testRun: sr.vary(t, sr.Mixer)}) }},
	{Weight: 1, Item: func(sr *searcher, t *testRun) { sr.offer(candidate{testRun: sr.flip(t, len(t.Comparisons), nil)}) }},
}

// border seeks the boundary of one of a run's comparisons. If that has never shown in the output, another
// condition may mask it, so it flips one and seeks the boundary again.
func (sr *searcher) border(t *testRun) {
	const unmaskings = 3
	c := sr.chooseBorder(t)
	if c == nil {
		return
	}
	o := objective{c.Site, int(c.Hit), equal}
	t = sr.straddle(t, o)
	for i := 0; i < unmaskings && !sr.hunt.shown[o.site] && o.in(t) != nil; i++ {
		if flipped := sr.flip(t, o.index(t), nil); flipped != nil && o.in(flipped) != nil && flipped.path() != t.path() {
			t = sr.straddle(flipped, o)
		}
	}
}

// straddle moves an input onto a comparison's boundary and just to either side, as domain testing does. It returns the last of those.
func (sr *searcher) straddle(t *testRun, o objective) *testRun {
	var sides []*testRun
	for _, want := range []relation{equal, less, greater, less} {
		// Where the operands cannot be equal, crossing over and back again ends beside the boundary too.
		if o.want = want; !o.isMet(t) || want == equal {
			if next := sr.solveBriefly(t, o); o.isMet(next) && next.Finished() {
				t, sides = next, append(sides, next)
			}
		}
		if len(sides) == 3 {
			break
		}
	}
	shows := slices.ContainsFunc(sides, func(side *testRun) bool { return side.Behaviour != sides[0].Behaviour })
	for _, side := range sides {
		found := candidate{testRun: side}
		if shows {
			found.decisive, sr.hunt.shown[o.site] = o.site, true
		}
		sr.offer(found)
	}
	return t
}

// chooseBorder prefers a comparison that is cheap to move, and that has seldom been chosen, above all on this path.
func (sr *searcher) chooseBorder(t *testRun) (chosen *sancov.Comparison) {
	path, bordered, total := t.path(), sr.hunt.bordered, 0.0
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		s := sr.siteOf(c)
		if s.instruction.library || len(s.left) == 1 && len(s.right) == 1 {
			continue
		}
		share := s.instruction.flips.chance() / float64((1+int(c.Hit))*(1+bordered[c.Site])*(1+bordered[mix(c.Site, path)]))
		if total += share; sr.Real(0, 1)*total < share {
			chosen = c
		}
	}
	if chosen != nil {
		bordered[chosen.Site]++
		bordered[mix(chosen.Site, path)]++
	}
	return chosen
}
