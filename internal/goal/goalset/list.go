package goalset

import (
	"fmt"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
)

// List is the goal sets of a matrix. It numbers their goals straight through, and these numbers are the matrix's columns.
type List []Set

// New makes the named sets. The order of the names does not matter.
func New(in Inputs, names ...Name) List {
	var list List
	for _, kind := range kinds {
		if set := kind(in); slices.Contains(names, set.Name) {
			set.first = uint32(list.Len())
			list = append(list, set)
		}
	}
	return list
}

// Len is the number of goals in all sets.
func (l List) Len() int { return l.Layout().Len() }

// Has reports whether the list holds the named set.
func (l List) Has(name Name) bool {
	return slices.ContainsFunc(l, func(s Set) bool { return s.Name == name })
}

// Noun is the plainest word that fits every goal of the list.
func (l List) Noun() string {
	if len(l) == 1 {
		return l[0].Noun
	}
	return Generic
}

// Locate says what a column stands for.
func (l List) Locate(goal uint32) Goal {
	set := &l[slices.IndexFunc(l, func(s Set) bool { return goal < s.first+uint32(s.Len) })]
	return set.Locate(goal - set.first)
}

// Spell names each of the goals in one line.
func (l List) Spell(goals []uint32) []string {
	return lists.Map(goals, func(goal uint32) string { return l.Locate(goal).String() })
}

// Reached appends the goals that a run's counters show, in ascending order.
func (l List) Reached(goals []uint32, run coverage.Counts) []uint32 {
	for i := range l {
		if set := &l[i]; set.Reached != nil {
			goals = shift(set.Reached(goals, run), len(goals), set.first)
		}
	}
	return goals
}

// FoundBy appends the goals that a test detects, in ascending order. They all come after those of Reached.
func (l List) FoundBy(goals []uint32, test int) []uint32 {
	for i := range l {
		if set := &l[i]; set.FoundBy != nil {
			goals = shift(set.FoundBy(goals, test), len(goals), set.first)
		}
	}
	return goals
}

// Missing lets each set verify its share of the predicted goals.
func (l List) Missing(r *Rerun, predicted []uint32) (missing []uint32, err error) {
	for _, set := range l {
		own := shift(slices.Clone(set.Among(predicted)), 0, -set.first)
		switch {
		case set.Missing == nil:
			own = Without(own, set.Reached(nil, r.Total))
		case len(own) > 0:
			own, err = set.Missing(r, own)
		}
		if err != nil {
			return nil, err
		}
		missing = append(missing, shift(own, 0, set.first)...)
	}
	return missing, nil
}

// shift adds an offset to the goals from a place on. It turns a set's numbers into the list's, or back.
func shift(goals []uint32, from int, offset uint32) []uint32 {
	for i := from; i < len(goals); i++ {
		goals[i] += offset
	}
	return goals
}

// Among returns those of a list's columns, which ascend, that belong to the set.
func (s Set) Among(columns []uint32) []uint32 {
	start, _ := slices.BinarySearch(columns, s.first)
	end, _ := slices.BinarySearch(columns, s.first+uint32(s.Len))
	return columns[start:end]
}

// Layout is what a matrix keeps of its list: the name and size of each set.
type Layout []Span

// Span is the columns of one set.
type Span struct {
	Name Name
	Len  int
}

// Layout returns the names and sizes of the sets.
func (l List) Layout() Layout {
	return lists.Map(l, func(set Set) Span { return Span{set.Name, set.Len} })
}

// Len is the number of columns.
func (l Layout) Len() int {
	total := 0
	for _, span := range l {
		total += span.Len
	}
	return total
}

// Open makes the sets again, from the inputs that the matrix was made from.
func (l Layout) Open(in Inputs) (List, error) {
	list := New(in, lists.Map(l, func(span Span) Name { return span.Name })...)
	if len(l) == 0 || !slices.Equal(list.Layout(), l) {
		return nil, fmt.Errorf("the matrix has the goals %v, but its inputs give %v; run the whole pipeline again", l, list.Layout())
	}
	return list, nil
}
