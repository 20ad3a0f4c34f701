package grow

import (
	"hash/fnv"
	"iter"
	"slices"
	"strings"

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
)

// A trial is an input and what the program did with it.
type trial struct {
	input value
	limit uint64
	*sancov.Trace
	// novel says that the run took an edge that no earlier one did.
	novel bool
}

// cost is the trial's share of the search's time, in runs.
func (t *trial) cost() int { return 1 + int(t.Steps/stepsPerRun) }

// A lane is a coroutine that runs one input after another.
type lane struct {
	*search
	// next resumes the lane until it proposes a trial, which the caller completes before it calls next again.
	next    func() (*trial, bool)
	stop    func()
	propose func(*trial) bool
	ended   bool
	// budget is what the present attempt may still cost.
	budget int
}

func (s *search) newLane(strategy func(*lane)) *lane {
	l := &lane{search: s}
	l.next, l.stop = iter.Pull(func(propose func(*trial) bool) {
		l.propose = propose
		for !l.ended {
			before := s.runs
			// The search starts with generated inputs, and falls back on them when a strategy finds nothing to run.
			const warmUp = 64
			if s.runs >= warmUp && len(s.corpus.kept) > 0 {
				strategy(l)
			}
			if s.runs == before {
				l.generate()
			}
		}
	})
	return l
}

// run proposes an input, and returns once it has been run. After the search has ended, the trial has an empty trace.
func (l *lane) run(input value, limit uint64) *trial {
	t := &trial{input: input, limit: limit, Trace: &sancov.Trace{}}
	l.ended = l.ended || !l.propose(t)
	l.budget -= t.cost()
	return t
}

func (l *lane) exhausted() bool { return l.ended || l.budget <= 0 }

// try runs an input, and allows it more steps than an earlier trial took, if one is given. A run that is stopped is repeated
// with a higher limit if it took a new edge or the caller insists, as long as such runs take a small share of the time.
func (l *lane) try(input value, from *trial, insist bool) *trial {
	limit := uint64(shortLimit)
	if from != nil && !from.Stopped {
		limit = min(limit+from.Steps+from.Steps/4, longLimit)
	}
	t := l.run(input, limit)
	allowed := uint64(l.runs) * stepsPerRun / 2
	if t.novel {
		allowed += 8 * longLimit
	}
	if !t.Stopped || !t.novel && !insist || l.longSteps >= allowed {
		return t
	}
	l.longSteps += longLimit
	t = l.run(input, longLimit)
	l.longSteps -= longLimit - t.Steps
	return t
}

// untried returns an input that has not run yet, unless a few calls of create give none.
func (l *lane) untried(create func() value) (input value) {
	for range 8 {
		input = create()
		if !l.tried[hashOf(input.appendWords(nil))] {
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
func (l *lane) generate() {
	l.try(l.untried(func() value {
		words, _ := l.generated()
		input, _ := l.shape.parse(words)
		return input
	}), l.quickest, false)
}

// explore looks for anything new, mostly by changing a kept input.
func (l *lane) explore() {
	if l.trimFinder() {
		return
	}
	l.budget = briefBudget
	switch from, n := l.corpus.choose(&l.mutator), l.IntN(100); {
	case n == 0:
		l.checkSteady(from)
	case n < 20:
		l.generate()
	case n < 55:
		l.flip(from, len(from.Comparisons), nil)
	default:
		l.vary(from, &l.mutator)
	}
}

// vary tries a random variation of a trial's input.
func (l *lane) vary(from *trial, m *mutator) *trial {
	return l.try(l.untried(func() value { return m.mutate(from.input, l.corpus.donor(m)) }), from, false)
}

// checkSteady runs a kept input again, to notice a program that depends on more than its input.
func (l *lane) checkSteady(kept *trial) {
	again := l.run(kept.input, kept.limit)
	if !l.ended && kept.Finished() && !slices.Equal(kept.Edges, again.Edges) {
		l.result.Unsteady = kept.input.appendWords(nil)
	}
}
