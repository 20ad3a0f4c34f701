package grow

import (
	"math/bits"
	"slices"

	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

// trimBudget is what shortening one input may cost.
const trimBudget = 24

// trim cuts ever smaller pieces out of the fields that are lists or texts, as long as the run keeps some property.
// A change to a short input is likelier to hit what matters, and two short inputs fit into one.
func (sr *searcher) trim(t *testRun, keeps func(*testRun) bool) *testRun {
	sr.budget = trimBudget
	for i, field := range t.input.Items {
		p := value.Part{Value: field, Path: value.Path{i}}
		for size := 1 << bits.Len(uint(len(p.Items))) / 2; size > 0; size /= 2 {
			for end := len(p.Items) / size * size; end > 0 && int64(len(p.Items)-size) >= p.Min && !sr.exhausted(); end -= size {
				shorter := p.Value
				shorter.Items = slices.Concat(p.Items[:end-size], p.Items[end:])
				if next := sr.try(t.input.With(p.Path, shorter), t, false); next.Finished() && keeps(next) {
					t, p.Value = next, shorter
				}
			}
		}
	}
	return t
}

// trimFavoured shortens the oldest favoured input that is not trimmed yet, if there is one.
func (sr *searcher) trimFavoured() bool {
	if sr.corpus.trimmed == len(sr.corpus.favoured) {
		return false
	}
	e := sr.corpus.favoured[sr.corpus.trimmed]
	sr.corpus.trimmed++
	e.short = sr.trim(e.short, e.isKeptBy)
	return true
}

// isKeptBy reports whether a run has all that the entry was the first to find.
func (e *entry) isKeptBy(t *testRun) bool {
	lacksEdge := func(found edge) bool {
		return !slices.ContainsFunc(t.Edges, func(taken sancov.Edge) bool { return edgeOf(taken) == found })
	}
	return !slices.ContainsFunc(e.found, lacksEdge) && !slices.ContainsFunc(e.flags, func(o objective) bool { return !o.isMet(t) })
}
