package kill

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
)

const (
	// enoughKillers leaves a reducer some choice of tests.
	enoughKillers = 2
	// firstRound is how many tests each mutant gets before any gets more. Most die in these, so a time limit costs little.
	firstRound = 16
)

// Query asks for the killers of some mutants.
type Query struct {
	Mutants []int
	// First lists tests that are tried before all others, so that none of their kills is missed.
	First []int
	// Results is a folder for the outcomes, which belongs to this program, these mutants and this suite.
	// Outcomes that are found there are used, unless Again is set.
	Results string
	Again   bool
	// TimeLimit, unless it is zero, ends the search.
	TimeLimit time.Duration
}

// Outcome is what came of one mutant.
type Outcome struct {
	Status   mutant.Status
	KilledBy []int
}

// A search looks for one mutant's killers. It does not depend on other searches, so jobs and shards do not change it.
type search struct {
	id int
	// next is a place in the order of the tests. tried counts those that were run, and left those that still may be once it has a killer.
	next, tried, left int
	// killers and flaky are the tests that behaved otherwise on the mutant, with reason and without.
	killers, flaky []int
	over           bool
}

// Search returns an outcome for each mutant of the query, and how many of them it had stored.
func (s *Session) Search(ctx context.Context, q Query) (outcomes []Outcome, reused int, err error) {
	orders, err := s.orders(ctx, q.First)
	if err != nil {
		return nil, 0, err
	}
	searches := lists.Map(q.Mutants, func(id int) *search { return &search{id: id} })
	results, err := openResults(ctx, q.Results, searches)
	if err == nil && !q.Again {
		reused, err = results.load(searches)
	}
	var deadline time.Time
	if q.TimeLimit > 0 {
		deadline = time.Now().Add(q.TimeLimit)
	}
	for err == nil {
		s.dropFlaky(searches, orders)
		open := slices.DeleteFunc(slices.Clone(searches), func(h *search) bool { return h.over })
		if len(open) == 0 || hasPassed(deadline) {
			break
		}
		for _, tries := range []int{firstRound, math.MaxInt} {
			if err == nil {
				err = s.round(ctx, open, orders, tries, deadline, results)
			}
		}
	}
	trials := 0
	for _, h := range searches {
		outcomes, trials = append(outcomes, s.outcome(h)), trials+h.tried
	}
	zerolog.Ctx(ctx).Debug().Msgf("tried a test on a mutant %d times", trials)
	return outcomes, reused, errors.Join(err, results.close())
}

// dropFlaky takes back the kills of tests that any search has found to be flaky. A search that is left with none starts again.
func (s *Session) dropFlaky(searches []*search, orders [][]int) {
	for _, h := range searches {
		for _, test := range h.flaky {
			s.expected[test].exclusion = varies
		}
	}
	isExcluded := func(test int) bool { return s.expected[test].exclusion != usable }
	for _, h := range searches {
		killed := len(h.killers) > 0
		h.killers = slices.DeleteFunc(h.killers, isExcluded)
		if killed && len(h.killers) == 0 {
			*h = search{id: h.id, flaky: h.flaky}
		}
	}
	for i := range orders {
		orders[i] = slices.DeleteFunc(orders[i], isExcluded)
	}
}

// round goes on with each search until it has tried so many tests.
func (s *Session) round(ctx context.Context, searches []*search, orders [][]int, tries int, deadline time.Time, results *results) error {
	searches = slices.DeleteFunc(slices.Clone(searches), func(h *search) bool { return h.over })
	shuffle(searches, 0)
	if tries > firstRound && deadline.IsZero() {
		// A long search that began last would leave the other cores idle. Under a time limit, it is better to decide many.
		work := s.infectingTests()
		slices.SortStableFunc(searches, func(a, b *search) int { return work[b.id] - work[a.id] })
	}
	var done atomic.Int64
	return s.each(ctx, len(searches), deadline, func(w *worker, i int) error {
		h := searches[i]
		for !h.over && h.tried < tries && !hasPassed(deadline) {
			if err := w.advance(ctx, h, orders[h.id%len(orders)]); err != nil {
				return err
			}
		}
		s.Progress(int(done.Add(1)), len(searches))
		if h.over {
			return results.save(h)
		}
		return nil
	})
}

// advance tries a mutant on the next few tests that infect it. The batches grow, since a mutant that has lived so far will likely live on.
func (w *worker) advance(ctx context.Context, h *search, order []int) error {
	size := min(1+h.tried/4, w.largestBatch())
	var tests []int
	var tasks []measure.Task
	for ; h.next < len(order) && len(tests) < size; h.next++ {
		if test := order[h.next]; w.infects[test].Test(uint(h.id)) {
			tests, tasks = append(tests, test), append(tasks, w.task(test, schemata.On(h.id), w.expected[test].limits(1)))
		}
	}
	if len(tests) == 0 {
		h.over = true
		return nil
	}
	seen, err := w.run(ctx, quick, tasks...)
	for i := 0; i < len(seen) && err == nil && !h.over; i++ {
		h.tried++
		if w.differs(w.expected[tests[i]], seen[i]) {
			err = w.examine(ctx, h, tests[i], hitLimit(seen[i].Ending))
		}
		if len(h.killers) > 0 {
			h.left--
			h.over = h.left < 0
		}
	}
	return err
}

func (w *worker) examine(ctx context.Context, h *search, test int, costly bool) error {
	found, err := w.confirm(ctx, h.id, test)
	switch found {
	case flaky:
		h.flaky = append(h.flaky, test)
	case kills:
		h.killers = append(h.killers, test)
		// Another killer is worth a few more tries, but not another wait for a limit.
		h.left = min(h.tried+enoughKillers, firstRound)
		if costly || len(h.killers) == enoughKillers {
			h.left = 0
		}
	}
	return err
}

func (s *Session) outcome(h *search) Outcome {
	switch {
	case len(h.killers) > 0:
		return Outcome{mutant.Killed, slices.Sorted(slices.Values(h.killers))}
	case !s.reached.Test(uint(h.id)):
		return Outcome{Status: mutant.Unreached}
	case h.over:
		return Outcome{Status: mutant.Survived}
	}
	return Outcome{Status: mutant.Undecided}
}
