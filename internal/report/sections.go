package report

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

// How many rows of a list each format shows.
const (
	textRows     = 1000
	markdownRows = 15
	terminalRows = 10
	pageRows     = 100
)

// maxCommandBytes is far above any command that a person would paste.
const maxCommandBytes = 16 << 10

func (r *Report) title() string {
	if r.in.Name == "" {
		return "Test suite reduction"
	}
	return "Test suite reduction: " + doc.Clip(r.in.Name, nameWidth)
}

// document is the whole report, with at most the given number of rows to a list.
func (r *Report) document(rows int) doc.Document {
	return doc.Document{
		Title: r.title(), Headline: r.headline(), Comparison: r.comparison(), Verdicts: r.verdicts(), Footnote: r.promise(),
		Sections: slices.Concat(
			r.missedSections(rows), r.chosenSection(rows), r.commandSection(), r.costlySection(min(rows, pageRows)),
			r.gapSections(rows), r.troubleSections(rows), r.scopeSection()),
	}
}

// gapSections list what the pick loses, and then what even the full suite misses.
func (r *Report) gapSections(most int) []doc.Section {
	return slices.Concat(r.lostSections(most), r.sideLossSections(most), r.untakenSections(most),
		r.mutantSections(most), r.faultSections(most))
}

func (r *Report) chosenSection(most int) []doc.Section {
	s := r.in.Selection
	table := withColumn(r.testTable(r.tests.refs(s.Tests), most), "Gain", func(row int) string { return "+" + comma(s.Gains[row]) })
	if slices.ContainsFunc(head(s.Tests, most), func(test int) bool { return r.heldBecause(test) != "" }) {
		table.Columns = append(table.Columns, doc.Column{Title: "Chosen because", Kind: doc.Prose})
		for i := range table.Rows {
			table.Rows[i] = append(table.Rows[i], r.heldBecause(s.Tests[i]))
		}
	}
	note := "A test's gain is the number of " + r.goalPlural() + " that it adds to the tests above it."
	return ifAny(len(s.Tests), doc.Section{Title: "Chosen tests", Note: note, Table: table})
}

// heldBecause is empty for a test that was chosen only for what it covers.
func (r *Report) heldBecause(test int) string {
	if r.in.Selection.Held == 0 {
		return ""
	}
	return r.trouble(test)
}

// withColumn adds a column of numbers after the first.
func withColumn(table doc.Table, title string, cell func(row int) string) doc.Table {
	for i, row := range table.Rows {
		table.Rows[i] = slices.Insert(row, 1, cell(i))
	}
	table.Columns = slices.Insert(table.Columns, min(1, len(table.Columns)), doc.Column{Title: title, Kind: doc.Number})
	return table
}

func (r *Report) commandSection() []doc.Section {
	if len(r.in.Commands) == 0 {
		return nil
	}
	section := doc.Section{Title: "Run the reduced suite", Note: "In the pipeline file's folder:"}
	return []doc.Section{withCommands(section, r.in.Commands...)}
}

// withCommands adds commands whole or not at all: a part of one would do something else.
func withCommands(s doc.Section, commands ...string) doc.Section {
	for _, command := range commands {
		if len(command) > maxCommandBytes {
			s.Note = strings.TrimSpace(fmt.Sprintf("%s (A command of %s is left out.)", s.Note, text.Count(len(command), "byte")))
			continue
		}
		shown := text.Printable(command)
		if shown != command {
			s.Note = strings.TrimSpace(s.Note + " (Control codes and stray bytes are spelled out here; the shell needs them as they were.)")
		}
		s.Commands = append(s.Commands, shown)
	}
	return s
}

// lostSections list the goals that the pick lacks and, for a pick that was given, the tests that would bring them back.
func (r *Report) lostSections(most int) []doc.Section {
	lost, additions := r.goals.lost(), r.in.Selection.Additions
	more, note := r.goals.missingTests, "These are the fewest that keep every goal. "
	if len(additions.Tests) > 0 {
		more = len(additions.Tests)
	}
	if !additions.Fewest {
		note = "These keep every goal. The search ran out of time, so fewer may do. "
	}
	return slices.Concat(
		ifAny(len(lost), doc.Section{
			Title: capitalize(r.goalPlural()) + " lost by the reduction",
			Note: fmt.Sprintf("The Tests column counts the tests of the full suite that cover each. With %s, nothing would be lost.",
				text.Count(more, "more test")),
			Table: inJSON(r.goalTable(lost, r.goals.fullTests, most)),
		}),
		ifAny(len(additions.Tests), doc.Section{
			Title: "Tests to add", Note: note + r.in.Advice.Additions, Table: r.testTable(r.tests.refs(additions.Tests), most),
		}))
}
