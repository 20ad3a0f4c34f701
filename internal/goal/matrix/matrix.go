package matrix

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// MaxGoals is far above the largest programs.
const MaxGoals = 100_000_000

// Matrix says which tests reach which goals.
type Matrix struct {
	Goals Goals
	Rows  *setcover.Matrix
	// Unstable are the goals that some test hit in only some of its repeats.
	Unstable []uint32
}

// New builds the matrix of a suite. Each of the given faults is a goal too.
func New(ctx context.Context, cov coverage.Suite, criterion Criterion, rule Rule, found []faults.Fault) (*Matrix, error) {
	var names []string
	for _, fault := range found {
		names = append(names, fault.Name)
	}
	m := &Matrix{Goals: NewGoals(cov.Table, criterion, rule, names)}
	if err := m.Goals.check(cov.Table); err != nil {
		return nil, err
	}
	var unstable bitset.BitSet
	rows := func(yield func([]uint32, error) bool) {
		var row []uint32
		for measurement, err := range cov.Measurements {
			if err == nil {
				err = ctx.Err()
			}
			row = m.Goals.reachedAlways(row[:0], measurement.Runs, &unstable)
			if !yield(row, err) {
				return
			}
		}
	}
	var err error
	if m.Rows, err = Expand(m.Goals.Len(), cov.Class, rows); err != nil {
		return nil, err
	}
	for goal := range unstable.EachSet() {
		m.Unstable = append(m.Unstable, uint32(goal))
	}
	m.addFaults(found)
	if m.Rows.Covered() == 0 {
		return nil, fmt.Errorf("no test reaches any of the %s in scope, so there is nothing to keep; check that the tests run the code that `gcov-parse.include` names",
			text.Count(m.Goals.Len(), "goal"))
	}
	return m, nil
}

func (g Goals) check(t *coverage.Table) error {
	switch {
	case g.Covering == 0:
		return fmt.Errorf("there are no branches in scope, only %s in %s; widen `gcov-parse.include`, or set `matrix.criterion: line`",
			text.Count(len(t.Lines), "line"), text.Count(len(t.Files), "file"))
	case g.Len() > MaxGoals:
		return fmt.Errorf("%d goals are more than the limit of %d; narrow `gcov-parse.include`", g.Len(), MaxGoals)
	}
	return nil
}

// reachedAlways appends the goals that every run reached, and marks those that only some did.
func (g Goals) reachedAlways(row []uint32, runs []coverage.Counts, unstable *bitset.BitSet) []uint32 {
	if len(runs) == 0 {
		return row
	}
	row = g.Reached(row, runs[0])
	for _, run := range runs[1:] {
		other := g.Reached(nil, run)
		dropped := Without(row, other)
		for _, goal := range append(Without(other, row), dropped...) {
			unstable.Set(uint(goal))
		}
		row = Without(row, dropped)
	}
	return row
}

// Without lists the goals of one ascending list that are not in another.
func Without(goals, others []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(goals), func(goal uint32) bool {
		_, found := slices.BinarySearch(others, goal)
		return found
	})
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

// addFaults is a pass of its own, since tests with equal coverage may find different faults.
func (m *Matrix) addFaults(found []faults.Fault) {
	if len(found) == 0 {
		return
	}
	builder := setcover.NewBuilder(m.Goals.Len())
	var row []uint32
	for test := range m.Rows.Tests() {
		row = m.Rows.Row(test, row[:0])
		for i, fault := range found {
			if fault.FoundBy.Test(uint(test)) {
				row = append(row, uint32(m.Goals.Covering+i))
			}
		}
		builder.Add(row)
	}
	m.Rows = builder.Matrix()
}

// Union lists, in ascending order, the goals that any of the tests reaches.
func (m *Matrix) Union(tests iter.Seq[int]) []uint32 {
	var goals, classes bitset.BitSet
	var row []uint32
	for test := range tests {
		if class := uint(m.Rows.Class(test)); !classes.Test(class) {
			classes.Set(class)
			row = m.Rows.Row(test, row[:0])
			for _, goal := range row {
				goals.Set(uint(goal))
			}
		}
	}
	union := make([]uint32, 0, goals.Count())
	for goal := range goals.EachSet() {
		union = append(union, uint32(goal))
	}
	return union
}
