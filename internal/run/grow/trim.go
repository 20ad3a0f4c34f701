package grow

import (
	"math/bits"
	"slices"

	"covpipe/internal/run/sancov"
)

// trimBudget is what shortening one input may cost.
const trimBudget = 24

// trim cuts ever smaller pieces out of the fields that are lists or texts, as long as the trial keeps some property.
// A change to a short input is likelier to hit what matters, and two short inputs fit into one.
func (l *lane) trim(t *trial, keeps func(*trial) bool) *trial {
	l.budget = trimBudget
	for i, field := range t.input.items {
		p := part{field, path{i}}
		for size := 1 << bits.Len(uint(len(p.items))) / 2; size > 0; size /= 2 {
			for end := len(p.items) / size * size; end > 0 && int64(len(p.items)-size) >= p.shape.min && !l.exhausted(); end -= size {
				shorter := p.value
				shorter.items = slices.Concat(p.items[:end-size], p.items[end:])
				if next := l.try(t.input.with(p.path, shorter), t, false); next.Finished() && keeps(next) {
					t, p.value = next, shorter
				}
			}
		}
	}
	return t
}

// trimFinder shortens the oldest finder that is not trimmed yet, if there is one.
func (l *lane) trimFinder() bool {
	if l.corpus.trimmed == len(l.corpus.finders) {
		return false
	}
	e := l.corpus.finders[l.corpus.trimmed]
	l.corpus.trimmed++
	e.short = l.trim(e.short, e.isKeptBy)
	return true
}

// isKeptBy reports whether a trial has all that the entry was the first to find.
func (e *entry) isKeptBy(t *trial) bool {
	lacksEdge := func(found edge) bool {
		return !slices.ContainsFunc(t.Edges, func(taken sancov.Edge) bool { return edgeOf(taken) == found })
	}
	return !slices.ContainsFunc(e.found, lacksEdge) && !slices.ContainsFunc(e.flags, func(g goal) bool { return !g.isMet(t) })
}
