package grow

import (
	"math/bits"
	"slices"

	"covpipe/internal/run/sancov"
)

// maxKept bounds the inputs that are kept for less than a new edge.
const maxKept = 4_000

// A corpus holds the trials that reached something new.
type corpus struct {
	kept []*entry
	// finders are those that found new edges or flags. The first few of them are trimmed.
	finders []*entry
	trimmed int
	// counts has a bit for each class of count with which a finished run took an edge.
	// Only finished runs count, because the others leave no coverage to measure.
	counts map[edge]uint64
	// taken has the edges of all runs.
	taken   map[edge]bool
	crashes map[crash]bool
}

type entry struct {
	*trial
	// found has the edges, and flags the outcomes, that no finished run had before. short is the shortest trial known to have them.
	found []edge
	flags []goal
	short *trial
	// spent is the cost of the times that it was chosen.
	spent int
}

type edge struct{ from, to sancov.Place }

func edgeOf(e sancov.Edge) edge { return edge{e.From, e.To} }

// A crash is told from another by its signal and by the block where it happened.
type crash struct {
	signal string
	block  sancov.Place
}

// classOf gives each small count a class of its own, since one more round of a loop is often one more letter that matched.
func classOf(count uint64) uint64 {
	if count <= 16 {
		return 1 << count
	}
	return 1 << (12 + min(bits.Len64(count), 8))
}

// observe keeps a trial that took a new edge, took one more or less often than before, or crashed in a new way.
// It also keeps one that the caller found new, or that set new flags.
func (c *corpus) observe(t *trial, isNew bool, flags []goal) {
	var found []edge
	for _, e := range t.Edges {
		key, class := edgeOf(e), classOf(e.Count)
		counts := c.counts[key]
		if counts == 0 && !c.taken[key] {
			c.taken[key], t.novel = true, true
		}
		if t.Finished() && counts&class == 0 {
			c.counts[key], isNew = counts|class, true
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
		c.kept = append(c.kept, &entry{trial: t, found: found, flags: flags, short: t})
	}
	if found != nil || flags != nil {
		c.finders = append(c.finders, c.kept[len(c.kept)-1])
	}
}

// choose prefers a trial that is cheap, that found an edge, and that has seldom been chosen.
func (c *corpus) choose(m *mutator) *trial {
	price := func(e *entry) int {
		if e.found != nil {
			return e.spent + e.cost()
		}
		return 4 * (e.spent + e.cost())
	}
	best := pick(m, c.kept)
	for range 3 {
		if other := pick(m, c.kept); price(other) < price(best) {
			best = other
		}
	}
	best.spent += best.cost()
	return best.short
}

// donor returns an input to copy from. It prefers the later finders, whose edges were the harder to reach.
func (c *corpus) donor(m *mutator) value {
	if len(c.finders) == 0 || m.oneIn(4) {
		return pick(m, c.kept).input
	}
	return c.finders[max(m.IntN(len(c.finders)), m.IntN(len(c.finders)))].short.input
}

// inputs returns the suite. A run that did not finish is part of it only for an edge or a crash that no other has.
func (c *corpus) inputs() (suite []Input) {
	covered, crashes, listed := map[edge]bool{}, map[crash]bool{}, map[uint64]bool{}
	isNeeded := func(e sancov.Edge) bool { return c.counts[edgeOf(e)] == 0 && !covered[edgeOf(e)] }
	// A run that was stopped comes last, since a longer run of the same input may have ended.
	for _, stopped := range []bool{false, true} {
		for _, t := range c.kept {
			words, key := t.input.appendWords(nil), crash{t.Crash, t.LastBlock}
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
