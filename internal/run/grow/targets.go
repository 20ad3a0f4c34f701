package grow

import (
	"math"

	"covpipe/internal/run/sancov"
)

// A relation is how a comparison's left operand stands to its right one. Whatever
// the operator is, a comparison that has seen all three has gone both ways.
type relation int

const (
	less relation = iota
	equal
	greater
)

func relationOf(c *sancov.Comparison) relation {
	switch {
	case c.Gap < 0:
		return less
	case c.Gap > 0:
		return greater
	}
	return equal
}

// distance is zero if the comparison's operands have the relation, and else grows with the gap.
func distance(c *sancov.Comparison, want relation) float64 {
	if relationOf(c) == want {
		return 0
	}
	return min(max(math.Abs(c.Gap), math.SmallestNonzeroFloat64), math.MaxFloat64)
}

// targets is what the search knows of the program's comparisons.
type targets struct {
	sites  map[uint64]*site
	places map[sancov.Place]*place
	// open has the sites that may still be pursued, in the order in which they were found.
	open []*site
}

func newTargets() targets {
	return targets{sites: map[uint64]*site{}, places: map[sancov.Place]*place{}}
}

// outcomes notices whether a comparison has gone more than one way.
type outcomes struct {
	first       uint32
	some, mixed bool
}

func (o *outcomes) add(next uint32) {
	if !o.some {
		o.first, o.some = next, true
	}
	o.mixed = o.mixed || next != o.first
}

// A place is a comparison in the code.
type place struct {
	outcomes
	library bool
	spent   int
	// flips says how often the search could make it go another way, and influence how often each variable moved its gap.
	flips     odds
	influence map[string]*odds
}

type odds struct{ wins, tries int }

// chance estimates the probability of a win, by Laplace's rule.
func (o *odds) chance() float64 { return float64(o.wins+1) / float64(o.tries+2) }

func (o *odds) add(won bool) {
	o.tries++
	if won {
		o.wins++
	}
}

// A site is a place together with the calls that led to it.
type site struct {
	outcomes
	id    uint64
	place *place
	// equality says that only equal and unequal operands differ, as for a case or a letter.
	equality bool
	// seen has the relations of finished runs, and equalHits a bit for each hit at which their operands were equal.
	seen      [3]bool
	equalHits uint64
	// closest has the trial that came nearest to each relation.
	closest [3]approach
	// sample is any of the trials that reached the site, of which there were so many.
	sample   *trial
	arrivals int

	// next says how the program went on after each relation.
	next [3]uint32
	// varies says that some gap differed from the first.
	firstGap float64
	varies   bool

	// failures counts the attempts since one came closer, and helpful how often a flip of another site did.
	attempts, failures, spent int
	helpful                   map[turn]*odds
}

func (s *site) pay(runs int) {
	s.spent += runs
	s.place.spent += runs
}

type approach struct {
	*trial
	distance float64
}

// approachOf counts a run that did not finish as further away than one that did, whatever its operands were.
func approachOf(t *trial, c *sancov.Comparison, want relation) approach {
	if !t.Finished() {
		return approach{t, 2*distance(c, want) + 2}
	}
	return approach{t, distance(c, want)}
}

// wanted lists the relations that may make the site go a new way.
func (s *site) wanted() (relations []relation) {
	for _, r := range []relation{equal, less, greater} {
		if !s.mixed && !s.seen[r] && (r == equal || !s.equality || s.seen[equal]) {
			relations = append(relations, r)
		}
	}
	return relations
}

// price orders the sites: the search pursues the cheapest. Most sites that stay open cannot go another way, so the price
// rises with the effort. It is higher where another caller has seen both ways, and in the code of the C++ library.
func (s *site) price() int {
	price := 20 + s.spent + s.place.spent/4
	if s.place.mixed && !s.equality {
		price *= 6
	}
	if s.place.library || s.equality && !s.varies && s.arrivals > 100 { // The library compares strings of its own, such as the names of types.
		price *= 100
	}
	return price
}

// observeComparisons reports whether a comparison in the program's own code had a relation for the first time.
func (s *search) observeComparisons(t *trial) (isNew bool) {
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		site := s.siteOf(c)
		site.varies = site.varies || c.Gap != site.firstGap
		if t.Finished() {
			r, hit := relationOf(c), uint64(1)<<c.Hit
			isNew = isNew || !site.place.library && (!site.seen[r] || r == equal && site.equalHits&hit == 0 && !site.equality)
			site.seen[r], site.next[r] = true, c.Next
			if r == equal {
				site.equalHits |= hit
			}
			site.add(c.Next)
			site.place.add(c.Next)
		}
		if !site.mixed {
			s.noteApproach(site, t, c)
		}
	}
	return isNew
}

func (s *search) noteApproach(site *site, t *trial, c *sancov.Comparison) {
	for r, best := range site.closest {
		a := approachOf(t, c, relation(r))
		if best.trial == nil || a.distance < best.distance || a.distance == best.distance && t.Steps <= best.Steps {
			site.closest[r] = a
		}
	}
	if c.Hit == 0 {
		site.arrivals++
		if site.sample == nil || s.oneIn(min(site.arrivals, 16)*t.cost()) {
			site.sample = t
		}
	}
}

func (s *search) siteOf(c *sancov.Comparison) *site {
	known := s.targets.sites[c.Site]
	if known != nil {
		return known
	}
	p := s.targets.places[c.Place]
	if p == nil {
		p = &place{library: c.Kind != sancov.Letter && s.program.IsLibrary(c.Place), influence: map[string]*odds{}}
		s.targets.places[c.Place] = p
	}
	known = &site{id: c.Site, place: p, firstGap: c.Gap, helpful: map[turn]*odds{}}
	known.equality = c.Kind == sancov.Case || c.Kind == sancov.Letter
	s.targets.sites[c.Site] = known
	s.targets.open = append(s.targets.open, known)
	return known
}
