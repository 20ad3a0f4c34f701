package model

import "slices"

// Edit gathers decisions about a model, and then builds the model that is left.
type Edit struct {
	from        *Model
	goals       []Goal
	testGone    []bool
	goalGone    []bool
	taken       []int32
	base, limit int64
	changes     int
}

// Edit starts a set of decisions. The model itself never changes.
func (m *Model) Edit() *Edit {
	return &Edit{
		from:     m,
		goals:    slices.Clone(m.Goals),
		testGone: make([]bool, len(m.Tests)),
		goalGone: make([]bool, len(m.Goals)),
		taken:    slices.Clip(m.Taken),
		base:     m.Base,
		limit:    m.Limit,
	}
}

// Take puts a test into the solution, unless it is decided already.
func (e *Edit) Take(test int32) {
	if e.testGone[test] {
		return
	}
	e.Drop(test)
	t := e.from.Tests[test]
	e.taken = append(e.taken, t.ID)
	e.base += t.Cost
	if e.limit != NoLimit {
		e.limit -= t.Weight
	}
	for _, goal := range e.from.GoalsOf(test) {
		e.goalGone[goal] = true
	}
}

// Drop keeps a test out of the solution, unless it is decided already.
func (e *Edit) Drop(test int32) {
	if !e.testGone[test] {
		e.testGone[test] = true
		e.changes++
	}
}

// Decided reports whether a test is taken or dropped.
func (e *Edit) Decided(test int32) bool { return e.testGone[test] }

// Changes is the number of decisions so far.
func (e *Edit) Changes() int { return e.changes }

// merge lets one goal stand for another.
func (e *Edit) merge(goal, into int32) {
	e.goals[into].Penalty += e.goals[goal].Penalty
	e.goals[into].Price += e.goals[goal].Price
	e.goalGone[goal] = true
	e.changes++
}

// Apply returns the model that is left, without tests that no longer fit or
// help and goals that no test covers. It returns nil if there is no solution.
func (e *Edit) Apply(meter *Meter) *Model {
	from := e.from
	meter.Spend(len(from.Tests) + len(from.Goals) + 500)
	if e.limit < 0 {
		return nil
	}
	reach, tests, entries := e.survey(meter)
	m := Model{Limit: e.limit, Partial: from.Partial, Base: e.base, Taken: e.taken, Tests: make([]Test, 0, tests)}
	renumber := reach
	for goal, count := range reach {
		renumber[goal] = -1
		switch {
		case e.goalGone[goal]:
		case count > 0:
			renumber[goal] = int32(len(m.Goals))
			m.Goals = append(m.Goals, e.goals[goal])
		case m.Partial:
			m.Base += e.goals[goal].Penalty
		default:
			return nil
		}
	}
	goalsOf := NewLists(tests, entries)
	for test, gone := range e.testGone {
		if !gone {
			m.Tests = append(m.Tests, from.Tests[test])
			Append(&goalsOf, from.GoalsOf(int32(test)), renumber)
		}
	}
	meter.Spend(6 * entries)
	return m.Link(goalsOf)
}

// survey drops the tests that cannot help, and counts the others: for each goal, in all, and their entries.
func (e *Edit) survey(meter *Meter) (reach []int32, tests, entries int) {
	reach = make([]int32, len(e.goals))
	for test, t := range e.from.Tests {
		if e.testGone[test] {
			continue
		}
		before := entries
		if t.Weight <= e.limit {
			goals := e.from.GoalsOf(int32(test))
			meter.Spend(3 * len(goals))
			for _, goal := range goals {
				if !e.goalGone[goal] {
					reach[goal]++
					entries++
				}
			}
		}
		if entries == before {
			e.testGone[test] = true
		} else {
			tests++
		}
	}
	return reach, tests, entries
}
