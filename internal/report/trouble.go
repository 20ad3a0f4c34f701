package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"covpipe/internal/goal/verify"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
)

// troubleSections list the tests and goals that misbehaved.
func (r *Report) troubleSections(most int) []doc.Section {
	var sections []doc.Section
	for _, group := range r.tests.unmeasured {
		shown := min(most, pageRows)
		sections = append(sections, ifAny(len(group.tests), withCommands(doc.Section{
			Title: "Unmeasured tests: " + group.label(),
			Note:  strings.TrimSpace(r.in.Advice.Unmeasured[group.reason] + " To reproduce each, in the pipeline file's folder:"),
			Table: r.testTable(group.tests, shown),
		}, head(group.commands, shown)...))...)
	}
	m := r.in.Matrix
	return slices.Concat(sections,
		r.failingSection(most),
		ifAny(len(r.varying), doc.Section{Title: "Varying tests", Table: r.testTable(r.tests.refs(r.varying), most)}),
		ifAny(len(r.partial()), doc.Section{Title: "Partly measured tests", Table: r.testTable(r.tests.refs(r.partial()), most)}),
		ifAny(len(r.onlyFull()), doc.Section{
			Title: capitalize(r.goalPlural()) + " reached only by the full run",
			Note:  "They depend on chance, on what earlier tests leave behind, or on a step of the project's command that is no test.",
			Table: inJSON(r.goalTable(r.onlyFull(), nil, most)),
		}),
		ifAny(len(m.Unstable), doc.Section{
			Title: "Unstable " + r.goalPlural(),
			Note:  "A test that reaches one of these in only some of its runs gets no credit for it.",
			Table: inJSON(r.goalTable(m.Unstable, nil, most)),
		}))
}

func (r *Report) partial() []int { return lists.Members[int](r.in.Matrix.Partial) }

func (r *Report) onlyFull() []uint32 { return cmp.Or(r.in.Verification, &verify.Result{}).OnlyFull() }

// trouble says what keeps a test in a pick whatever it covers, as in "it fails". It is empty for a sound test.
func (r *Report) trouble(test int) string {
	_, varies := slices.BinarySearch(r.varying, test)
	switch o := r.outcomeOf(test); {
	case o.unmeasured == unmeasured.Timeout:
		return "it times out"
	case o.unmeasured.IsCrash():
		return "it crashes (" + clipName(o.unmeasured.String()) + ")"
	case o.unmeasured != unmeasured.None:
		return "it is unmeasured (" + clipName(o.unmeasured.String()) + ")"
	case o.failed:
		return "it fails"
	case varies:
		return "it varies"
	case r.in.Matrix.Partial.Test(uint(test)):
		return "it loses the coverage of a process"
	}
	return ""
}

// nameTroubled names some tests, and says whether the pick still shows their trouble.
func (r *Report) nameTroubled(tests []testRef) string {
	chosen := slices.Sorted(slices.Values(r.in.Selection.Tests))
	dropped := slices.DeleteFunc(slices.Clone(tests), func(t testRef) bool {
		_, held := slices.BinarySearch(chosen, t.index)
		return held
	})
	switch names := some(tests, testRef.label); {
	case len(dropped) > 0:
		return names + ". The pick leaves out " + some(dropped, testRef.label) + "."
	case len(tests) == 1:
		return names + ". The pick holds it."
	default:
		return names + ". The pick holds them."
	}
}

// crashesApart reports whether there are inputs that crash, and that nobody wrote: those of a corpus, or generated ones.
func (r *Report) crashesApart() bool {
	return slices.ContainsFunc(r.tests.unmeasured, func(g *reasonGroup) bool {
		return g.reason.IsCrash() && r.in.Suite.Form.IsMachineMade(g.tests[0].source)
	})
}

// crashingInputs writes the generated inputs that crash, as reduced.txt has the chosen ones.
func (r *Report) crashingInputs(w io.Writer) error {
	for _, group := range r.tests.unmeasured {
		for i := 0; group.reason.IsCrash() && i < len(group.tests); i++ {
			if _, err := io.WriteString(w, group.tests[i].name+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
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
	return slices.Concat(missed("reduced", v.Reduced.Missing), missed("full", v.FullMissing()))
}
