package report

import (
	"slices"

	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/suite"
)

// list makes a table of the first items, and says how many it left out. It drops a column that stays empty.
func list[T any](items []T, most int, columns []doc.Column, row func(T) []string) doc.Table {
	table := doc.Table{Columns: slices.Clone(columns), Rows: lists.Map(head(items, most), row)}
	for column := range slices.Backward(columns) {
		if slices.ContainsFunc(table.Rows, func(cells []string) bool { return cells[column] != "" }) {
			continue
		}
		table.Columns = slices.Delete(table.Columns, column, column+1)
		for i, cells := range table.Rows {
			table.Rows[i] = slices.Delete(cells, column, column+1)
		}
	}
	if len(items) > most {
		table.LeftOut = "… and " + comma(len(items)-most) + " more, left out here."
	}
	return table
}

// inJSON points from a list that is cut short to the whole of it.
func inJSON(table doc.Table) doc.Table {
	if table.LeftOut != "" {
		table.LeftOut += " results.json has them all."
	}
	return table
}

// ifAny titles a section with its count, and drops it where that is zero.
func ifAny(count int, s doc.Section) []doc.Section {
	if count == 0 {
		return nil
	}
	s.Title += " (" + comma(count) + ")"
	return []doc.Section{s}
}

// nameTitle says what a test's name is.
func (r *Report) nameTitle() string {
	switch r.in.Suite.Form {
	case suite.Lines:
		return "Input"
	case suite.Commands:
		return "Arguments"
	case suite.Files, suite.Scripts:
		return "File"
	case suite.Shell:
		return "Command"
	}
	return "Case"
}

func (r *Report) testTable(tests []testRef, most int) doc.Table {
	columns := []doc.Column{{Title: "Test", Kind: doc.Number}, {Title: "Source", Kind: doc.Code}, {Title: r.nameTitle(), Kind: doc.Code}}
	return inJSON(list(tests, most, columns, func(t testRef) []string {
		if form := r.in.Suite.Form; form == suite.Files || form == suite.Scripts {
			return []string{t.number(), "", doc.Path(t.source)} // which ends in the name
		}
		return []string{t.number(), doc.Path(t.source), t.label()}
	}))
}

// goalTable lists goals, each with its number of tests if testCounts is given.
func (r *Report) goalTable(goals []uint32, testCounts []int, most int) doc.Table {
	columns := []doc.Column{
		{Title: "Where", Kind: doc.Place}, {Title: "Tests", Kind: doc.Number},
		{Title: "What", Kind: doc.Code}, {Title: "Code", Kind: doc.Code},
	}
	table := list(goals, most, columns, func(goal uint32) []string {
		s, tests := r.locationOf(goal), ""
		if testCounts != nil {
			tests = comma(testCounts[goal])
		}
		return []string{s.where, tests, s.what, s.code}
	})
	table.Branches = lists.Map(head(goals, most), r.branchOf)
	return table
}
