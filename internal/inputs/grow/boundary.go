package grow

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/inputs/random"
	"covpipe/internal/run/sancov"
)

// A candidate is an input that may kill mutants.
type candidate struct {
	*testRun
	// decisive, unless it is zero, is the site on whose boundary the input lies, where a step across changes the output.
	// A mutant that shifts an operand there moves the boundary, so its difference reaches the output on one side or the other.
	decisive uint64
	features []weighted
}

// A feature is something that a run did, by which the inputs that infect a mutant are told apart.
type feature struct {
	kind featureKind
	a, b uint64
}

// featureKind is also the weight of a feature.
type featureKind int

const (
	edgeCount      featureKind = 1
	wholePath      featureKind = 2
	nearBoundary   featureKind = 3
	decisiveOnPath featureKind = 6
	decisive       featureKind = 24
)

type weighted struct {
	index  uint
	weight int
}

// mostAlike is how many candidates with the same features are worth asking about, since their values may still differ.
const mostAlike = 2

func mix(a, b uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := (a*golden + b) * golden
	return h ^ h>>32
}

// path is a hash of the edges that a run took, in any order and however often.
func (t *testRun) path() (sum uint64) {
	for _, e := range t.Edges {
		sum += mix(uint64(e.From), uint64(e.To))
	}
	return sum
}

// offer takes a candidate, unless it is much like earlier ones.
func (h *hunt) offer(c candidate) {
	if c.testRun == nil || !c.Finished() || len(c.Edges) == 0 {
		return
	}
	path := c.path()
	all := []feature{{kind: wholePath, a: path}}
	for _, e := range c.Edges {
		all = append(all, feature{edgeCount, mix(uint64(e.From), uint64(e.To)), hitBucket(e.Count)})
	}
	for i := range c.Comparisons {
		at := &c.Comparisons[i]
		if side := uint64(relationOf(at)); math.Abs(at.Gap) <= 2*margin(at) {
			all = append(all, feature{nearBoundary, at.Site, side})
			if at.Site == c.decisive {
				all = append(all, feature{decisive, at.Site, side}, feature{decisiveOnPath, mix(at.Site, path), side})
			}
		}
	}
	var hash uint64
	for _, f := range all {
		if _, known := h.features[f]; !known {
			h.features[f] = uint(len(h.features))
		}
		c.features, hash = append(c.features, weighted{h.features[f], int(f.kind)}), mix(hash, uint64(h.features[f]))
	}
	if h.known[hash]++; h.known[hash] <= mostAlike {
		h.offered = append(h.offered, c)
		if c.decisive != 0 {
			h.promising = append(h.promising, c.testRun)
		}
	}
}

// noveltyFor weighs the candidate's features that are not among those seen, and adds them.
func (c candidate) noveltyFor(seen *bitset.BitSet) (novelty int) {
	for _, f := range c.features {
		if !seen.Test(f.index) {
			seen.Set(f.index)
			novelty += f.weight
		}
	}
	return novelty
}

// steer makes candidates, from an input that infects a live mutant or that has done well before.
func (sr *searcher) steer() {
	h, from := sr.hunt, sr.corpus.choose(sr.Source)
	if len(h.promising) > 0 && !sr.OneIn(3) {
		from = random.Pick(sr.Source, h.promising)
	}
	if len(h.live) > 0 && sr.OneIn(2) {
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
	{Weight: 2, Item: (*searcher).border},
	{Weight: 2, Item: func(sr *searcher, t *testRun) { sr.hunt.offer(candidate{testRun: sr.vary(t, sr.Mixer)}) }},
	{Weight: 1, Item: func(sr *searcher, t *testRun) { sr.hunt.offer(candidate{testRun: sr.flip(t, len(t.Comparisons), nil)}) }},
}

// border moves an input onto the boundary of one of its comparisons and just to either side, as domain testing does.
func (sr *searcher) border(t *testRun) {
	c := sr.chooseBorder(t)
	if c == nil {
		return
	}
	toward := func(want relation) objective { return objective{c.Site, int(c.Hit), want} }
	var sides []*testRun
	for _, want := range []relation{equal, less, greater, less} {
		// Where the operands cannot be equal, crossing over and back again ends beside the boundary too.
		if o := toward(want); !o.isMet(t) || want == equal {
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
			found.decisive = c.Site
		}
		sr.hunt.offer(found)
	}
}

// chooseBorder prefers a comparison that is cheap to move, and that has seldom been chosen, above all on this path.
func (sr *searcher) chooseBorder(t *testRun) (chosen *sancov.Comparison) {
	path, bordered, total := t.path(), sr.hunt.bordered, 0.0
	anywhere := func(c *sancov.Comparison) feature { return feature{nearBoundary, c.Site, 0} }
	here := func(c *sancov.Comparison) feature { return feature{wholePath, c.Site, path} }
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		s := sr.siteOf(c)
		if s.instruction.library || len(s.left) == 1 && len(s.right) == 1 {
			continue
		}
		share := s.instruction.flips.chance() / float64((1+int(c.Hit))*(1+bordered[anywhere(c)])*(1+bordered[here(c)]))
		if total += share; sr.Real(0, 1)*total < share {
			chosen = c
		}
	}
	if chosen != nil {
		bordered[anywhere(chosen)]++
		bordered[here(chosen)]++
	}
	return chosen
}
