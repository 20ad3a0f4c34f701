package report

import (
	"context"
	"slices"

	"covpipe/internal/setcover"
)

// goalStats is what the matrix says of each goal.
type goalStats struct {
	// fullTests and keptTests count each goal's tests in the full and in the reduced suite.
	fullTests, keptTests []int
	// covered and kept count the goals that have any.
	covered, kept int
	// distinct holds the first test of each distinct row.
	distinct []int
	// missingTests is how many more tests a greedy search needs to cover what the pick loses.
	missingTests int
}

func countGoals(ctx context.Context, m *setcover.Matrix, chosen []int) (*goalStats, error) {
	c := &goalStats{fullTests: make([]int, m.Goals()), keptTests: make([]int, m.Goals())}
	sizes := make([]int, m.Classes())
	for test := range m.Tests() {
		class := m.Class(test)
		sizes[class]++
		if sizes[class] == 1 {
			c.distinct = append(c.distinct, test)
		}
	}
	var row []uint32
	for class, test := range c.distinct {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row = m.Row(test, row[:0])
		for _, goal := range row {
			c.fullTests[goal] += sizes[class]
		}
	}
	for _, test := range chosen {
		row = m.Row(test, row[:0])
		for _, goal := range row {
			c.keptTests[goal]++
		}
	}
	c.covered, c.kept = nonZero(c.fullTests), nonZero(c.keptTests)
	return c, c.countMissingTests(ctx, m)
}

// countMissingTests covers the lost goals greedily.
func (c *goalStats) countMissingTests(ctx context.Context, m *setcover.Matrix) error {
	if c.kept == c.covered {
		return nil
	}
	rest := setcover.NewBuilder(m.Goals())
	var row []uint32
	for _, test := range c.distinct {
		if err := ctx.Err(); err != nil {
			return err
		}
		row = m.Row(test, row[:0])
		rest.Add(slices.DeleteFunc(row, func(goal uint32) bool { return c.keptTests[goal] > 0 }))
	}
	pick, err := setcover.Greedy(ctx, setcover.Problem{Matrix: rest.Matrix()})
	c.missingTests = len(pick.Gains)
	return err
}

// lost lists the goals of the full suite that the reduced one lacks.
func (c *goalStats) lost() []uint32 { return lostPlaces(c.fullTests, c.keptTests) }

// lostPlaces lists the places that have a count in the full suite, and none in the reduced one.
func lostPlaces[N int | uint64](full, reduced []N) []uint32 {
	return slices.DeleteFunc(zeros(reduced), func(place uint32) bool { return full[place] == 0 })
}

// zeros lists the places that have a count of zero.
func zeros[N int | uint64](counts []N) []uint32 {
	var places []uint32
	for i, count := range counts {
		if count == 0 {
			places = append(places, uint32(i))
		}
	}
	return places
}

func nonZero[N int | uint64](counts []N) int {
	n := 0
	for _, count := range counts {
		if count != 0 {
			n++
		}
	}
	return n
}
