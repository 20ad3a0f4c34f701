package model

import (
	"iter"
	"slices"
)

// Kernel applies an edit, and shrinks the result by rules that keep its optimum,
// until none applies or the work of a few passes over it, and extra, is spent.
// It returns nil if there is no solution.
func Kernel(edit *Edit, extra int64, meter *Meter) *Model {
	m := edit.Apply(meter)
	if m == nil {
		return nil
	}
	until := meter.Work() + 30*int64(m.Size()) + extra
	rules := []func(*Edit, *Meter, int64){(*Edit).takeEssentials, (*Edit).mergeGoals, (*Edit).dropDominated}
	spent := make([]bool, len(rules))
	for i, idle := 0, 0; m != nil && idle < len(rules) && meter.Below(until); i++ {
		e := m.Edit()
		meter.Spend(len(m.Tests) + len(m.Goals))
		// No rule may use up the work that the others need, and one that tries is not asked again.
		rule, share := i%len(rules), (meter.Work()+until)/2
		if !spent[rule] {
			rules[rule](e, meter, share)
			spent[rule] = meter.Work() >= share
		}
		idle++
		if e.changes > 0 {
			m, idle = e.Apply(meter), 0
		}
	}
	return m
}

// takeEssentials takes the tests that are free, and those that alone cover a goal that must be covered.
func (e *Edit) takeEssentials(*Meter, int64) {
	m := e.from
	for test, t := range m.Tests {
		if t.Cost == 0 && t.Weight == 0 {
			e.Take(int32(test))
		}
	}
	if m.Partial {
		return
	}
	for goal := range int32(len(m.Goals)) {
		if tests := m.TestsOf(goal); len(tests) == 1 {
			e.Take(tests[0])
		}
	}
}

// mergeGoals removes each goal that is covered whenever another is. Goals with
// penalties must have the very same tests, so that the penalties add up.
func (e *Edit) mergeGoals(meter *Meter, until int64) {
	m := e.from
	if m.Partial {
		e.mergeEqualGoals(meter)
		return
	}
	goals := newFamily(&m.testsOf, &m.goalsOf, meter)
	for goal := int32(0); int(goal) < len(m.Goals) && meter.Below(until); goal++ {
		if e.goalGone[goal] {
			continue
		}
		for wider := range goals.supersets(goal, e.goalGone) {
			e.merge(wider, goal)
		}
	}
}

func (e *Edit) mergeEqualGoals(meter *Meter) {
	m := e.from
	meter.Spend(m.Size() + 30*len(m.Goals))
	first := make(map[uint64]int32, len(m.Goals))
	for goal := range int32(len(m.Goals)) {
		hash := uint64(0)
		for _, test := range m.TestsOf(goal) {
			hash = (hash + uint64(test) + 1) * golden
		}
		if twin, seen := first[hash]; !seen {
			first[hash] = goal
		} else if slices.Equal(m.TestsOf(twin), m.TestsOf(goal)) {
			e.merge(goal, twin)
		}
	}
}

// dropDominated drops each test whose goals another test covers at no more cost and weight.
func (e *Edit) dropDominated(meter *Meter, until int64) {
	m := e.from
	tests := newFamily(&m.goalsOf, &m.testsOf, meter)
	// Going backwards keeps the first of equal tests.
	for test := int32(len(m.Tests)) - 1; test >= 0 && meter.Below(until); test-- {
		t := m.Tests[test]
		for wider := range tests.supersets(test, e.testGone) {
			if w := m.Tests[wider]; w.Cost <= t.Cost && w.Weight <= t.Weight {
				e.Drop(test)
				break
			}
		}
	}
}

const golden = 0x9e3779b97f4a7c15

// family finds which of its sets, none of them empty, contain which.
type family struct {
	sets, holders *Lists
	sketches      []uint64 // a set's sketch has all the bits of its subsets' sketches
	meter         *Meter
}

func newFamily(sets, holders *Lists, meter *Meter) family {
	f := family{sets: sets, holders: holders, sketches: make([]uint64, len(sets.ends)), meter: meter}
	for set := range f.sketches {
		for _, item := range sets.at(int32(set)) {
			f.sketches[set] |= 1 << (uint64(item) * golden >> 58)
		}
	}
	meter.Spend(3 * len(sets.items))
	return f
}

// supersets yields the other sets that contain the set, unless they are gone.
func (f *family) supersets(set int32, gone []bool) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		items, sketch := f.sets.at(set), f.sketches[set]
		rarest := f.holders.at(items[0])
		for _, item := range items[1:] {
			if holders := f.holders.at(item); len(holders) < len(rarest) {
				rarest = holders
			}
		}
		f.meter.Spend(4 * len(rarest))
		for _, other := range rarest {
			if sketch&^f.sketches[other] == 0 && other != set && !gone[other] && f.contains(other, items) && !yield(other) {
				return
			}
		}
	}
}

func (f *family) contains(set int32, items []int32) bool {
	all := f.sets.at(set)
	spare, found, steps := len(all)-len(items), 0, 0
	for ; spare >= 0 && found < len(items) && all[steps] <= items[found]; steps++ {
		if all[steps] == items[found] {
			found++
		} else {
			spare--
		}
	}
	f.meter.Spend(10 + 2*steps)
	return found == len(items)
}
