package grow

import (
	"hash/fnv"
	"iter"
	"slices"
	"strings"

	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/run/sancov"
)

// Runs are limited in steps and not in time, so that a search can be repeated exactly.
const (
	// shortLimit ends most runs that loop for as long as a large input says.
	shortLimit = 1 << 16
	// longLimit is for the few runs that are worth waiting for.
	longLimit = 1 << 24
	// stepsPerRun take about as long as starting a run does.
	stepsPerRun = 1 << 14
	// novelLongRuns is how many long runs the search can afford at its start, for inputs that took a new edge.
	novelLongRuns = 8
)

// A testRun is an input and what the program did with it.
type testRun struct {
	input value.Value
	limit uint64
	*sancov.Trace
	// novel says that the run took an edge that no earlier one did.
	novel bool
}

// cost is the run's share of the search's time, in runs.
func (t *testRun) cost() int { return 1 + int(t.Steps/stepsPerRun) }

// A searcher is a coroutine that runs one input after another.
type searcher struct {
	*search
	// next resumes the searcher until it proposes a run, which the caller completes before it calls next again.
	next    func() (*testRun, bool)
	stop    func()
	propose func(*testRun) bool
	ended   bool
	// budget is what the present attempt may still cost.
	budget int
}

func (s *search) newSearcher(strategy func(*searcher)) *searcher {
	sr := &searcher{search: s}
	sr.next, sr.stop = iter.Pull(func(propose func(*testRun) bool) {
		sr.propose = propose
		for !sr.ended {
			before := s.runs
			// The search starts with generated inputs, and falls back on them when a strategy finds nothing to run.
			const warmUp = 64
			if s.runs >= warmUp && len(s.corpus.kept) > 0 {
				strategy(sr)
			}
			if s.runs == before {
				sr.generate()
			}
		}
	})
	return sr
}

// run proposes an input, and returns once it has been run. After the search has ended, the run has an empty trace.
func (sr *searcher) run(input value.Value, limit uint64) *testRun {
	t := &testRun{input: input, limit: limit, Trace: &sancov.Trace{}}
	sr.ended = sr.ended || !sr.propose(t)
	sr.budget -= t.cost()
	return t
}

func (sr *searcher) exhausted() bool { return sr.ended || sr.budget <= 0 }

// try runs an input, and allows it more steps than an earlier run took, if one is given. A run that is stopped is repeated
// with a higher limit if it took a new edge or the caller insists, as long as such runs take a small share of the time.
func (sr *searcher) try(input value.Value, from *testRun, insist bool) *testRun {
	limit := uint64(shortLimit)
	if from != nil && !from.Stopped {
		limit = min(limit+from.Steps+from.Steps/4, longLimit)
	}
	t := sr.run(input, limit)
	allowed := uint64(sr.runs) * stepsPerRun / 2
	if t.novel {
		allowed += novelLongRuns * longLimit
	}
	if !t.Stopped || !t.novel && !insist || sr.longSteps >= allowed {
		return t
	}
	sr.longSteps += longLimit
	t = sr.run(input, longLimit)
	sr.longSteps -= longLimit - t.Steps
	return t
}

// untried returns an input that has not run yet, unless a few calls of create give none.
func (sr *searcher) untried(create func() value.Value) (input value.Value) {
	const attempts = 8
	for range attempts {
		input = create()
		if !sr.tried[hashOf(input.Written())] {
			break
		}
	}
	return input
}

func hashOf(words []string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(words, "\n")))
	return hash.Sum64()
}

// generate tries a new input that owes nothing to earlier runs.
func (sr *searcher) generate() {
	sr.try(sr.untried(sr.generated), sr.quickest, false)
}

// explore looks for anything new, mostly by changing a kept input.
func (sr *searcher) explore() {
	if sr.trimFavoured() {
		return
	}
	sr.budget = briefBudget
	random.Weighted(sr.Source, explorations)(sr, sr.corpus.choose(sr.Source))
}

var explorations = []random.Option[func(sr *searcher, kept *testRun)]{
	{Weight: 45, Item: func(sr *searcher, kept *testRun) { sr.vary(kept, sr.Mixer) }},
	{Weight: 35, Item: func(sr *searcher, kept *testRun) { sr.flip(kept, len(kept.Comparisons), nil) }},
	{Weight: 19, Item: func(sr *searcher, _ *testRun) { sr.generate() }},
	{Weight: 1, Item: (*searcher).checkSteady},
}

// vary tries a random variation of a run's input.
func (sr *searcher) vary(from *testRun, m *generate.Mixer) *testRun {
	return sr.try(sr.untried(func() value.Value { return m.Vary(from.input, sr.corpus.donor(m.Source)) }), from, false)
}

// checkSteady runs a kept input again, to notice a program that depends on more than its input.
func (sr *searcher) checkSteady(kept *testRun) {
	again := sr.run(kept.input, kept.limit)
	if !sr.ended && kept.Finished() && !slices.Equal(kept.Edges, again.Edges) {
		sr.result.Unsteady = kept.input.Written()
	}
}
