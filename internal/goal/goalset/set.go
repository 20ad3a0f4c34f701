// Package goalset defines what a reduction can aim to keep. Each kind of goal
// is a Set in a file of its own, and has one line in the list of kinds.
package goalset

import (
	"fmt"
	"iter"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/faults"
)

// Name identifies a kind of goal set. Stored matrices cite it.
type Name string

// kinds is in the order of a matrix's columns. Every set with Reached comes before the first with FoundBy.
var kinds = []func(Inputs) Set{branches, taken100, lines, functions, hitCounts, conditions, faultyVersions, mutantKills}

// Inputs are the results that goal sets are made from. All but Table may be nil.
type Inputs struct {
	Table   *coverage.Table
	Faults  *faults.Findings
	Mutants *mutant.Result
}

// Set is the goals of one kind, which it numbers from 0. All its lists of goals ascend.
type Set struct {
	Name Name
	// Criterion is the coverage criterion that the set stands for, if there is one.
	Criterion Name
	Len       int
	// Noun is the word for one goal, such as "branch". It is Generic where no plainer word is true.
	Noun string
	// Meaning says how many goals there are, and when one is covered.
	Meaning string
	// Unreached titles the list of goals that no test reaches. It is empty if reports show them in another way.
	Unreached string
	Locate    func(goal uint32) Goal

	// A set has one of these two. Reached appends the goals that a run's counters show.
	// FoundBy appends those that a test reaches by telling a changed program from the original.
	Reached reachedFunc
	FoundBy func(goals []uint32, test int) []uint32
	// Counted says that Reached looks at how often an item ran.
	Counted bool
	// Missing lists the predicted goals that a second run does not reach. If it is nil, Reached judges the run's total.
	Missing func(r *Rerun, predicted []uint32) ([]uint32, error)

	// first is the column of goal 0 in a List.
	first uint32
}

type reachedFunc = func(goals []uint32, run coverage.Counts) []uint32

// Generic is the noun that fits every goal.
const Generic = "goal"

// Goal is a goal as people know it.
type Goal struct {
	// File is nil for a goal that has no place in the source.
	File *coverage.File
	Line int
	// What tells the goal from the others on its line. It may end in a function's long name.
	What string
	// Detail follows What, and is shown even where that is cut short.
	Detail string
	// Branch indexes the branches of the table. It is nil for a goal that is not about one branch.
	Branch *uint32
}

// String names the goal in one line, such as "p.cpp:12 branch 1 in main".
func (g Goal) String() string {
	if g.File == nil {
		return g.What + g.Detail
	}
	return fmt.Sprintf("%s:%d %s%s", g.File.Path, g.Line, g.What, g.Detail)
}

// Rerun is a second run of some tests, by which the sets verify their goals.
type Rerun struct {
	// Total is what the toolchain's gcov counts when the counters of all the tests add up.
	Total coverage.Counts
	// TotalOnly is set for a whole suite, which is too large for the checks below.
	TotalOnly bool
	// Each runs the tests one by one, and yields what gcov counts for each. Counts.Taken100 is filled only if asked for.
	Each func(taken100 bool) iter.Seq2[coverage.Counts, error]
	// FindFaults runs the tests on the faulty versions, and names those that they find.
	FindFaults func() ([]string, error)
	// KillMutants runs the tests on some mutants, and returns those that they kill. Both lists ascend.
	KillMutants func(mutants []int) ([]int, error)
}

// Criteria lists the coverage criteria that users can choose from.
func Criteria() []string {
	var criteria []string
	for _, kind := range kinds {
		if set := kind(Inputs{Table: &coverage.Table{}}); set.Name == set.Criterion {
			criteria = append(criteria, string(set.Name))
		}
	}
	return criteria
}

// NeedCounts reports whether any of the named sets is Counted.
func NeedCounts(names []Name) bool {
	return slices.ContainsFunc(New(Inputs{Table: &coverage.Table{}}, names...), func(s Set) bool { return s.Counted })
}

// Without lists the goals of one ascending list that are not in another.
func Without(goals, others []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(goals), func(goal uint32) bool { return contains(others, goal) })
}

func contains[N int | uint32](ascending []N, item N) bool {
	_, found := slices.BinarySearch(ascending, item)
	return found
}

func appendIndexes(goals []uint32, hits []coverage.Hit) []uint32 {
	for _, hit := range hits {
		goals = append(goals, hit.Index)
	}
	return goals
}
