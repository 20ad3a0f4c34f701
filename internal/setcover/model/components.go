package model

import "slices"

// Components splits a model into parts that share no goal, and so can be solved
// apart. The parts carry none of its decisions. A limit ties all tests together.
func Components(m *Model, meter *Meter) []*Model {
	if len(m.Goals) == 0 {
		return nil
	}
	if m.Limit != NoLimit {
		whole := *m
		whole.Base, whole.Taken = 0, nil
		return []*Model{&whole}
	}
	meter.Spend(8 * m.Size())
	var parts []*Model
	testSeen, goalSeen := make([]bool, len(m.Tests)), make([]bool, len(m.Goals))
	renumber := make([]int32, len(m.Goals))
	for start := range testSeen {
		if testSeen[start] {
			continue
		}
		testSeen[start] = true
		tests, goals := []int32{int32(start)}, []int32(nil)
		for t, g := 0, 0; t < len(tests); t++ {
			for goals = appendUnseen(goals, m.GoalsOf(tests[t]), goalSeen); g < len(goals); g++ {
				tests = appendUnseen(tests, m.TestsOf(goals[g]), testSeen)
			}
		}
		parts = append(parts, m.part(tests, goals, renumber))
	}
	return parts
}

func appendUnseen(list, items []int32, seen []bool) []int32 {
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			list = append(list, item)
		}
	}
	return list
}

func (m *Model) part(tests, goals, renumber []int32) *Model {
	slices.Sort(tests)
	slices.Sort(goals)
	part, entries := Model{Limit: NoLimit, Partial: m.Partial}, 0
	for i, goal := range goals {
		renumber[goal] = int32(i)
		part.Goals = append(part.Goals, m.Goals[goal])
		entries += len(m.TestsOf(goal))
	}
	goalsOf := NewLists(len(tests), entries)
	for _, test := range tests {
		part.Tests = append(part.Tests, m.Tests[test])
		Append(&goalsOf, m.GoalsOf(test), renumber)
	}
	return part.Link(goalsOf)
}
