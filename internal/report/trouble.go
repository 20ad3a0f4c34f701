package report

import (
	"fmt"
	"slices"

	"covpipe/internal/report/doc"
)

// causes explain the reasons for an unmeasured test. One that is not here, such as SIGSEGV, speaks for itself.
var causes = map[string]string{
	"SIGABRT":        "With GCC, run-per-test.measure-aborts keeps the coverage of a test that aborts. ",
	"failed fixture": "CTest does not run a test whose fixture cannot be set up. ",
	"timeout":        "If these are only slow, raise run-per-test.timeout. ",
	"memory":         "These went past run-per-test.memory. ",
	"no counters":    "The program ended without writing its counters, as after _exit, exec or clearenv. ",
	"negative count": "The counters do not add up, as after a longjmp or a race between threads. ",
}

// troubleSections list the tests and goals that misbehaved.
func (r *Report) troubleSections(most int) []doc.Section {
	var sections []doc.Section
	for _, group := range r.tests.unmeasured {
		sections = append(sections, ifAny(len(group.tests), withCommands(doc.Section{
			Title: "Unmeasured tests: " + clipName(group.reason),
			Note:  fmt.Sprintf("%sTo reproduce test %d, in the pipeline file's folder:", causes[group.reason], group.sampleIndex+1),
			Table: r.testTable(group.tests, min(most, pageRows)),
		}, r.in.Reproduce(group.sample)))...)
	}
	m := r.in.Matrix
	return slices.Concat(sections,
		ifAny(len(r.tests.failing), doc.Section{Title: "Failing cases", Table: r.testTable(r.tests.failing, most)}),
		ifAny(len(m.Unstable), doc.Section{
			Title: "Unstable " + r.goalPlural(), Note: "A test that reaches one of these in only some of its repeats gets no credit for it.",
			Table: inJSON(r.goalTable(m.Unstable, nil, most)),
		}))
}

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
