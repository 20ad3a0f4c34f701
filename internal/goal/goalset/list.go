package goalset

import (
	"fmt"
	"slices"

	"covpipe/internal/cover/coverage"
)

// List is the goal sets of a matrix. It numbers their goals straight through, and these numbers are the matrix's columns.
type List []Part

// Part is a set with its place in a list.
type Part struct {
	Set
	Name Name
	// Criterion is the coverage criterion that the set stands for. A DetectionSet has none.
	Criterion Name
	first     uint32
}

// New makes the named sets. The order of the names does not matter.
func New(in Inputs, names ...Name) List {
	var list List
	for _, k := range kinds {
		if slices.Contains(names, k.name) {
			list = append(list, Part{Set: k.new(in), Name: k.name, Criterion: k.criterion, first: uint32(list.Len())})
		}
	}
	return list
}

// Len is the number of goals in all sets.
func (l List) Len() int { return l.Layout().Len() }

// Has reports whether the list holds the named set.
func (l List) Has(name Name) bool {
	return slices.ContainsFunc(l, func(p Part) bool { return p.Name == name })
}

// Noun is the plainest word that fits every goal of the list.
func (l List) Noun() string {
	if len(l) == 1 {
		return l[0].Terms().Noun
	}
	return Generic
}

// Locate says what a column stands for.
func (l List) Locate(goal uint32) Goal {
	p := l[slices.IndexFunc(l, func(p Part) bool { return goal < p.end() })]
	return p.Locate(goal - p.first)
}

// Reached appends the goals that a run's counters show, in ascending order.
func (l List) Reached(goals []uint32, run coverage.Counts) []uint32 {
	for _, p := range l {
		if set, ok := p.Set.(CoverageSet); ok {
			start := len(goals)
			goals = set.Reached(goals, run)
			p.toColumns(goals[start:])
		}
	}
	return goals
}

// Detects reports whether any of the sets is a DetectionSet. The list of kinds has those last.
func (l List) Detects() bool {
	_, detects := l[len(l)-1].Set.(DetectionSet)
	return detects
}

// FoundBy appends the goals that a test detects, in ascending order. They all come after those of Reached.
func (l List) FoundBy(goals []uint32, test int) []uint32 {
	for _, p := range l {
		if set, ok := p.Set.(DetectionSet); ok {
			start := len(goals)
			goals = set.FoundBy(goals, test)
			p.toColumns(goals[start:])
		}
	}
	return goals
}

// Missing lets each set verify its share of the predicted goals.
func (l List) Missing(r *Rerun, predicted []uint32) ([]uint32, error) {
	var missing []uint32
	for _, p := range l {
		own := slices.Clone(p.Among(predicted))
		if len(own) == 0 {
			continue
		}
		for i := range own {
			own[i] -= p.first
		}
		missed, err := p.Missing(r, own)
		if err != nil {
			return nil, err
		}
		p.toColumns(missed)
		missing = append(missing, missed...)
	}
	return missing, nil
}

// Among returns those of the columns, which ascend, that belong to the set.
func (p Part) Among(columns []uint32) []uint32 {
	start, _ := slices.BinarySearch(columns, p.first)
	end, _ := slices.BinarySearch(columns, p.end())
	return columns[start:end]
}

func (p Part) end() uint32 { return p.first + uint32(p.Len()) }

// toColumns turns the set's own numbers into the list's.
func (p Part) toColumns(goals []uint32) {
	for i := range goals {
		goals[i] += p.first
	}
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
	layout := make(Layout, len(l))
	for i, p := range l {
		layout[i] = Span{p.Name, p.Len()}
	}
	return layout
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
	names := make([]Name, len(l))
	for i, span := range l {
		names[i] = span.Name
	}
	list := New(in, names...)
	if len(l) == 0 || !slices.Equal(list.Layout(), l) {
		return nil, fmt.Errorf("the matrix has the goals %v, but its inputs give %v; run the whole pipeline again", l, list.Layout())
	}
	return list, nil
}
