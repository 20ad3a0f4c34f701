package coverage

import (
	"fmt"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/text"
)

func (q *gcovQuery) addCounts(o *object, report *gcov.Report) error {
	for _, r := range o.routines {
		calls, listed := report.Calls[r.Name]
		if !listed && r.function != omitted {
			return fmt.Errorf("it does not list the function %s", readableName(r.Name))
		}
		q.tally.functions.add(r.function, calls)
	}
	for _, line := range report.Lines {
		q.tally.lines.add(lookUp(q.lines, line.Place), line.Count)
	}
	return o.matchBranches(report, false, q.tally.branches.add)
}

func (q *gcovQuery) addPercentages(o *object, report *gcov.Report) error {
	return o.matchBranches(report, true, func(branch index, percent int64) {
		if percent == 100 && branch != omitted {
			q.tally.taken100.Set(uint(branch))
		}
	})
}

// slot is a line of gcov's report: a line of one instance, or else of the file.
type slot struct {
	gcov.Place
	instance string
}

// matchBranches pairs gcov's figures with the table's branches. It fails unless
// both have the same number of branches on every line.
func (o *object) matchBranches(report *gcov.Report, flat bool, visit func(branch index, figure int64)) error {
	expected, instances := o.slots(flat)
	for _, line := range report.Lines {
		if line.File == gcov.Unwanted {
			continue
		}
		at := slot{Place: line.Place}
		if instances[line.Function] {
			at.instance = line.Function
		}
		branches := expected[at]
		if len(branches) != len(line.Branches) {
			return fmt.Errorf("it lists %s on line %d, where covpipe finds %d",
				text.Count(len(line.Branches), "branch"), line.Line, len(branches))
		}
		for i, figure := range line.Branches {
			visit(branches[i], figure)
		}
		delete(expected, at)
	}
	if len(expected) > 0 {
		return fmt.Errorf("it omits %d of the lines on which covpipe finds branches", len(expected))
	}
	return nil
}

func (o *object) slots(flat bool) (branches map[slot][]index, instances map[string]bool) {
	branches, instances = map[slot][]index{}, map[string]bool{}
	for _, r := range o.routines {
		if r.Instance {
			instances[r.Name] = true
		}
		for i, b := range r.Branches {
			at := slot{Place: b.Place}
			if b.Apart && !flat {
				at.instance = r.Name
			}
			branches[at] = append(branches[at], r.branches[i])
		}
	}
	return branches, instances
}
