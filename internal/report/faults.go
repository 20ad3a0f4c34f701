package report

import (
	"slices"
	"strings"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/report/doc"
)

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
		columns := []doc.Column{{Title: "Version", Kind: doc.Code}}
		return list(names, most, columns, func(name string) []string { return []string{clipName(name)} })
	}
	mend := r.in.Advice.LostFaults
	if r.in.Goals.Has(goalset.Fault) {
		mend = ""
	}
	return slices.Concat(
		ifAny(len(r.faults.Lost), doc.Section{Title: "Faults lost by the reduction", Note: mend, Table: inJSON(names(r.faults.Lost))}),
		ifAny(len(unfound), doc.Section{Title: "Faults that no test found", Table: names(unfound)}),
		ifAny(len(f.Broken), doc.Section{Title: "Versions that did not compile", Table: brokenTable(f.Broken, most)}),
		ifAny(len(f.Unsteady), doc.Section{
			Title: "Unsteady tests", Note: "Their output differs between two runs of the original, so they find no fault.",
			Table: r.testTable(r.tests.refs(f.Unsteady), most),
		}))
}

func brokenTable(versions []faults.Broken, most int) doc.Table {
	columns := []doc.Column{{Title: "Version", Kind: doc.Code}, {Title: "Message", Kind: doc.Code}}
	return list(versions, most, columns, func(b faults.Broken) []string {
		return []string{clipName(b.Name), doc.Clip(firstError(b.Message), 2*nameWidth)}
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
