package grow

import (
	"math"

	"covpipe/internal/run/sancov"
)

// A turn is a comparison in the code, with a relation that its operands are given.
type turn struct {
	site uint64
	want relation
}

// flip sends one of a trial's comparisons another way, and returns the new trial or nil. It prefers the comparisons near
// an index. If it serves a goal, it learns which flips bring that goal closer, such as those that add to a count.
func (l *lane) flip(t *trial, near int, serves *goal) *trial {
	helpful := map[turn]*odds{}
	if serves != nil {
		helpful = l.targets.sites[serves.site].helpful
	}
	chosen, found := l.chooseFlip(t, near, helpful)
	if !found {
		return nil
	}
	flipped := l.solveBriefly(t, chosen)
	l.targets.sites[chosen.site].place.flips.add(chosen.isMet(flipped))
	if key := (turn{chosen.site, chosen.want}); serves != nil {
		if helpful[key] == nil {
			helpful[key] = &odds{}
		}
		helpful[key].add(serves.distance(flipped) < serves.distance(t))
	}
	return flipped
}

// chooseFlip draws among all the ways in which the trial's comparisons could have gone instead.
func (l *lane) chooseFlip(t *trial, near int, helpful map[turn]*odds) (chosen goal, found bool) {
	numbers := map[float64]bool{}
	for _, v := range t.input.variables() {
		numbers[v.number()] = true
	}
	total := 0.0
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		s := l.siteOf(c)
		weight := s.flipWeight(c, numbers) / (8 + math.Abs(float64(i-near)))
		for _, want := range s.otherWays(c) {
			share := weight
			if o := helpful[turn{c.Site, want}]; o != nil {
				share *= (1 + 30*float64(o.wins)) / (1 + float64(o.tries)/2)
			}
			total += share
			if l.Float64()*total < share {
				chosen, found = goal{c.Site, int(c.Hit), want}, true
			}
		}
	}
	return chosen, found
}

// flipWeight favours a comparison that is cheap to flip: one that has flipped before, or that has an input's number as an operand.
func (s *site) flipWeight(c *sancov.Comparison, numbers map[float64]bool) float64 {
	weight := s.place.flips.chance() * s.place.flips.chance()
	if !numbers[c.Left] && (c.Kind == sancov.Case || !numbers[c.Left-c.Gap]) {
		weight /= 4
	}
	if s.place.library || s.isFixed() {
		weight /= 16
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
