// Package matrix turns what each test reached into a table of tests against goals.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cause"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// MaxGoals is far above the largest programs.
const MaxGoals = 100_000_000

// The reasons why no matrix can be made.
var (
	ErrNoGoals      = errors.New("no goals")
	ErrNoConditions = errors.New("the program counts no conditions in scope")
	ErrTooManyGoals = errors.New("too many goals")
	ErrNoneReached  = errors.New("no goal is reached")
)

// Matrix says which tests reach which goals.
type Matrix struct {
	Layout goalset.Layout
	Rows   *setcover.Matrix
	// Unstable are the goals that some test reached in only some of its repeats.
	Unstable []uint32
	// These hold the tests that did not pass, that gave no coverage, that lost the counters of one of their processes,
	// and that did not do the same in every run. None is nil.
	Failed, Unmeasured, Partial, Varying *bitset.BitSet
	// Corrected says that a second run has taken goals from the rows.
	Corrected bool
}

// New builds the matrix of a suite.
func New(ctx context.Context, cov coverage.Suite, goals goalset.List) (*Matrix, error) {
	switch n, t := goals.Len(), cov.Table; {
	case goals.Has(goalset.Condition) && len(t.Conditions) == 0:
		return nil, ErrNoConditions
	case n == 0:
		return nil, cause.Errorf(ErrNoGoals, "there are no branches in scope, only %s in %s",
			text.Count(len(t.Lines), "line"), text.Count(len(t.Files), "file"))
	case n > MaxGoals:
		return nil, cause.Errorf(ErrTooManyGoals, "%d goals are more than the limit of %d", n, MaxGoals)
	}
	m := &Matrix{Layout: goals.Layout()}
	if err := m.addCoverage(ctx, cov, goals); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(goals, func(s goalset.Set) bool { return s.FoundBy != nil }) {
		m.addDetections(goals)
	}
	if m.Rows.Covered() == 0 {
		return nil, cause.Errorf(ErrNoneReached, "no test reaches any of the %s in scope, so there is nothing to keep",
			text.Count(goals.Len(), "goal"))
	}
	return m, nil
}

// addCoverage works out one row for each class of tests with equal measurements.
func (m *Matrix) addCoverage(ctx context.Context, cov coverage.Suite, goals goalset.List) (err error) {
	var unstable, failed, unmeasured, partial, varying bitset.BitSet
	rows := func(yield func([]uint32, error) bool) {
		var row []uint32
		class := uint(0)
		for measurement, err := range cov.Measurements {
			failed.SetTo(class, measurement.Failed)
			unmeasured.SetTo(class, !measurement.Measured())
			partial.SetTo(class, measurement.Partial)
			var sometimes []uint32
			row, sometimes = reachedAlways(goals, row[:0], measurement.Runs)
			varying.SetTo(class, len(sometimes) > 0)
			for _, goal := range sometimes {
				unstable.Set(uint(goal))
			}
			class++
			if !yield(row, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	}
	m.Rows, err = Expand(goals.Len(), cov.Class, rows)
	m.Unstable, m.Failed, m.Unmeasured = lists.Members[uint32](&unstable), testsOf(&failed, cov.Class), testsOf(&unmeasured, cov.Class)
	m.Partial, m.Varying = testsOf(&partial, cov.Class), testsOf(&varying, cov.Class)
	return err
}

// reachedAlways appends to row the goals that every run reached, and lists those that only some did.
func reachedAlways(goals goalset.List, row []uint32, runs []coverage.Counts) (always, sometimes []uint32) {
	if len(runs) == 0 {
		return row, nil
	}
	row = goals.Reached(row, runs[0])
	for _, run := range runs[1:] {
		other := goals.Reached(nil, run)
		dropped := goalset.Without(row, other)
		sometimes = slices.Concat(sometimes, goalset.Without(other, row), dropped)
		row = goalset.Without(row, dropped)
	}
	return row, sometimes
}

// Correction is what further runs have shown of a test.
type Correction struct {
	Test int
	// Goals are those that the test cannot be relied on to reach. They ascend.
	Goals []uint32
	// Varies says that chance is the cause. Otherwise the test is a case that reaches them only when it runs alone.
	Varies bool
}

// Correct takes the goals out of the tests' rows.
func (m *Matrix) Correct(corrections []Correction) {
	lost := map[int][]uint32{}
	for _, c := range corrections {
		lost[c.Test] = lists.SortedSet(slices.Concat(lost[c.Test], c.Goals))
		if c.Varies {
			m.Varying.Set(uint(c.Test))
			m.Unstable = lists.SortedSet(slices.Concat(m.Unstable, c.Goals))
		}
	}
	m.Rows, m.Corrected = m.Rows.Without(lost), true
}

func testsOf(classes *bitset.BitSet, classOfTest []uint32) *bitset.BitSet {
	tests := new(bitset.BitSet)
	for test, class := range classOfTest {
		if classes.Test(uint(class)) {
			tests.Set(uint(test))
		}
	}
	return tests
}

// addDetections goes test by test, since tests with equal coverage may detect different changes.
func (m *Matrix) addDetections(goals goalset.List) {
	builder := setcover.NewBuilder(goals.Len())
	var row []uint32
	for test := range m.Rows.Tests() {
		row = goals.FoundBy(m.Rows.Row(test, row), test)
		builder.Add(row)
	}
	m.Rows = builder.Matrix()
}

// Expand gives each test the row of its class. Classes are numbered in the
// order of their first tests, and rows yields one row for each.
func Expand(goals int, class []uint32, rows iter.Seq2[[]uint32, error]) (*setcover.Matrix, error) {
	builder := setcover.NewBuilder(goals)
	var firstTest []int
	test := 0
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		builder.Add(row)
		firstTest = append(firstTest, test)
		for test++; test < len(class) && int(class[test]) < len(firstTest); test++ {
			builder.Repeat(firstTest[class[test]])
		}
	}
	return builder.Matrix(), nil
}

// Union lists, in ascending order, the goals that any of the tests reaches.
func (m *Matrix) Union(tests iter.Seq[int]) []uint32 {
	var goals, classes bitset.BitSet
	var row []uint32
	for test := range tests {
		if class := uint(m.Rows.Class(test)); !classes.Test(class) {
			classes.Set(class)
			row = m.Rows.Row(test, row)
			for _, goal := range row {
				goals.Set(uint(goal))
			}
		}
	}
	return lists.Members[uint32](&goals)
}

// Holding states a problem over the matrix, in which the pick must also keep the held tests.
func (m *Matrix) Holding(held *bitset.BitSet, problem setcover.Problem) setcover.Problem {
	problem.Matrix, problem.Failed, problem.Keep = m.Rows, lists.Members[int](m.Failed), append(problem.Keep, lists.Members[int](held)...)
	// A test that fails checks nothing more until it is mended, so it cannot stand in for one that passes.
	if failing := held.Intersection(m.Failed); failing.Any() {
		rows := map[int][]uint32{}
		for _, test := range lists.Members[int](failing) {
			rows[test] = m.Rows.Row(test, nil)
		}
		problem.Matrix = m.Rows.Without(rows)
	}
	return problem
}
