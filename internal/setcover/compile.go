package setcover

import (
	"cmp"
	"context"
	"slices"

	"covpipe/internal/setcover/model"
)

// A model takes 8 bytes an entry, and a pass over it cannot be interrupted.
// From a matrix with more than maxEntries, only a shortlist of tests is searched.
const (
	maxEntries       = 16 << 20
	shortlistEntries = 2 << 20
)

// remainder is what a problem leaves to be decided: the goals that Keep does
// not cover, equal ones as one, and the cheapest test of each class.
type remainder struct {
	problem *Problem
	kept    *draft
	tests   []int
	goals   []model.Goal
	goalsOf model.Lists
	whole   bool // no test that could matter is left out, so its bounds hold for the problem
}

// remainder lists the tests of start whatever else it leaves out. It fails only when ctx ends.
func (p *Problem) remainder(ctx context.Context, start []int, most int) (*remainder, error) {
	m := p.Matrix
	r := &remainder{problem: p, kept: p.draftOf(p.Keep), whole: true}
	r.tests = slices.DeleteFunc(m.representatives(p.cost), func(test int) bool { return p.weight(test) > r.kept.room() })
	groups, err := m.groupGoals(ctx, r.tests)
	if err != nil {
		return nil, err
	}
	renumber, skipped := r.numberGoals(groups)
	offers, entries := make([]offer, 0, len(r.tests)), 0
	for _, test := range r.tests {
		if gain := m.row(test).gain(skipped); gain > 0 {
			offers = append(offers, offer{test: uint32(test), gain: uint32(gain), weight: p.weight(test)})
			entries += gain
		}
	}
	r.tests = r.tests[:0]
	if entries > most && ctx.Err() == nil {
		r.tests, r.whole = append(r.tests, start...), false
		offers = m.shortlist(ctx, offers, skipped, min(most, shortlistEntries))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries = 0
	for _, o := range offers {
		r.tests = append(r.tests, int(o.test))
		entries += int(o.gain)
	}
	slices.Sort(r.tests)
	r.tests = slices.Compact(r.tests)

	r.goalsOf = model.NewLists(len(r.tests), entries)
	var row []uint32
	for i := 0; i < len(r.tests) && ctx.Err() == nil; i++ {
		row = m.Row(r.tests[i], row)
		model.Append(&r.goalsOf, row, renumber)
	}
	return r, ctx.Err()
}

// groupGoals gives the same number, below the number of goals, to goals that
// these tests cannot tell apart. Each test splits the groups that it covers in part.
func (m *Matrix) groupGoals(ctx context.Context, tests []int) ([]int32, error) {
	type group struct{ size, hits, heir int32 }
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
				groups[old] = group{size: g.size, heir: old}
			} else if g.hits > 0 {
				groups[old] = group{size: g.size - g.hits, heir: int32(len(groups))}
				groups = append(groups, group{size: g.hits})
			}
			groupOf[goal] = groups[old].heir
		}
	}
	return groupOf, ctx.Err()
}

// numberGoals lets the first goal of each open group stand for it. It returns
// the numbers of those in the model, and the set of all other goals.
func (r *remainder) numberGoals(groupOf []int32) (renumber []int32, skipped goalSet) {
	m := r.problem.Matrix
	renumber, skipped = make([]int32, m.goals), newGoalSet(m.goals)
	numbers := slices.Repeat([]int32{-1}, m.goals) // by group
	for goal, group := range groupOf {
		renumber[goal] = -1
		if m.reached.has(uint32(goal)) && !r.kept.goals.has(uint32(goal)) {
			if numbers[group] < 0 {
				numbers[group] = int32(len(r.goals))
				renumber[goal] = numbers[group]
				r.goals = append(r.goals, model.Goal{})
			}
			r.goals[numbers[group]].Penalty++
		}
		if renumber[goal] < 0 {
			skipped.add(uint32(goal))
		}
	}
	return renumber, skipped
}

// shortlist takes the best offers, of about so many entries in all, and skips
// those whose goals have their share already, so that rare goals get theirs.
func (m *Matrix) shortlist(ctx context.Context, offers []offer, skipped goalSet, entries int) []offer {
	rate := func(o offer) float64 { return float64(o.gain) / float64(o.weight) }
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Or(cmp.Compare(rate(b), rate(a)), int(a.test)-int(b.test)) })
	served, count := slices.Clone(skipped), make([]int, m.goals)
	share := max(1, entries/(2*m.goals))
	listed := offers[:0]
	var row []uint32
	for i := 0; i < len(offers) && entries > 0 && ctx.Err() == nil; i++ {
		o := offers[i]
		if m.row(int(o.test)).gain(served) == 0 {
			continue
		}
		listed, entries = append(listed, o), entries-int(o.gain)
		row = m.Row(int(o.test), row)
		for _, goal := range row {
			if count[goal]++; count[goal] == share {
				served.add(goal)
			}
		}
	}
	return listed
}

// mostGoals is the model whose value is the number of the suite's goals that are lost within the limit.
func (r *remainder) mostGoals() *model.Model {
	return r.model(model.Model{Partial: true, Limit: r.kept.room()}, free, r.problem.weight)
}

// lightestCover is the model whose value is the weight of a pick that keeps every goal.
func (r *remainder) lightestCover() *model.Model {
	return r.model(model.Model{Base: r.kept.weight, Limit: model.NoLimit}, r.problem.weight, free)
}

// cheapestCover is the model whose value is the cost of a pick that keeps every goal within the limit.
func (r *remainder) cheapestCover() *model.Model {
	return r.model(model.Model{Base: r.kept.Cost, Limit: r.kept.room()}, r.problem.cost, r.problem.weight)
}

func free(int) int64 { return 0 }

func (r *remainder) model(m model.Model, cost, weight func(test int) int64) *model.Model {
	m.Goals, m.Tests = r.goals, make([]model.Test, len(r.tests))
	for i, test := range r.tests {
		m.Tests[i] = model.Test{ID: int32(test), Cost: cost(test), Weight: weight(test)}
	}
	return m.Link(r.goalsOf)
}
