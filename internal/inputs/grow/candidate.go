package grow

import (
	"math"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/lists"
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
	// plain is a bucket of an edge's hit count, or the relation of a comparison.
	plain          featureKind = 1
	wholePath      featureKind = 2
	nearBoundary   featureKind = 3
	decisiveOnPath featureKind = 6
	decisive       featureKind = 24
)

type weighted struct {
	index  uint
	weight int
}

func mix(a, b uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := (a*golden + b) * golden
	return h ^ h>>32
}

// path is a hash of the edges that a run took, and of how it stood to the entries of tables, in any order and however often.
func (t *testRun) path() (sum uint64) {
	for _, e := range t.Edges {
		sum += mix(uint64(e.From), uint64(e.To))
	}
	var cases []uint64
	for i := range t.Comparisons {
		if c := &t.Comparisons[i]; c.Part == tablePart {
			cases = append(cases, mix(c.Site, uint64(relationOf(c))))
		}
	}
	for _, c := range lists.SortedSet(cases) {
		sum += c
	}
	return sum
}

// offer takes a candidate, unless it is much like earlier ones.
func (s *search) offer(c candidate) {
	h := s.hunt
	if c.testRun == nil || !c.Finished() || len(c.Edges) == 0 {
		return
	}
	path := c.path()
	all := []feature{{kind: wholePath, a: path}}
	for _, e := range c.Edges {
		all = append(all, feature{plain, mix(uint64(e.From), uint64(e.To)), hitBucket(e.Count)})
	}
	for i := range c.Comparisons {
		at := &c.Comparisons[i]
		side := uint64(relationOf(at))
		all = append(all, feature{plain, at.Site, side})
		if math.Abs(at.Gap) <= 2*margin(at) {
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
	// Of those with the same features, whose values still differ, the 1st, 2nd, 4th, 8th and so on are taken.
	if h.known[hash]++; bits.OnesCount(uint(h.known[hash])) > 1 {
		return
	}
	h.offered = append(h.offered, c)
	if h.byPath[path] == nil {
		if len(h.paths) == mostPaths {
			return
		}
		h.byPath[path] = &pathSample{}
		h.paths = append(h.paths, h.byPath[path])
	}
	h.byPath[path].runs.add(s.Source, c.testRun)
	h.byPath[path].decisive = h.byPath[path].decisive || c.decisive != 0
}

// A pathSample has some candidates that take the same edges.
type pathSample struct {
	runs sample
	// decisive says that one of them lay on a boundary that shows, and spent is the cost of the times that the path was chosen.
	decisive bool
	spent    int
}

func (p *pathSample) price() int {
	const plainFactor = 4
	if p.decisive {
		return p.spent
	}
	return plainFactor * (p.spent + 1)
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
