package report

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/faults"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

// How many rows of a list each format shows.
const (
	textRows     = 1000
	markdownRows = 15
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
		Title: r.title(), Headline: r.headline(), Comparison: r.comparison(), Verdicts: r.verdicts(), Footnote: promise,
		Sections: slices.Concat(
			r.missedSections(rows), r.chosenSection(rows), r.commandSection(), r.lostSection(rows), r.untakenSections(rows),
			r.faultSections(rows), r.troubleSections(rows), r.scopeSection(rows)),
	}
}

// list makes a table of the first items, and says how many it left out.
func list[T any](items []T, most int, columns []doc.Column, row func(T) []string) doc.Table {
	table := doc.Table{Columns: columns}
	for _, item := range head(items, most) {
		table.Rows = append(table.Rows, row(item))
	}
	if len(items) > most {
		table.LeftOut = "… and " + comma(len(items)-most) + " more, left out here."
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

// testTable lists tests, with their sources if they were loaded from a file.
func testTable(tests []testRef, most int) doc.Table {
	columns := []doc.Column{{Title: "Test", Kind: doc.Number}, {Title: "Name", Kind: doc.Code}}
	if len(tests) == 0 || tests[0].source == "" {
		return list(tests, most, columns, func(t testRef) []string { return []string{t.number(), t.label()} })
	}
	columns = slices.Insert(columns, 1, doc.Column{Title: "Source", Kind: doc.Code})
	return list(tests, most, columns, func(t testRef) []string { return []string{t.number(), doc.Clip(t.source, nameWidth), t.label()} })
}

func (r *Report) goalTable(goals []uint32, most int) doc.Table {
	return list(goals, most, []doc.Column{{Kind: doc.Code}}, func(goal uint32) []string { return []string{r.describeGoal(goal)} })
}

func (r *Report) chosenSection(most int) []doc.Section {
	s := r.in.Selection
	table := testTable(r.tests.refs(s.Tests), most)
	table.Columns = slices.Insert(table.Columns, 1, doc.Column{Title: "Gain", Kind: doc.Number})
	for i, row := range table.Rows {
		table.Rows[i] = slices.Insert(row, 1, "+"+comma(s.Gains[i]))
	}
	return ifAny(len(s.Tests), doc.Section{
		Title: "Chosen tests", Note: "A test's gain is the number of goals that it adds to the tests above it.", Table: table,
	})
}

func (r *Report) commandSection() []doc.Section {
	if len(r.in.Commands) == 0 {
		return nil
	}
	return []doc.Section{withCommands(doc.Section{Title: "Run the reduced suite"}, r.in.Commands...)}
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

// missedSections list what a failed verification did not find.
func (r *Report) missedSections(most int) []doc.Section {
	v := r.in.Verification
	if v == nil {
		return nil
	}
	missed := func(which string, goals []uint32) []doc.Section {
		return ifAny(len(goals), doc.Section{Title: "Goals missed when the " + which + " suite ran again", Table: r.goalTable(goals, most)})
	}
	sections := missed("reduced", v.Reduced.Missing)
	if v.Full != nil {
		sections = append(sections, missed("full", v.Full.Missing)...)
	}
	return sections
}

func (r *Report) lostSection(most int) []doc.Section {
	lost := r.goals.lost()
	columns := []doc.Column{{Title: "Tests in T", Kind: doc.Number}, {Title: "Goal", Kind: doc.Code}}
	return ifAny(len(lost), doc.Section{
		Title: "Goals lost by the reduction",
		Note:  text.Count(len(r.goals.sequel), "more test") + " would cover all that is lost.",
		Table: list(lost, most, columns, func(goal uint32) []string { return []string{comma(r.goals.takers[goal]), r.describeGoal(goal)} }),
	})
}

func (r *Report) faultSections(most int) []doc.Section {
	f := r.in.Faults
	if f == nil {
		return nil
	}
	var unfound []string
	for _, fault := range f.Faults {
		if fault.FoundBy == nil || fault.FoundBy.None() {
			unfound = append(unfound, fault.Name)
		}
	}
	names := func(names []string) doc.Table {
		return list(names, most, []doc.Column{{Kind: doc.Code}}, func(name string) []string { return []string{doc.Clip(name, nameWidth)} })
	}
	return slices.Concat(
		ifAny(len(r.score.Lost), doc.Section{
			Title: "Faults lost by the reduction", Note: "With matrix.faults: true, each fault is a goal for the pick.", Table: names(r.score.Lost),
		}),
		ifAny(len(unfound), doc.Section{Title: "Faults that no test found", Table: names(unfound)}),
		ifAny(len(f.Broken), doc.Section{Title: "Versions that did not compile", Table: brokenTable(f.Broken, most)}),
		ifAny(len(f.Unsteady), doc.Section{
			Title: "Unsteady tests", Note: "Their output differs between two runs of the original, so they find no fault.",
			Table: testTable(r.tests.refs(f.Unsteady), most),
		}))
}

func brokenTable(versions []faults.Broken, most int) doc.Table {
	columns := []doc.Column{{Title: "Version", Kind: doc.Code}, {Title: "Message", Kind: doc.Code}}
	return list(versions, most, columns, func(b faults.Broken) []string {
		return []string{doc.Clip(b.Name, nameWidth), doc.Clip(firstError(b.Message), 2*nameWidth)}
	})
}

// firstError picks the line of a compiler's message that says what is wrong.
func firstError(message string) string {
	for line := range strings.Lines(message) {
		if strings.Contains(line, "error") {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(message)
}

// troubleSections list the tests and goals that misbehaved.
func (r *Report) troubleSections(most int) []doc.Section {
	var sections []doc.Section
	for _, group := range r.tests.unmeasured {
		s := doc.Section{Title: "Unmeasured tests: " + doc.Clip(group.reason, nameWidth), Table: testTable(group.tests, min(most, pageRows))}
		if s.Table.LeftOut != "" {
			s.Table.LeftOut += " results.json has them all."
		}
		if r.in.Reproduce != nil {
			s.Note = fmt.Sprintf("To reproduce test %d, in the pipeline file's folder:", group.sampleIndex+1)
			s = withCommands(s, r.in.Reproduce(group.sample))
		}
		sections = append(sections, ifAny(len(group.tests), s)...)
	}
	return slices.Concat(sections,
		ifAny(len(r.tests.failing), doc.Section{Title: "Failing cases", Table: testTable(r.tests.failing, most)}),
		ifAny(len(r.in.Matrix.Unstable), doc.Section{
			Title: "Unstable goals", Note: "Some test reached each of these in only some of its repeats, and does not count for it.",
			Table: r.goalTable(r.in.Matrix.Unstable, most),
		}))
}

func (r *Report) scopeSection(most int) []doc.Section {
	facts := [][]string{
		{"Compiler", r.in.Compiler},
		{"Goals", comma(r.in.Matrix.Goals.Len()) + ": " + r.goalMeaning()},
		{"Picked by", r.in.Selection.Algorithm},
	}
	for _, fact := range r.table.Scope {
		if topic, detail, ok := strings.Cut(fact, ": "); ok {
			facts = append(facts, []string{doc.Clip(topic, nameWidth), detail})
		} else {
			facts = append(facts, []string{"Scope", fact})
		}
	}
	return []doc.Section{{
		Title: "Compiler and scope",
		Table: list(facts, most, []doc.Column{{Kind: doc.Prose}, {Kind: doc.Prose}}, func(fact []string) []string {
			return []string{fact[0], doc.Clip(fact[1], proseWidth)}
		}),
	}}
}
