package setcover

import (
	"cmp"
	"slices"
)

// tidy makes a pick of Keep and some tests: without those that add nothing,
// and in greedy's order, so that each prefix covers much.
func (p *Problem) tidy(tests []int) *draft {
	tests = p.withoutRedundant(tests)
	d := p.newDraft()
	q := p.newQueue(append(tests, p.Keep...), d.goals)
	for best := q.next(p.limit()); best.gain > 0; best = q.next(p.limit()) {
		d.add(int(best.test))
	}
	placed := slices.Sorted(slices.Values(d.Tests))
	for _, test := range p.Keep {
		if _, found := slices.BinarySearch(placed, test); !found {
			d.add(test)
		}
	}
	return d
}

// withoutRedundant removes, most costly first, the tests whose goals the others and Keep cover.
func (p *Problem) withoutRedundant(tests []int) []int {
	count := make([]int32, p.Matrix.goals)
	var row []uint32
	tally := func(test int, change int32) {
		row = p.Matrix.Row(test, row)
		for _, goal := range row {
			count[goal] += change
		}
	}
	for _, test := range slices.Concat(tests, p.Keep) {
		tally(test, +1)
	}
	var needed []int
	costliestFirst := func(a, b int) int {
		return cmp.Or(cmp.Compare(p.cost(b), p.cost(a)), cmp.Compare(p.rank(b), p.rank(a)), b-a)
	}
	for _, test := range slices.SortedFunc(slices.Values(tests), costliestFirst) {
		tally(test, -1)
		if slices.ContainsFunc(row, func(goal uint32) bool { return count[goal] == 0 }) {
			tally(test, +1)
			needed = append(needed, test)
		}
	}
	return needed
}
