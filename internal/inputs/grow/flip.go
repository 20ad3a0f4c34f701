package grow

import (
	"math"

	"covpipe/internal/run/sancov"
)

// The weights by which a comparison is chosen for a flip.
const (
	// halfWeightAt is how many comparisons away from the preferred one the weight is halved.
	halfWeightAt = 8
	// helpedBonus is for each time that the same flip brought the objective closer.
	helpedBonus = 30
	// These divide the weight of a comparison of computed values, and of one that is unlikely to matter.
	computedPenalty, libraryPenalty = 4, 16
)

// flip sends one of a run's comparisons another way, and returns the new run or nil. It prefers the comparisons near
// an index. If it serves an objective, it learns which flips bring that objective closer, such as those that add to a count.
func (sr *searcher) flip(t *testRun, near int, serves *objective) *testRun {
	helpful := map[objective]*odds{}
	if serves != nil {
		helpful = sr.targets.sites[serves.site].helpful
	}
	chosen, found := sr.chooseFlip(t, near, helpful)
	if !found {
		return nil
	}
	flipped := sr.solveBriefly(t, chosen)
	sr.targets.sites[chosen.site].instruction.flips.add(chosen.isMet(flipped))
	if key := (objective{chosen.site, anyHit, chosen.want}); serves != nil {
		if helpful[key] == nil {
			helpful[key] = &odds{}
		}
		helpful[key].add(serves.distance(flipped) < serves.distance(t))
	}
	return flipped
}

// chooseFlip draws among all the ways in which the run's comparisons could have gone instead.
func (sr *searcher) chooseFlip(t *testRun, near int, helpful map[objective]*odds) (chosen objective, found bool) {
	numbers := map[float64]bool{}
	for _, v := range t.input.Variables() {
		numbers[v.Number()] = true
	}
	total := 0.0
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		s := sr.siteOf(c)
		weight := s.flipWeight(c, numbers) / (halfWeightAt + math.Abs(float64(i-near)))
		for _, want := range s.otherWays(c) {
			share := weight
			if past := helpful[objective{c.Site, anyHit, want}]; past != nil {
				share *= (1 + helpedBonus*float64(past.wins)) / (1 + float64(past.tries)/2)
			}
			total += share
			if sr.Real(0, 1)*total < share {
				chosen, found = objective{c.Site, int(c.Hit), want}, true
			}
		}
	}
	return chosen, found
}

// flipWeight favours a comparison that is cheap to flip: one that has flipped before, or that has an input's number as an operand.
func (s *site) flipWeight(c *sancov.Comparison, numbers map[float64]bool) float64 {
	weight := s.instruction.flips.chance() * s.instruction.flips.chance()
	if !numbers[c.Left] && (c.Kind == sancov.Case || !numbers[c.Left-c.Gap]) {
		weight /= computedPenalty
	}
	if s.instruction.library || s.isFixed() {
		weight /= libraryPenalty
	}
	return weight
}

// otherWays lists the relations after which the program went on otherwise than after c, or may do so.
func (s *site) otherWays(c *sancov.Comparison) (ways []relation) {
	now := relationOf(c)
	for r := range greater + 1 {
		known := s.outcomes.several || s.equality
		differs := s.seen[r] && s.next[r] != s.next[now] || !s.seen[r] && (r == equal || !known)
		if r != now && (differs || !known) {
			ways = append(ways, r)
		}
	}
	return ways
}
