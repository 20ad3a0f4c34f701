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
	"covpipe/internal/run/chunk"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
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
	// GrownFrom is that of the suite.
	GrownFrom int
	// Results is a folder for the outcomes, which belongs to this program, these mutants and this suite.
	// Outcomes that are found there are used, unless Again is set.
	Results string
	Again   bool
}

// Outcome is what came of one mutant.
type Outcome struct {
	Status   mutant.Status
	KilledBy []int
	// TimedOut says that every killer ran into the limit on time.
	TimedOut bool
}

// A mutantSearch looks for one mutant's killers. It does not depend on other searches, so jobs and shards do not change it.
type mutantSearch struct {
	id int
	// next is a place in the order of the tests, and tried counts the tests that were run.
	next, tried int
	// left is how many more tests may be tried. It counts only once there is a killer.
	left int
	// killers behave otherwise because of the mutant. Flaky tests were seen to do so with no mutant on too.
	killers, flaky []int
	// hangs lists the killers that ran out of time, and slowest is how long any killer needs to show its kill.
	hangs   []int
	slowest time.Duration
	// undecided marks a search that ran out of tests, while some were not available to it.
	reached, over, undecided bool
}

func (search *mutantSearch) noteKill(test int, o measure.Observation) {
	search.killers = append(search.killers, test)
	if o.Ending.Kind == process.TimedOut {
		search.hangs = append(search.hangs, test)
		o.Time /= confirmFactor
	}
	search.slowest = max(search.slowest, o.Time)
}

// Search returns an outcome for each mutant of the query, and how many of them it had stored.
func (s *Session) Search(ctx context.Context, q Query) (outcomes []Outcome, reused int, err error) {
	plan, err := s.schedule(ctx, q.First, q.GrownFrom)
	if err != nil {
		return nil, 0, err
	}
	searches := lists.Map(q.Mutants, func(id int) *mutantSearch { return &mutantSearch{id: id, reached: s.reached.Test(uint(id))} })
	store, err := openStore(ctx, q.Results, q.Mutants)
	if err == nil && !q.Again {
		reused, err = loadSearches(store, searches)
	}
	if err != nil {
		return nil, 0, err
	}
	left := &budget{deadline: s.Deadline}
	for _, search := range searches {
		left.reserve(s.recheckTime(search))
	}
	writer := store.NewWriter()
	err = s.within(ctx, left, func(ctx context.Context) (err error) {
		// A search starts again if all its killers turn out to be flaky, so there may be several passes.
		for s.dropFlaky(searches); err == nil && unfinished(searches) != nil; s.dropFlaky(searches) {
			if err = s.round(ctx, searches, plan, firstRound, left, writer); err == nil {
				err = s.round(ctx, searches, plan, math.MaxInt, left, writer)
			}
		}
		return err
	})
	s.dropFlaky(searches)
	tries := 0
	for _, search := range searches {
		outcomes, tries = append(outcomes, s.outcome(search)), tries+search.tried
	}
	zerolog.Ctx(ctx).Debug().Msgf("tried a test on a mutant %d times", tries)
	return outcomes, reused, errors.Join(err, writer.Flush())
}

// unfinished lists the indexes of the searches that are not over.
func unfinished(searches []*mutantSearch) (indexes []int) {
	for i, search := range searches {
		if !search.over {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// dropFlaky takes back the kills of tests that any search has found to be flaky. A search that is left with none starts again.
func (s *Session) dropFlaky(searches []*mutantSearch) {
	for _, search := range searches {
		for _, test := range search.flaky {
			s.expected[test].exclusion = varies
		}
	}
	isExcluded := func(test int) bool { return s.expected[test].exclusion > usable }
	for _, search := range searches {
		killed := len(search.killers) > 0
		search.killers = slices.DeleteFunc(search.killers, isExcluded)
		if killed && len(search.killers) == 0 {
			*search = mutantSearch{id: search.id, reached: true, flaky: search.flaky}
		}
	}
}

// round goes on with each search until it has tried so many tests, and stores those that end.
func (s *Session) round(ctx context.Context, searches []*mutantSearch, plan *schedule, tries int, left *budget, out *chunk.Writer) error {
	open := unfinished(searches)
	shuffle(open)
	if tries > firstRound && s.Deadline.IsZero() {
		// A long search that began last would leave the other cores idle. Under a time limit, it is better to decide many.
		work := s.infectingTests()
		slices.SortStableFunc(open, func(a, b int) int { return work[searches[b].id] - work[searches[a].id] })
	}
	var done atomic.Int64
	return s.each(ctx, len(open), func(w *worker, i int) error {
		search := searches[open[i]]
		order := plan.of(search.id)
		for !search.over && search.tried < tries {
			killers := len(search.killers)
			if err := w.advance(ctx, search, order); err != nil {
				return err
			}
			// A second killer would let the reducer do without the varied test.
			if own, ok := plan.own[search.id]; ok && slices.Contains(search.killers, own) {
				search.over = true
			}
			if killers == 0 {
				left.reserve(s.recheckTime(search))
			}
		}
		s.Progress(int(done.Add(1)), len(open))
		// A test that was not tried may yet kill the mutant.
		if search.undecided = s.partial && len(search.killers) == 0; search.over && !search.undecided {
			return search.save(out, open[i])
		}
		return nil
	})
}

// advance tries a mutant on the next few tests that infect it. The batches grow, since a mutant that has lived so far will likely live on.
func (w *worker) advance(ctx context.Context, search *mutantSearch, order []int) error {
	size := min(1+search.tried/4, w.largestBatch())
	var tests []int
	var tasks []measure.Task
	for ; search.next < len(order) && len(tests) < size; search.next++ {
		if test := order[search.next]; w.infects[test].Test(uint(search.id)) && w.expected[test].exclusion == usable {
			tests, tasks = append(tests, test), append(tasks, w.task(test, schemata.On(search.id), w.expected[test].limits(1)))
		}
	}
	if len(tests) == 0 {
		search.over = true
		return nil
	}
	seen, err := w.run(ctx, quick, tasks...)
	for i := 0; i < len(seen) && err == nil && !search.over; i++ {
		search.tried++
		if w.differs(w.expected[tests[i]], seen[i]) {
			err = w.examine(ctx, search, tests[i], hitLimit(seen[i].Ending))
		}
		if len(search.killers) > 0 {
			search.left--
			search.over = search.left < 0
		}
	}
	return err
}

// examine takes a closer look at a test that behaved otherwise on the mutant. costly says that it ran into a limit.
func (w *worker) examine(ctx context.Context, search *mutantSearch, test int, costly bool) error {
	found, err := w.confirm(ctx, search, test)
	switch found {
	case flaky:
		search.flaky = append(search.flaky, test)
	case kills:
		// Another killer is worth a few more tries, but not another wait for a limit.
		search.left = min(search.tried+enoughKillers, firstRound)
		if costly || len(search.killers) == enoughKillers {
			search.left = 0
		}
	}
	return err
}

func (s *Session) outcome(search *mutantSearch) Outcome {
	ends := func(test int) bool { return !slices.Contains(search.hangs, test) }
	switch {
	case len(search.killers) > 0:
		return Outcome{mutant.Killed, slices.Sorted(slices.Values(search.killers)), !slices.ContainsFunc(search.killers, ends)}
	case search.undecided || !search.over && (search.reached || s.partial):
		return Outcome{Status: mutant.Undecided}
	case !search.reached:
		return Outcome{Status: mutant.Unreached}
	}
	return Outcome{Status: mutant.Survived}
}
