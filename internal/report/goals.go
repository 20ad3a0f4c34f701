package report

import (
	"context"

	"covpipe/internal/setcover"
)

// goalCensus is what the matrix says of each goal.
type goalCensus struct {
	// takers and keepers count each goal's tests in the full and in the reduced suite.
	takers, keepers []int
	// covered and kept count the goals that have any.
	covered, kept int
	// kinds holds the first test of each distinct row.
	kinds []int
	// sequel holds the gains of the tests that would best follow the pick, until nothing is lost.
	sequel []int
}

func countGoals(ctx context.Context, m *setcover.Matrix, chosen []int) (*goalCensus, error) {
	c := &goalCensus{takers: make([]int, m.Goals()), keepers: make([]int, m.Goals())}
	sizes := make([]int, m.Classes())
	for test := range m.Tests() {
		class := m.Class(test)
		if sizes[class]++; sizes[class] == 1 {
			c.kinds = append(c.kinds, test)
		}
	}
	var row []uint32
	for class, test := range c.kinds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row = m.Row(test, row[:0])
		for _, goal := range row {
			c.takers[goal] += sizes[class]
		}
	}
	for _, test := range chosen {
		row = m.Row(test, row[:0])
		for _, goal := range row {
			c.keepers[goal]++
		}
	}
	c.covered, c.kept = nonZero(c.takers), nonZero(c.keepers)
	return c, c.findSequel(ctx, m)
}

// findSequel covers the lost goals greedily.
func (c *goalCensus) findSequel(ctx context.Context, m *setcover.Matrix) error {
	if c.kept == c.covered {
		return nil
	}
	rest := setcover.NewBuilder(m.Goals())
	var row []uint32
	for _, test := range c.kinds {
		if err := ctx.Err(); err != nil {
			return err
		}
		row = m.Row(test, row[:0])
		lost := row[:0]
		for _, goal := range row {
			if c.keepers[goal] == 0 {
				lost = append(lost, goal)
			}
		}
		rest.Add(lost)
	}
	pick, err := setcover.Greedy(ctx, rest.Matrix(), 0, false)
	c.sequel = pick.Gains
	return err
}

// lost lists the goals of the full suite that the reduced one lacks.
func (c *goalCensus) lost() []uint32 {
	var goals []uint32
	for goal, takers := range c.takers {
		if takers > 0 && c.keepers[goal] == 0 {
			goals = append(goals, uint32(goal))
		}
	}
	return goals
}

// zeros lists the places that have a count of zero.
func zeros(counts []int) []uint32 {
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
