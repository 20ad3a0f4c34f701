package report

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/report/doc"
	"covpipe/internal/suite"
)

// troubleSections list the tests and goals that misbehaved.
func (r *Report) troubleSections(most int) []doc.Section {
	var sections []doc.Section
	for _, group := range r.tests.unmeasured {
		reproduce := fmt.Sprintf(" To reproduce test %d, in the pipeline file's folder:", group.sampleIndex+1)
		sections = append(sections, ifAny(len(group.tests), withCommands(doc.Section{
			Title: "Unmeasured tests: " + clipName(group.reason),
			Note:  strings.TrimSpace(r.in.Advice.Unmeasured[group.reason] + reproduce),
			Table: r.testTable(group.tests, min(most, pageRows)),
		}, r.in.Reproduce(group.sample)))...)
	}
	m := r.in.Matrix
	return slices.Concat(sections,
		r.failingSection(most),
		ifAny(len(m.Unstable), doc.Section{
			Title: "Unstable " + r.goalPlural(),
			Note:  "A test that reaches one of these in only some of its repeats gets no credit for it.",
			Table: inJSON(r.goalTable(m.Unstable, nil, most)),
		}))
}

func (r *Report) failingSection(most int) []doc.Section {
	failing := r.tests.failing
	s := doc.Section{Title: "Failing cases", Table: r.testTable(failing, most)}
	if r.in.Suite.Form == suite.Commands {
		s.Title = "Tests whose exit status is not 0"
		s.Table = withColumn(s.Table, "Status", func(row int) string { return comma(int(r.outcomeOf(failing[row].index).status)) })
	}
	return ifAny(len(failing), s)
}

func (r *Report) outcomeOf(test int) outcome { return r.code.outcomes[r.in.Coverage.Class[test]] }

// missedSections list what a failed verification did not find.
func (r *Report) missedSections(most int) []doc.Section {
	v := r.in.Verification
	if v == nil {
		return nil
	}
	missed := func(which string, goals []uint32) []doc.Section {
		return ifAny(len(goals), doc.Section{
			Title: capitalize(r.goalPlural()) + " missed when the " + which + " suite ran again",
			Table: inJSON(r.goalTable(goals, nil, most)),
		})
	}
	sections := missed("reduced", v.Reduced.Missing)
	if v.Full != nil {
		sections = append(sections, missed("full", v.Full.Missing)...)
	}
	return sections
}
