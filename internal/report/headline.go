package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

// headline says what the pick keeps, and what else it loses.
func (r *Report) headline() string {
	if r.refuted() {
		return fmt.Sprintf("The verification failed, so do not rely on this pick of %s of %s.",
			comma(len(r.in.Selection.Tests)), text.Count(r.in.Suite.Len, "test"))
	}
	if only := r.onlyFull(); len(only) > 0 {
		return r.claim() + " Run as a whole, the suite reached " + comma(len(only)) + " more."
	}
	return r.claim() + r.betterPick()
}

func (r *Report) claim() string {
	chosen, kept, covered := len(r.in.Selection.Tests), r.goals.kept, r.goals.covered
	keep, lose := comma(chosen)+" of "+text.Count(r.in.Suite.Len, "test")+" keep", "They lose"
	if chosen == 1 {
		keep, lose = keep+"s", "It loses"
	}
	if kept < covered {
		return fmt.Sprintf("%s %s of the full suite's coverage: %s of %s.",
			keep, keptPercent(kept, covered), comma(kept), text.Count(covered, r.goalNoun()))
	}
	headline := fmt.Sprintf("%s all %s that the full suite reaches (%s).", keep, r.goalKinds(), comma(covered))
	if losses := r.sideLosses(); len(losses) > 0 {
		headline += " " + lose + " " + countLosses(losses) + "."
	}
	return headline
}

// goalKinds names the goals, as in "branches, lines and functions".
func (r *Report) goalKinds() string {
	if slices.ContainsFunc(r.in.Goals, func(s goalset.Set) bool { return s.Noun == goalset.Generic }) {
		return text.Plural(goalset.Generic)
	}
	return english.WordSeries(lists.Map(r.in.Goals, func(s goalset.Set) string { return text.Plural(s.Noun) }), "and")
}

// loss is the code of one kind that only the full suite reaches.
type loss struct {
	goalset.Set
	goals []uint32
}

func (r *Report) lossOf(name goalset.Name, full, reduced []uint64) loss {
	return loss{goalset.New(goalset.Inputs{Table: r.table}, name)[0], lostPlaces(full, reduced)}
}

// losses lists the code that the pick loses, whatever the criterion is.
func (r *Report) losses() (functions, lines, branches loss) {
	full, reduced := r.code.full, r.code.reduced
	return r.lossOf(goalset.Function, full.Functions, reduced.Functions),
		r.lossOf(goalset.Line, full.Lines, reduced.Lines),
		r.lossOf(goalset.Branch, full.Branches, reduced.Branches)
}

// sideLosses lists the losses of the kinds that the pick did not aim to keep.
func (r *Report) sideLosses() []loss {
	functions, lines, branches := r.losses()
	return slices.DeleteFunc([]loss{functions, lines, branches}, func(l loss) bool { return len(l.goals) == 0 || r.in.Goals.Has(l.Name) })
}

func countLosses(losses []loss) string {
	return english.WordSeries(lists.Map(losses, func(l loss) string { return text.Count(len(l.goals), l.Noun) }), "and")
}

// sideLossVerdicts is silent where goals are lost too, since the limit on the pick is then the cause.
func (r *Report) sideLossVerdicts() []doc.Verdict {
	losses := r.sideLosses()
	if len(losses) == 0 || r.refuted() || r.goals.kept < r.goals.covered {
		return nil
	}
	named := lists.Map(losses, func(l loss) string {
		return some(l.goals, func(goal uint32) string { return r.locationAt(l.Locate(goal)).String() })
	})
	return []doc.Verdict{caution(countLosses(losses)+" lost", strings.Join(named, "; ")+". "+r.in.Advice.SideLosses)}
}

func (r *Report) sideLossSections(most int) []doc.Section {
	var sections []doc.Section
	for _, l := range r.sideLosses() {
		title := capitalize(text.Plural(l.Noun)) + " lost by the reduction"
		sections = append(sections, ifAny(len(l.goals), doc.Section{Title: title, Table: inJSON(r.placeTable(l.Locate, l.goals, most))})...)
	}
	return sections
}

// placeTable lists goals that need not be in the matrix.
func (r *Report) placeTable(locate func(uint32) goalset.Goal, goals []uint32, most int) doc.Table {
	columns := []doc.Column{{Title: "Where", Kind: doc.Place}, {Title: "What", Kind: doc.Code}, {Title: "Code", Kind: doc.Code}}
	return list(goals, most, columns, func(goal uint32) []string {
		s := r.locationAt(locate(goal))
		return []string{s.where, s.what, s.code}
	})
}
