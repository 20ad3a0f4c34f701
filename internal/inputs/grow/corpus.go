package grow

import (
	"math/bits"
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
	"covpipe/internal/run/sancov"
)

// maxKept bounds the inputs that are kept for less than a new edge.
const maxKept = 4_000

// A corpus holds the runs that reached something new.
type corpus struct {
	kept []*entry
	// favoured are those that found new edges or flags, as in AFL. trimmed counts those that have been shortened.
	favoured []*entry
	trimmed  int
	// counts has a bit for each bucket of hit counts with which a finished run took an edge.
	// Only finished runs count, because the others leave no coverage to measure.
	counts map[edge]uint64
	// taken has the edges of all runs.
	taken   map[edge]bool
	crashes map[crash]bool
}

type entry struct {
	*testRun
	// found has the edges, and flags the outcomes, that no finished run had before. short is the shortest run known to have them.
	found []edge
	flags []objective
	short *testRun
	// spent is the cost of the times that it was chosen.
	spent int
}

type edge struct{ from, to sancov.PC }

func edgeOf(e sancov.Edge) edge { return edge{e.From, e.To} }

// A crash is told from another by its signal and by the block where it happened.
type crash struct {
	signal string
	block  sancov.PC
}

// hitBucket returns the bit of a hit count's bucket. Unlike in AFL, each small count has its own, since one more round of a loop
// is often one more letter that matched. Larger counts share one for each power of two.
func hitBucket(count uint64) uint64 {
	const exact, widest = 16, 8
	if count <= exact {
		return 1 << count
	}
	return 1 << (exact + min(bits.Len64(count), widest) - bits.Len(exact) + 1)
}

// observe keeps a run that took a new edge, took one more or less often than before, or crashed in a new way.
// It also keeps one that the caller found new, or that set new flags.
func (c *corpus) observe(t *testRun, isNew bool, flags []objective) {
	var found []edge
	for _, e := range t.Edges {
		key, bucket := edgeOf(e), hitBucket(e.Count)
		counts := c.counts[key]
		if counts == 0 && !c.taken[key] {
			c.taken[key], t.novel = true, true
		}
		if t.Finished() && counts&bucket == 0 {
			c.counts[key], isNew = counts|bucket, true
			if counts == 0 {
				found = append(found, key)
			}
		}
	}
	key := crash{t.Crash, t.LastBlock}
	newCrash := t.Crash != "" && !c.crashes[key]
	if newCrash {
		c.crashes[key] = true
	}
	if t.novel || found != nil || flags != nil || newCrash || isNew && len(c.kept) < maxKept {
		c.kept = append(c.kept, &entry{testRun: t, found: found, flags: flags, short: t})
	}
	if found != nil || flags != nil {
		c.favoured = append(c.favoured, c.kept[len(c.kept)-1])
	}
}

// choose prefers a run that is cheap, that found an edge, and that has seldom been chosen.
func (c *corpus) choose(r *random.Source) *testRun {
	const tournament, lesserFind = 4, 4
	price := func(e *entry) int {
		if e.found != nil {
			return e.spent + e.cost()
		}
		return lesserFind * (e.spent + e.cost())
	}
	best := random.Pick(r, c.kept)
	for range tournament - 1 {
		if other := random.Pick(r, c.kept); price(other) < price(best) {
			best = other
		}
	}
	best.spent += best.cost()
	return best.short
}

// donor returns an input to copy from. It prefers the later favoured ones, whose edges were the harder to reach.
func (c *corpus) donor(r *random.Source) value.Value {
	if len(c.favoured) == 0 || r.OneIn(4) {
		return random.Pick(r, c.kept).input
	}
	return c.favoured[max(r.Below(len(c.favoured)), r.Below(len(c.favoured)))].short.input
}

// inputs returns the suite, with some further runs. A run that did not finish is part of it only for an edge or a crash that no other has.
func (c *corpus) inputs(further []*testRun) (suite []Input) {
	runs := append(lists.Map(c.kept, func(e *entry) *testRun { return e.testRun }), further...)
	covered, crashes, listed := map[edge]bool{}, map[crash]bool{}, map[uint64]bool{}
	isNeeded := func(e sancov.Edge) bool { return c.counts[edgeOf(e)] == 0 && !covered[edgeOf(e)] }
	// A run that was stopped comes last, since a longer run of the same input may have ended.
	for _, stopped := range []bool{false, true} {
		for _, t := range runs {
			words, key := t.input.Written(), crash{t.Crash, t.LastBlock}
			wanted := t.Finished() || t.Crash != "" && !crashes[key] || slices.ContainsFunc(t.Edges, isNeeded)
			if t.Stopped != stopped || !wanted || listed[hashOf(words)] {
				continue
			}
			for _, e := range t.Edges {
				covered[edgeOf(e)] = true
			}
			crashes[key], listed[hashOf(words)] = true, true
			suite = append(suite, Input{Words: words, Crash: t.Crash})
		}
	}
	return suite
}
