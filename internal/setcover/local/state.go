// Package local finds good solutions of a model, and proves nothing.
package local

import "covpipe/internal/setcover/model"

// state is a set of tests, with what adding or removing each test would change.
type state struct {
	model *model.Model
	meter *model.Meter

	tests  []testState
	goals  []goalState
	chosen testHeap
	// rescored lists the tests whose places in chosen may be out of date.
	rescored []int32
	open     set // the uncovered goals

	cost, weight int64
	lost         int64 // the penalties of the open goals
	now          int64 // counts the moves
}

type testState struct {
	// score is the weight of the open goals that the test would cover or, if
	// it is chosen, of the goals that only it covers.
	score     int64
	perCharge float64 // 1 / its charge
	moved     int64   // when it was last added or removed
	// stale says that none of its goals was covered or opened since it was removed.
	stale    bool
	rescored bool
}

type goalState struct {
	weight  int64
	count   int32 // of the chosen tests that cover it
	holders int32 // those tests, XORed: the test itself where there is one
}

func newState(m *model.Model, weight int64, meter *model.Meter) *state {
	s := &state{
		model: m, meter: meter,
		tests: make([]testState, len(m.Tests)), goals: make([]goalState, len(m.Goals)),
		chosen: testHeap{place: make([]int32, len(m.Tests))}, open: newSet(len(m.Goals)),
	}
	for goal, g := range m.Goals {
		s.goals[goal].weight = weight
		if m.Partial {
			s.goals[goal].weight = g.Penalty
			s.lost += g.Penalty
		}
		s.open.add(int32(goal))
	}
	for test := range int32(len(m.Tests)) {
		t := &s.tests[test]
		t.perCharge = 1 / (float64(m.Charge(test)) + 1e-9)
		for _, goal := range m.GoalsOf(test) {
			t.score += s.goals[goal].weight
		}
	}
	meter.Spend(2 * m.Size())
	return s
}

func (s *state) add(test int32) {
	m, score := s.model, s.tests[test].score
	work := 0
	for _, goal := range m.GoalsOf(test) {
		g := &s.goals[goal]
		switch g.count {
		case 0:
			s.open.remove(goal)
			work += s.spread(goal, -g.weight)
		case 1:
			s.rescore(g.holders, -g.weight)
		}
		g.count++
		g.holders ^= test
	}
	s.finishMove(test, score, +1, work)
	s.chosen.add(heapEntry{rate: s.rate(test), moved: s.now, test: test})
}

func (s *state) remove(test int32) {
	m, score := s.model, s.tests[test].score
	work := 0
	for _, goal := range m.GoalsOf(test) {
		g := &s.goals[goal]
		g.count--
		g.holders ^= test
		switch g.count {
		case 0:
			s.open.add(goal)
			work += s.spread(goal, g.weight)
		case 1:
			s.rescore(g.holders, g.weight)
		}
	}
	s.chosen.remove(test)
	s.finishMove(test, score, -1, work)
	s.tests[test].stale = true
}

// finishMove books a move. The test's score stays as it was: what it gains by
// coming is what it loses by going.
func (s *state) finishMove(test int32, score, sign int64, work int) {
	s.now++
	s.tests[test].score, s.tests[test].moved = score, s.now
	s.cost += sign * s.model.Tests[test].Cost
	s.weight += sign * s.model.Tests[test].Weight
	if s.model.Partial {
		s.lost -= sign * score
	}
	s.meter.Spend(20 + work + 5*len(s.model.GoalsOf(test)))
}

// rescore changes the score of a chosen test.
func (s *state) rescore(test int32, change int64) {
	t := &s.tests[test]
	t.score += change
	if !t.rescored {
		t.rescored = true
		s.rescored = append(s.rescored, test)
	}
}

// leastUseful is the chosen test to remove. It spares those that came in the
// last few moves, unless there is no other.
func (s *state) leastUseful(spare int64) int32 {
	for _, test := range s.rescored {
		s.tests[test].rescored = false
		if s.chosen.has(test) {
			s.chosen.update(test, s.rate(test))
		}
	}
	s.meter.Spend(30 + 12*len(s.rescored))
	s.rescored = s.rescored[:0]
	if r := s.chosen.first(0, s.now-spare); r != nil {
		return r.test
	}
	return s.chosen.entries[0].test
}

// spread changes the scores of a goal's tests, and returns the work.
func (s *state) spread(goal int32, change int64) int {
	tests := s.model.TestsOf(goal)
	for _, test := range tests {
		t := &s.tests[test]
		t.score += change
		t.stale = false
	}
	return 10 + len(tests)
}

// rate is a test's score for its charge.
func (s *state) rate(test int32) float64 {
	t := &s.tests[test]
	return float64(t.score) * t.perCharge
}

func (s *state) value() int64 { return s.model.Base + s.cost + s.lost }

func (s *state) feasible() bool {
	return s.weight <= s.model.Limit && (s.model.Partial || len(s.open.items) == 0)
}

// record makes the state the best solution, if it is a better one.
func (s *state) record(best *model.Solution) {
	if s.value() < best.Value && s.feasible() {
		*best = s.model.Solution(s.chosen.tests(), s.lost)
		s.meter.Spend(3 * len(best.IDs))
	}
}

// set holds small numbers, in no order.
type set struct {
	items []int32
	place []int32 // from 1; 0: absent
}

func newSet(size int) set { return set{place: make([]int32, size)} }

func (s *set) add(item int32) {
	s.items = append(s.items, item)
	s.place[item] = int32(len(s.items))
}

func (s *set) remove(item int32) {
	last := s.items[len(s.items)-1]
	s.items[s.place[item]-1], s.place[last] = last, s.place[item]
	s.items, s.place[item] = s.items[:len(s.items)-1], 0
}
