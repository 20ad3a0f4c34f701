package verify

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// A suspect is repeated once, and further while that is cheap. With more suspects than these, chance is not the cause.
const (
	mostRepeats  = 30
	repeatTime   = 2 * time.Second
	mostSuspects = 1000
)

// suspect is a test that failed anew, or that should have reached a goal that was missed.
type suspect struct {
	suite.Test
	index int
	// row is what the matrix predicts from counters, and owes are the missed goals among all that it predicts.
	row, owes []uint32
	// unstable are the goals that it was seen to reach only at times. flips says that it once ended otherwise than at first.
	unstable []uint32
	flips    bool
	// results holds the distinct lists of goals that its repeats reached.
	results [][]uint32
}

func (s *suspect) varies() bool { return s.flips || len(s.unstable) > 0 }

// inquiry finds out why a run of some tests did not go as predicted.
type inquiry struct {
	*verifier
	// tests are those that ran.
	tests    []int
	suspects map[int]*suspect
	missing  []uint32
	failed   [][]int
}

// explain repeats only the tests that may have varied, notes corrections, and takes from a check what they account for.
func (v *verifier) explain(ctx context.Context, c *Check, tests []int, failed [][]int) error {
	if len(c.Missing)+len(failed) == 0 {
		return nil
	}
	q := &inquiry{verifier: v, tests: tests, suspects: map[int]*suspect{}, missing: c.Missing, failed: failed}
	if err := q.findSuspects(); err != nil {
		return err
	}
	if len(q.suspects) <= mostSuspects {
		if err := q.repeat(ctx); err != nil {
			return err
		}
	}
	if len(q.suspects) <= mostSuspects && !q.allChanged() {
		q.dropExplained()
		if err := q.retry(ctx); err != nil {
			return err
		}
		q.correct()
	}
	c.Missing, c.Excused = q.missing, goalset.Without(c.Missing, q.missing)
	for _, group := range q.failed {
		c.Failed = append(c.Failed, q.nameOf(group))
	}
	return nil
}

func (q *inquiry) nameOf(group []int) string {
	first, last := q.suspects[group[0]], q.suspects[group[len(group)-1]]
	switch {
	case first == last:
		return first.Name
	case first.Case != nil && first.Group() == last.Group():
		return first.Group()
	}
	return runner.ReducedScript
}

func (q *inquiry) findSuspects() error {
	failed := slices.Concat(q.failed...)
	var row []uint32
	for _, test := range q.tests {
		row = q.Matrix.Rows.Row(test, row)
		owes := common(q.missing, row)
		if len(owes) > 0 && len(q.suspects) <= mostSuspects || slices.Contains(failed, test) {
			q.suspects[test] = &suspect{index: test, row: goalset.Without(row, q.Goals.FoundBy(nil, test)), owes: owes}
		}
	}
	indexes := slices.Sorted(maps.Keys(q.suspects))
	picked, err := q.Suite.Pick(indexes)
	for i, test := range picked {
		q.suspects[indexes[i]].Test = test
	}
	return err
}

func (q *inquiry) inOrder() []*suspect {
	return lists.Map(slices.Sorted(maps.Keys(q.suspects)), func(test int) *suspect { return q.suspects[test] })
}

// repeat measures the suspects again, each alone.
func (q *inquiry) repeat(ctx context.Context) (err error) {
	q.Status("repeating " + text.Count(len(q.suspects), "test"))
	defer q.Status("")
	settings := q.Settings
	if settings.Repeat = 1; settings.Mode != measure.Fork {
		settings.Mode = measure.Exec
	}
	pool, err := measure.NewPool(ctx, measure.Config{Program: q.Program, Settings: settings, Form: q.Suite.Form, Counters: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	worker, err := pool.NewWorker()
	if err != nil {
		return err
	}
	suspects := q.inOrder()
	tasks := lists.Map(suspects, func(s *suspect) measure.Task { return measure.Task{Test: s.Test} })
	var spent time.Duration
	round := func() error {
		return worker.Run(ctx, tasks, func(i int, o measure.Observation) error {
			spent += o.Time
			return q.compare(suspects[i], o)
		})
	}
	for done := 0; err == nil && done < mostRepeats && spent < repeatTime; done++ {
		err = round()
	}
	if err == nil && q.allChanged() {
		// Tests that take the time of day as their seed agree with themselves for a second.
		time.Sleep(time.Second)
		err = round()
	}
	return err
}

func (q *inquiry) compare(s *suspect, o measure.Observation) error {
	var counts coverage.Counts
	err := coverage.ErrNegativeCount
	if len(o.Profiles) > 0 {
		err = q.decoder.DecodeInto(&counts, o.Profiles[0])
	}
	if errors.Is(err, coverage.ErrNegativeCount) {
		// It is unmeasured this time, as it may have been when the goals were missed.
		s.flips, s.unstable = true, lists.SortedSet(slices.Concat(s.unstable, s.owes))
		return nil
	}
	reached := q.Goals.Reached(nil, counts)
	s.flips = s.flips || o.Failed != q.Matrix.Failed.Test(uint(s.index))
	s.unstable = lists.SortedSet(slices.Concat(s.unstable, goalset.Without(s.row, reached), goalset.Without(reached, s.row)))
	if !slices.ContainsFunc(s.results, func(known []uint32) bool { return slices.Equal(known, reached) }) {
		s.results = append(s.results, reached)
	}
	return err
}

// allChanged reports whether most tests have changed for good. The measurement as a whole is then out of date.
func (q *inquiry) allChanged() bool {
	changed := 0
	for _, s := range q.suspects {
		if s.varies() && len(s.results) == 1 {
			changed++
		}
	}
	return changed > 1 && 2*changed > len(q.tests)
}

// dropExplained keeps the missed goals that a test still owes, and the failures that no test was seen to cause by chance.
func (q *inquiry) dropExplained() {
	q.missing = nil
	for _, s := range q.suspects {
		s.owes = goalset.Without(s.owes, s.unstable)
		q.missing = append(q.missing, s.owes...)
	}
	q.missing = lists.SortedSet(q.missing)
	q.failed = slices.DeleteFunc(q.failed, func(group []int) bool {
		return slices.ContainsFunc(group, func(test int) bool { return q.suspects[test].flips })
	})
}

// retry runs the tests that are still in doubt as they ran before, with the other cases of their programs. What goes well now varies.
func (q *inquiry) retry(ctx context.Context) error {
	again, err := q.inDoubt()
	if err != nil || len(again) == 0 {
		return err
	}
	run, err := q.runPick(ctx, again)
	if err != nil {
		return err
	}
	missing, err := q.Goals.Missing(q.rerun(ctx, run, again), q.missing)
	for _, s := range q.suspects {
		s.unstable = lists.SortedSet(slices.Concat(s.unstable, goalset.Without(s.owes, missing)))
	}
	failed := slices.Concat(run.failed...)
	q.failed = slices.DeleteFunc(q.failed, func(group []int) bool {
		passed := !slices.ContainsFunc(group, func(test int) bool { return slices.Contains(failed, test) })
		if passed && len(group) > 1 {
			warning.Addf(ctx, "%s failed once and then passed, so something in it varies", text.Printable(q.nameOf(group)))
		} else if passed {
			q.suspects[group[0]].flips = true
		}
		return passed
	})
	q.dropExplained()
	return err
}

func (q *inquiry) inDoubt() (doubted []int, err error) {
	failed, groups := slices.Concat(q.failed...), map[string]bool{}
	for _, s := range q.inOrder() {
		if len(s.owes) > 0 || slices.Contains(failed, s.index) {
			doubted, groups[s.Group()] = append(doubted, s.index), true
		}
	}
	if delete(groups, ""); len(groups) == 0 {
		return doubted, nil
	}
	picked, err := q.Suite.Pick(q.tests)
	for i, test := range picked {
		if groups[test.Group()] {
			doubted = append(doubted, q.tests[i])
		}
	}
	return q.measured(lists.SortedSet(doubted)), err
}

// correct notes the tests that vary, and the cases that reach some goals only alone.
// Such a goal is no loss where the whole suite has missed it too.
func (q *inquiry) correct() {
	var neverTogether []uint32
	if full := q.result.Full; full != nil {
		neverTogether = full.Missing
	}
	for _, s := range q.inOrder() {
		if s.varies() {
			q.result.Corrections = append(q.result.Corrections, matrix.Correction{Test: s.index, Goals: s.unstable, Varies: true})
		}
		if s.Case == nil {
			neverTogether = goalset.Without(neverTogether, s.owes)
		} else if len(s.owes) > 0 {
			q.result.Corrections = append(q.result.Corrections, matrix.Correction{Test: s.index, Goals: s.owes})
		}
	}
	lost := goalset.Without(q.missing, neverTogether)
	// No other case should be chosen for such a goal either.
	void := goalset.Without(q.missing, lost)
	for test := 0; len(void) > 0 && test < q.Suite.Len; test++ {
		if owed := common(void, q.Matrix.Rows.Row(test, nil)); len(owed) > 0 {
			q.result.Corrections = append(q.result.Corrections, matrix.Correction{Test: test, Goals: owed})
		}
	}
	q.missing = lost
}
