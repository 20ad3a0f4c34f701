// Package matrix turns coverage into a table of tests against goals.
package matrix

import (
	"fmt"
	"math/bits"

	"covpipe/internal/cover/coverage"
)

// Criterion is what counts as a goal.
type Criterion string

// The criteria.
const (
	Branch      Criterion = "branch"
	Line        Criterion = "line"
	Function    Criterion = "function"
	BranchCount Criterion = "branch-count"
)

// Rule is when a branch counts as taken.
type Rule string

// The rules.
const (
	Taken    Rule = "taken"
	Taken100 Rule = "taken-100"
)

// buckets are the ranges of hit counts that fuzzers tell apart.
var buckets = [...]string{"1", "2", "3", "4-7", "8-15", "16-31", "32-127", "128+"}

func bucket(count uint64) uint32 {
	switch {
	case count < 4:
		return uint32(count - 1)
	case count < 64:
		return uint32(bits.Len64(count))
	case count < 128:
		return 6
	}
	return 7
}

// Goals are the columns of a matrix: the criterion's in the table's order, then the faults.
type Goals struct {
	Criterion Criterion
	Rule      Rule
	// Covering is the number of the criterion's goals.
	Covering int
	// Faults names the faulty versions that are goals.
	Faults []string
}

// NewGoals lays out the columns for a table.
func NewGoals(t *coverage.Table, criterion Criterion, rule Rule, faults []string) Goals {
	sizes := map[Criterion]int{
		Branch: len(t.Branches), Line: len(t.Lines), Function: len(t.Functions), BranchCount: len(t.Branches) * len(buckets),
	}
	return Goals{Criterion: criterion, Rule: rule, Covering: sizes[criterion], Faults: faults}
}

// Len is the number of columns.
func (g Goals) Len() int { return g.Covering + len(g.Faults) }

// DependOnCounts reports whether a goal can be lost by adding up the counters of two tests.
func (g Goals) DependOnCounts() bool { return g.Criterion == BranchCount || g.Rule == Taken100 }

// Reached appends the goals of one run, in ascending order.
func (g Goals) Reached(row []uint32, c coverage.Counts) []uint32 {
	if g.Rule == Taken100 {
		return append(row, c.Taken100...)
	}
	hits := c.Branches
	switch g.Criterion {
	case Line:
		hits = c.Lines
	case Function:
		hits = c.Functions
	}
	for _, hit := range hits {
		goal := hit.Index
		if g.Criterion == BranchCount {
			goal = goal*uint32(len(buckets)) + bucket(hit.Count)
		}
		row = append(row, goal)
	}
	return row
}

// BranchOf gives the branch of a goal that depends on counts.
func (g Goals) BranchOf(goal uint32) uint32 {
	if g.Criterion == BranchCount {
		return goal / uint32(len(buckets))
	}
	return goal
}

// Goal is a column as people know it.
type Goal struct {
	// File indexes the table's files. It is -1 for a fault.
	File int
	Line int
	// What tells the goal from the others on its line.
	What string
}

// Locate says what a column stands for.
func (g Goals) Locate(t *coverage.Table, goal uint32) Goal {
	i := int(goal)
	switch {
	case i >= g.Covering:
		return Goal{File: -1, What: "fault " + g.Faults[i-g.Covering]}
	case g.Criterion == Line:
		return Goal{File: t.Lines[i].File, Line: t.Lines[i].Number, What: "line"}
	case g.Criterion == Function:
		f := t.Functions[i]
		return Goal{File: f.File, Line: f.Line, What: "function " + f.Name}
	case g.Criterion == BranchCount:
		located := locateBranch(t, t.Branches[i/len(buckets)])
		located.What += ", count " + buckets[i%len(buckets)]
		return located
	}
	return locateBranch(t, t.Branches[i])
}

func locateBranch(t *coverage.Table, b coverage.Branch) Goal {
	throw := ""
	if b.Throw {
		throw = " (throw)"
	}
	return Goal{File: b.File, Line: b.Line, What: fmt.Sprintf("branch %d%s in %s", b.Number, throw, t.Functions[b.Function].Name)}
}

// Describe names a column in one line, such as "p.cpp:12 branch 1 in main".
func (g Goals) Describe(t *coverage.Table, goal uint32) string {
	located := g.Locate(t, goal)
	if located.File < 0 {
		return located.What
	}
	return fmt.Sprintf("%s:%d %s", t.Files[located.File].Path, located.Line, located.What)
}
