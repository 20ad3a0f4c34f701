package setcover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"covpipe/internal/setcover/model"
)

// A model takes 8 bytes an entry, and a pass over it cannot be interrupted.
// A matrix with more than a quarter of maxEntries starts from a shortlist of its
// tests, and one with more than maxEntries never gets beyond a shortlist.
const maxEntries = 16 << 20

// residual is what a problem leaves to be decided: the goals that Keep does
// not cover, equal ones as one, and the tests that could cover them.
type residual struct {
	problem    *Problem
	kept       *draft
	goals      []model.Goal
	renumber   []int32     // each of the matrix's goals as one of goals, or -1
	skipped    goalSet     // the goals that renumber has no number for
	candidates []candidate // all tests that could matter

	// The tests that models hold.
	listed  []bool
	tests   []int
	goalsOf model.Lists
	whole   bool // all candidates are listed, so a model's bounds hold for the problem
	fits    bool // all candidates may be listed
	room    int  // the entries of a first shortlist
}

// residual lists all of tests if they have far fewer than most entries. Otherwise
// it lists the tests of start and a shortlist. It fails only when ctx ends.
func (p *Problem) residual(ctx context.Context, tests, start []int, most int) (*residual, error) {
	m := p.Matrix
	r := &residual{problem: p, kept: p.draftOf(p.Keep), listed: make([]bool, m.Tests()), room: most / 8}
	tests = slices.DeleteFunc(tests, func(test int) bool { return p.weight(test) > r.kept.room() })
	groups, err := m.groupGoals(ctx, tests)
	if err != nil {
		return nil, err
	}
	r.numberGoals(groups)
	entries := 0
	for _, test := range tests {
		if gain := m.row(test).gain(r.skipped); gain > 0 {
			r.candidates = append(r.candidates, candidate{test: uint32(test), gain: uint32(gain), weight: p.weight(test)})
			entries += gain
		}
	}
	// A shortlist is short only where tests far outnumber goals.
	r.fits = entries <= most
	r.whole = entries <= most/4 || r.fits && len(r.candidates) < 4*len(r.goals)
	if r.whole {
		return r, r.extend(ctx, r.candidates, most)
	}
	for _, test := range start {
		r.listed[test] = true
	}
	return r, r.extend(ctx, r.shortlist(ctx), r.room)
}

// listAll lists every test, if they fit into a model.
func (r *residual) listAll(ctx context.Context) {
	if r.fits && !r.whole && ctx.Err() == nil {
		r.whole = r.extend(ctx, r.candidates, math.MaxInt) == nil
	}
}

// extend lists the first of the candidates, of about so many entries in all.
func (r *residual) extend(ctx context.Context, candidates []candidate, entries int) error {
	for i := 0; i < len(candidates) && entries > 0; i++ {
		r.listed[candidates[i].test] = true
		entries -= int(candidates[i].gain)
	}
	m := r.problem.Matrix
	r.tests, entries = nil, 0
	for test, listed := range r.listed {
		if listed {
			r.tests = append(r.tests, test)
			entries += m.row(test).gain(r.skipped)
		}
	}
	r.goalsOf = model.NewLists(len(r.tests), entries)
	var row []uint32
	for i := 0; i < len(r.tests) && ctx.Err() == nil; i++ {
		row = m.Row(r.tests[i], row)
		model.Append(&r.goalsOf, row, r.renumber)
	}
	return ctx.Err()
}

// groupGoals gives the same number, below the number of goals, to goals that
// these tests cannot tell apart. Each test splits the groups that it covers in part.
func (m *Matrix) groupGoals(ctx context.Context, tests []int) ([]int32, error) {
	type group struct{ size, hits, successor int32 }
	groupOf, groups := make([]int32, m.goals), []group{{size: int32(m.goals)}}
	var row []uint32
	for i := 0; i < len(tests) && len(groups) < m.goals && ctx.Err() == nil; i++ {
		row = m.Row(tests[i], row)
		for _, goal := range row {
			groups[groupOf[goal]].hits++
		}
		for _, goal := range row {
			old := groupOf[goal]
			if g := groups[old]; g.hits == g.size {
				groups[old] = group{size: g.size, successor: old}
			} else if g.hits > 0 {
				groups[old] = group{size: g.size - g.hits, successor: int32(len(groups))}
				groups = append(groups, group{size: g.hits})
			}
			groupOf[goal] = groups[old].successor
		}
	}
	return groupOf, ctx.Err()
}

// numberGoals gives one number to each group of goals that is still to be covered.
func (r *residual) numberGoals(groupOf []int32) {
	m := r.problem.Matrix
	r.renumber, r.skipped = slices.Repeat([]int32{-1}, m.goals), newGoalSet(m.goals)
	numbers := slices.Clone(r.renumber) // by group
	for goal, group := range groupOf {
		if m.reached.has(uint32(goal)) && !r.kept.goals.has(uint32(goal)) {
			if numbers[group] < 0 {
				numbers[group] = int32(len(r.goals))
				r.renumber[goal] = numbers[group]
				r.goals = append(r.goals, model.Goal{})
			}
			r.goals[numbers[group]].Penalty++
		}
		if r.renumber[goal] < 0 {
			r.skipped.add(uint32(goal))
		}
	}
}

// shortlist returns the candidates by their gain per weight, but skips one whose
// goals are all covered often enough already. That leaves room for the tests of rare goals.
func (r *residual) shortlist(ctx context.Context) []candidate {
	if ctx.Err() != nil {
		return nil
	}
	m := r.problem.Matrix
	rate := func(o candidate) float64 { return float64(o.gain) / float64(o.weight) }
	candidates := slices.Clone(r.candidates)
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(rate(b), rate(a)), int(a.test)-int(b.test)) })
	served, count := slices.Clone(r.skipped), make([]int, m.goals)
	share := max(1, r.room/(8*len(r.goals)))
	var row []uint32
	return slices.DeleteFunc(candidates, func(o candidate) bool {
		if ctx.Err() != nil || m.row(int(o.test)).gain(served) == 0 {
			return true
		}
		row = m.Row(int(o.test), row)
		for _, goal := range row {
			count[goal]++
			if count[goal] == share {
				served.add(goal)
			}
		}
		return false
	})
}
