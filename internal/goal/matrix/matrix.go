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
	// Failed holds the tests that did not pass, and Unmeasured those that gave no coverage. Neither is nil.
	Failed, Unmeasured *bitset.BitSet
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
	var unstable, failed, unmeasured bitset.BitSet
	rows := func(yield func([]uint32, error) bool) {
		var row []uint32
		class := uint(0)
		for measurement, err := range cov.Measurements {
			failed.SetTo(class, measurement.Failed)
			unmeasured.SetTo(class, measurement.Unmeasured != "")
			class++
			row = reachedAlways(goals, row[:0], measurement.Runs, &unstable)
			if !yield(row, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	}
	m.Rows, err = Expand(goals.Len(), cov.Class, rows)
	m.Unstable, m.Failed, m.Unmeasured = lists.Members[uint32](&unstable), testsOf(&failed, cov.Class), testsOf(&unmeasured, cov.Class)
	return err
}

// reachedAlways appends the goals that every run reached, and marks those that only some did.
func reachedAlways(goals goalset.List, row []uint32, runs []coverage.Counts, unstable *bitset.BitSet) []uint32 {
	if len(runs) == 0 {
		return row
	}
	row = goals.Reached(row, runs[0])
	for _, run := range runs[1:] {
		other := goals.Reached(nil, run)
		dropped := goalset.Without(row, other)
		for _, goal := range append(goalset.Without(other, row), dropped...) {
			unstable.Set(uint(goal))
		}
		row = goalset.Without(row, dropped)
	}
	return row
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
