package coverage

import (
	"fmt"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/text"
)

func (q *gcovQuery) addCounts(o *object, report *gcov.Report) error {
	for _, fn := range o.functions {
		calls, listed := report.Calls[fn.Name]
		if !listed && fn.function != omitted {
			return fmt.Errorf("it does not list the function %s", readableName(fn.Name))
		}
		q.tally.functions.add(fn.function, calls)
	}
	for _, line := range report.Lines {
		q.tally.lines.add(lookUp(q.lines, line.Place), line.Count)
	}
	if err := o.branchSlots(false).match(report, "branch", reportedBranches, q.tally.branches.add); err != nil {
		return err
	}
	if len(q.table.Conditions) == 0 {
		return nil // gcov was not asked for them
	}
	reported := func(line gcov.ReportedLine) []int64 { return line.Conditions }
	return o.conditionSlots().match(report, "condition outcome", reported, q.tally.conditions.add)
}

func (q *gcovQuery) addPercentages(o *object, report *gcov.Report) error {
	return o.branchSlots(true).match(report, "branch", reportedBranches, func(branch index, percent int64) {
		if percent == 100 && branch != omitted {
			q.tally.taken100.Set(uint(branch))
		}
	})
}

func reportedBranches(line gcov.ReportedLine) []int64 { return line.Branches }

// slot is a line of gcov's report: a line of one instance, or else of the file.
type slot struct {
	gcov.Place
	instance string
}

// slots says which of the table's items gcov should list on each line of its report.
type slots struct {
	items     map[slot][]index
	instances map[string]bool
}

func (o *object) newSlots() slots {
	s := slots{map[slot][]index{}, map[string]bool{}}
	for _, fn := range o.functions {
		s.instances[fn.Name] = s.instances[fn.Name] || fn.Instance
	}
	return s
}

func (s slots) add(fn *objectFunction, place gcov.Place, apart bool, item index) {
	at := slot{Place: place}
	if apart {
		at.instance = fn.Name
	}
	s.items[at] = append(s.items[at], item)
}

// branchSlots takes flat for a report that merges the instances of a template into the lines of their file.
func (o *object) branchSlots(flat bool) slots {
	s := o.newSlots()
	for _, fn := range o.functions {
		for i, b := range fn.Branches {
			s.add(fn, b.Place, b.Apart && !flat, fn.branches[i])
		}
	}
	return s
}

func (o *object) conditionSlots() slots {
	s := o.newSlots()
	for _, fn := range o.functions {
		for i, c := range fn.Conditions {
			s.add(fn, c.Place, c.Apart, fn.conditions[i])
		}
	}
	return s
}

// match pairs gcov's figures with the table's items. It fails unless both have the same number on every line.
func (s slots) match(report *gcov.Report, noun string, figuresOf func(gcov.ReportedLine) []int64, visit func(index, int64)) error {
	for _, line := range report.Lines {
		if line.File == gcov.Unwanted {
			continue
		}
		at := slot{Place: line.Place}
		if s.instances[line.Function] {
			at.instance = line.Function
		}
		items, figures := s.items[at], figuresOf(line)
		if len(items) != len(figures) {
			return fmt.Errorf("it lists %s on line %d, where covpipe finds %d", text.Count(len(figures), noun), line.Line, len(items))
		}
		for i, figure := range figures {
			visit(items[i], figure)
		}
		delete(s.items, at)
	}
	if len(s.items) > 0 {
		return fmt.Errorf("it omits %d of the lines on which covpipe finds a %s", len(s.items), noun)
	}
	return nil
}
