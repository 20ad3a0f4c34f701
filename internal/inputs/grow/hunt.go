package grow

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/inputs/random"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/run/sancov"
	"covpipe/internal/suite"
)

// HuntFactor is about how many runs the search for kills takes, for each run of the search for branches.
const HuntFactor = 2

// The hunt goes in cycles: the searchers make candidates, and the best of those are tried on the live mutants.
// Attempts get few of the runs, since they find no input. They only show which mutants need no more.
const (
	roundsPerCycle   = 8
	attemptsPerCycle = 8
	// probeRuns is what it costs to learn which mutants a test infects, and confirmRuns to confirm a kill.
	probeRuns, confirmRuns = 2, 2
	// leastAttempts is how many inputs that infect a mutant it is tried on, even if they are all alike.
	leastAttempts = 12
	// mostUntried is how many inputs a mutant that is still alive at the end adds to the suite.
	mostUntried = 16
	// These bound what is held in memory.
	mostQueued, sampleSize, mostPaths = 64, 16, 2_000
)

// huntStrategies keep one searcher on branches, since a new path may carry a difference to the output.
var huntStrategies = append(slices.Repeat([]func(*searcher){(*searcher).serveMutant}, len(strategies)-1), (*searcher).pursue)

// serveMutant draws a live mutant, and looks for branches if no test reaches it. So the runs go where most kills are left.
func (sr *searcher) serveMutant() {
	if h := sr.hunt; len(h.live) > 0 && !h.session.Reaches(random.Pick(sr.Source, h.live).id) {
		random.Pick(sr.Source, strategies)(sr)
	} else {
		sr.steer()
	}
}

// Session is what the hunt needs of a kill.Session.
type Session interface {
	Add(context.Context, []suite.Test) error
	Infected(test int) *bitset.BitSet
	Reaches(mutant int) bool
	Try(context.Context, []kill.Attempt) ([]bool, error)
	Close() error
}

// A hunt looks for inputs that kill mutants.
//
// An input that gives a mutant another value infects it, which is a kill under weak mutation. The build with all mutants tells
// that of all in one run. Whether the difference reaches the output takes a run for each mutant. So a mutant is tried
// only on the inputs that infect it in a way that is new to it, and first on those that lie on a boundary which shows in the output.
type hunt struct {
	session Session
	// tests are those of the session, with no more of their traces than the steps.
	tests []*testRun
	live  []*liveMutant
	// offered are the candidates that the session has not seen yet, and known has the features of all, by their hash.
	offered  []candidate
	known    map[uint64]int
	features map[feature]uint
	// killers killed a mutant first.
	killers []*testRun
	// paths has a few candidates for each path, in the order in which they were found.
	paths  []*pathSample
	byPath map[uint64]*pathSample
	// bordered counts the times that the boundary of a comparison was sought, from any path and from each.
	bordered map[uint64]int
	// shown has the sites whose boundary has shown in the output.
	shown map[uint64]bool
	// runs counts those outside the traced build, and spent is their cost.
	runs, spent int
}

type liveMutant struct {
	id, attempts int
	// seen has the features of the inputs that infected it, and witnesses some of those inputs.
	seen      bitset.BitSet
	witnesses sample
	// queue has the tests that it has yet to meet, the most novel last.
	queue []queued
}

func byAttempts(a, b *liveMutant) int { return a.attempts - b.attempts }

type queued struct{ test, novelty int }

// killMutants goes on from the search for branches, until the runs are used up or every mutant is dead.
func (s *search) killMutants(ctx context.Context, job Job) (err error) {
	h := &hunt{
		known: map[uint64]int{}, features: map[feature]uint{},
		byPath: map[uint64]*pathSample{}, bordered: map[uint64]int{}, shown: map[uint64]bool{},
	}
	s.hunt = h
	passed := 0
	offerKept := func() {
		for _, e := range s.corpus.kept[passed:] {
			s.offer(candidate{testRun: e.testRun})
		}
		passed = len(s.corpus.kept)
	}
	testsOf := func(candidates []candidate) []suite.Test {
		return lists.Map(candidates, func(c candidate) suite.Test { return job.Test(c.input.Written()) })
	}
	offerKept()
	if len(h.offered) == 0 {
		return nil
	}
	var mutants []int
	if h.session, mutants, err = job.Mutants(ctx, testsOf(h.offered)); err != nil || h.session == nil {
		return err
	}
	defer func() { err = cmp.Or(err, h.session.Close()) }()
	h.live = lists.Map(mutants, func(id int) *liveMutant { return &liveMutant{id: id} })
	h.enqueue(s.Source)
	searchers := lists.Map(huntStrategies, s.newSearcher)
	defer stopAll(searchers)
	for total := (1 + HuntFactor) * job.Runs; len(h.live) > 0 && s.runs+h.spent < total && s.timeouts < maxTimeouts; {
		for range roundsPerCycle {
			if err := s.round(ctx, searchers); err != nil {
				return err
			}
		}
		offerKept()
		if err := h.session.Add(ctx, testsOf(h.offered)); err != nil {
			return err
		}
		h.enqueue(s.Source)
		if err := h.attempt(ctx); err != nil {
			return err
		}
		job.Progress(min(s.runs+h.spent, total), total)
	}
	s.result.Mutants, s.result.Killed = len(mutants), len(mutants)-len(h.live)
	return nil
}

// enqueue hands the candidates, which the session has just learnt, to the live mutants that they infect in a new way.
func (h *hunt) enqueue(r *random.Source) {
	for _, c := range h.offered {
		test := len(h.tests)
		h.tests = append(h.tests, &testRun{input: c.input, Trace: &sancov.Trace{Steps: c.Steps}})
		h.pay(test, probeRuns)
		infected := h.session.Infected(test)
		for _, m := range h.live {
			if !infected.Test(uint(m.id)) {
				continue
			}
			if novelty := c.noveltyFor(&m.seen); novelty > 0 || m.attempts+len(m.queue) < leastAttempts {
				m.add(r, c.testRun, queued{test, novelty})
			}
		}
	}
	h.offered = nil
}

func (m *liveMutant) add(r *random.Source, t *testRun, q queued) {
	at, _ := slices.BinarySearchFunc(m.queue, q, func(a, b queued) int { return a.novelty - b.novelty })
	m.queue = slices.Insert(m.queue, at, q)
	m.queue = m.queue[max(len(m.queue)-mostQueued, 0):]
	m.witnesses.add(r, t)
}

// A sample holds a few runs, mostly recent ones.
type sample []*testRun

func (s *sample) add(r *random.Source, t *testRun) {
	if len(*s) < sampleSize {
		*s = append(*s, t)
	} else {
		(*s)[r.Below(sampleSize)] = t
	}
}

// attempt tries the mutants that have had the fewest attempts on their best tests. Most of the others cannot be killed.
func (h *hunt) attempt(ctx context.Context) error {
	for left := attemptsPerCycle; left > 0; {
		waiting := slices.DeleteFunc(slices.Clone(h.live), func(m *liveMutant) bool { return len(m.queue) == 0 })
		if len(waiting) == 0 {
			break
		}
		slices.SortStableFunc(waiting, byAttempts)
		waiting = waiting[:min(left, (len(waiting)+1)/2)]
		attempts := lists.Map(waiting, func(m *liveMutant) kill.Attempt {
			best := m.queue[len(m.queue)-1]
			m.queue, m.attempts = m.queue[:len(m.queue)-1], m.attempts+1
			return kill.Attempt{Mutant: m.id, Test: best.test}
		})
		killed, err := h.session.Try(ctx, attempts)
		if err != nil {
			return err
		}
		left -= len(attempts)
		for i, a := range attempts {
			h.pay(a.Test, 1)
			if killed[i] {
				h.noteKill(a)
			}
		}
	}
	return nil
}

// finds returns the killers, and the best inputs that infect a live mutant but were not tried before the runs were used up.
// Keeping those costs no run, and many of them kill.
func (h *hunt) finds() []*testRun {
	found := slices.Clone(h.killers)
	for _, m := range h.live {
		for _, q := range m.queue[max(len(m.queue)-mostUntried, 0):] {
			found = append(found, h.tests[q.test])
		}
	}
	return found
}

func (h *hunt) pay(test, runs int) {
	h.runs += runs
	h.spent += runs * h.tests[test].cost()
}

func (h *hunt) noteKill(a kill.Attempt) {
	h.pay(a.Test, confirmRuns)
	h.live = slices.DeleteFunc(h.live, func(m *liveMutant) bool { return m.id == a.Mutant })
	if t := h.tests[a.Test]; !slices.Contains(h.killers, t) {
		h.killers = append(h.killers, t)
	}
}
