// Package model states every kind of reduction as one minimisation, and
// shrinks it by rules that keep its optimum.
package model

import (
	"math"
	"slices"
)

// NoLimit is the Limit of a model whose tests may weigh any amount.
const NoLimit = math.MaxInt64

// Model asks for the tests, of total weight at most Limit, that minimise Base
// plus their costs plus the penalties of the goals that they leave uncovered.
type Model struct {
	Tests []Test
	Goals []Goal
	Limit int64
	// Partial says that goals may stay uncovered, at their penalties.
	Partial bool
	// Base is the value of the decisions that led here, and Taken the IDs of the tests that they took.
	Base  int64
	Taken []int32

	goalsOf, testsOf Lists
}

// Test is a row of the model.
type Test struct {
	ID           int32 // ascends, and stays the same as the model shrinks
	Cost, Weight int64
}

// Goal is a column of the model.
type Goal struct {
	Penalty int64
	// Price is what covering the goal is thought to be worth. It is only a
	// hint, which smaller models inherit.
	Price float64
}

// Solution is a set of test IDs with its value.
type Solution struct {
	IDs   []int32
	Value int64
}

// Link returns the model with each test's goals set. They must ascend.
func (m Model) Link(goalsOf Lists) *Model {
	m.goalsOf, m.testsOf = goalsOf, goalsOf.transpose(len(m.Goals))
	return &m
}

// GoalsOf lists the goals that a test covers.
func (m *Model) GoalsOf(test int32) []int32 { return m.goalsOf.at(test) }

// TestsOf lists the tests that cover a goal.
func (m *Model) TestsOf(goal int32) []int32 { return m.testsOf.at(goal) }

// Size is the work of one pass over the model.
func (m *Model) Size() int { return len(m.goalsOf.items) + 4*(len(m.Tests)+len(m.Goals)) }

// Charge is what a test pays for its place: its share of the limit if goals
// may stay uncovered, and otherwise its cost.
func (m *Model) Charge(test int32) int64 {
	if m.Partial {
		return m.Tests[test].Weight
	}
	return m.Tests[test].Cost
}

// Solution adds the decisions that led to the model to tests that solve it.
// lost is the penalty of the goals that they leave uncovered.
func (m *Model) Solution(tests []int32, lost int64) Solution {
	s := Solution{IDs: slices.Clone(m.Taken), Value: m.Base + lost}
	for _, test := range tests {
		s.IDs = append(s.IDs, m.Tests[test].ID)
		s.Value += m.Tests[test].Cost
	}
	return s
}

// Find returns those of the model's tests that have one of the IDs.
func (m *Model) Find(ids []int32) []int32 {
	var tests []int32
	for _, id := range ids {
		if test, found := slices.BinarySearchFunc(m.Tests, id, func(t Test, id int32) int { return int(t.ID - id) }); found {
			tests = append(tests, int32(test))
		}
	}
	return tests
}
