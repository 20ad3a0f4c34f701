package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

const (
	costlyTests = 5
	// noticeableTime is the least run time of a suite at which the share that a pick keeps is more than noise.
	noticeableTime = time.Second
)

// barelyShrank reports whether the pick has more than half of the suite's tests, or of its time.
func (r *Report) barelyShrank() bool {
	full, reduced := r.runTimes()
	return 2*len(r.in.Selection.Tests) > r.in.Suite.Len && r.in.Suite.Len > 1 || 2*reduced > full && full >= noticeableTime
}

// soleGoalsOf lists the goals that no other test of the full suite covers.
func (r *Report) soleGoalsOf(test int) []uint32 {
	return slices.DeleteFunc(r.in.Matrix.Rows.Row(test, nil), func(goal uint32) bool { return r.goals.fullTests[goal] > 1 })
}

// costlySection says why a suite did not shrink, if it did not.
func (r *Report) costlySection(most int) []doc.Section {
	if !r.barelyShrank() {
		return nil
	}
	times, chosen := r.in.Times, slices.Clone(r.in.Selection.Tests)
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(times[b], times[a]) })
	essential, essentialTime := 0, time.Duration(0)
	for _, test := range chosen {
		if len(r.soleGoalsOf(test)) > 0 {
			essential, essentialTime = essential+1, essentialTime+times[test]
		}
	}
	full, reduced := r.runTimes()
	share := func(part time.Duration) string {
		return fmt.Sprintf("%.0f%%", 100*part.Seconds()/max(full, 1).Seconds())
	}
	note := fmt.Sprintf("The pick takes %s of the suite's time.", share(reduced))
	if essential > 0 {
		note += fmt.Sprintf(" A test that alone covers a %s is in every pick that loses nothing: here %s, with %s of the time."+
			" Split a slow one, or cover its %s with a quicker test.",
			r.goalNoun(), text.Count(essential, "test"), share(essentialTime), r.goalPlural())
	}
	if r.in.Selection.Unit != setcover.UnitSeconds && essential < len(chosen) {
		note += " " + r.in.Advice.CostByTime
	}
	columns := []doc.Column{
		{Title: "Test", Kind: doc.Number}, {Title: "Time", Kind: doc.Number}, {Title: "Share", Kind: doc.Number},
		{Title: r.nameTitle(), Kind: doc.Code}, {Title: "It alone covers", Kind: doc.Prose},
	}
	table := list(head(chosen, most), most, columns, func(test int) []string {
		ref := r.tests.named[test]
		return []string{ref.number(), duration(times[test]), share(times[test]), doc.Clip(ref.label(), snippetWidth), r.describeSole(test)}
	})
	return []doc.Section{{Title: "Why the suite did not shrink more", Note: strings.TrimSpace(note), Table: table}}
}

func (r *Report) describeSole(test int) string {
	const mostPlaces = 2
	goals := r.soleGoalsOf(test)
	if r.in.Matrix.Unmeasured.Test(uint(test)) {
		return "unknown: it is unmeasured"
	}
	if len(goals) == 0 {
		return "nothing"
	}
	places := slices.Compact(lists.Map(goals, func(goal uint32) string {
		s := r.locationOf(goal)
		return cmp.Or(s.where, s.what)
	}))
	more := ""
	if len(places) > mostPlaces {
		more = ", …"
	}
	return text.Count(len(goals), r.goalNoun()) + ": " + strings.Join(head(places, mostPlaces), ", ") + more
}
