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
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

const (
	costlyTests = 5
	// noticeableTime is the least sum of the tests' times at which the share that a pick keeps is more than noise.
	noticeableTime = time.Second
)

// barelyShrank reports whether the pick has more than half of the suite's tests, or of its time.
func (r *Report) barelyShrank() bool {
	full, reduced := r.runTimes()
	return 2*len(r.in.Selection.Tests) > r.in.Suite.Len && r.in.Suite.Len > 1 ||
		2*reduced > full && (full >= noticeableTime || r.timedAsUsed())
}

// soleGoalsOf lists the goals that no other test of the full suite covers.
func (r *Report) soleGoalsOf(test int) []uint32 {
	return slices.DeleteFunc(r.in.Matrix.Rows.Row(test, nil), func(goal uint32) bool { return r.goals.fullTests[goal] > 1 })
}

// costlyTest is a chosen test, with its time beyond the start that it shares with others.
type costlyTest struct {
	testRef
	time time.Duration
}

// costlySection says why a suite did not shrink, if it did not.
func (r *Report) costlySection(most int) []doc.Section {
	if !r.barelyShrank() || r.refuted() {
		return nil
	}
	s := r.in.Selection
	chosen := make([]costlyTest, len(s.Tests))
	for i, test := range s.Tests {
		if chosen[i] = (costlyTest{r.tests.named[test], r.in.Times[test]}); s.OwnCosts != nil {
			chosen[i].time = time.Duration(s.OwnCosts[i]) * time.Microsecond
		}
	}
	slices.SortStableFunc(chosen, func(a, b costlyTest) int { return cmp.Compare(b.time, a.time) })
	// The tests were timed one by one, and the pick may have been quicker than their sum.
	full, reduced := r.runTimes()
	all := max(totalTime(chosen), reduced, 1)
	share := func(part time.Duration) string { return fmt.Sprintf("%.0f%%", 100*part.Seconds()/all.Seconds()) }
	columns := []doc.Column{
		{Title: "Test", Kind: doc.Number}, {Title: "Time", Kind: doc.Number}, {Title: "Share", Kind: doc.Number},
		{Title: r.nameTitle(), Kind: doc.Code}, {Title: "It alone covers", Kind: doc.Prose},
	}
	table := list(head(chosen, most), most, columns, func(t costlyTest) []string {
		return []string{t.number(), duration(t.time), share(t.time), doc.Clip(t.label(), snippetWidth), r.describeSole(t.index)}
	})
	note := fmt.Sprintf("The pick takes %.0f%% of the suite's time. ", 100*reduced.Seconds()/max(full, 1).Seconds())
	if reduced > full && r.in.Suite.Form == suite.Custom && r.timedAsUsed() && r.in.Verification.Command != "" {
		note += "It starts the program anew for each test, which the full run does once. "
	}
	note += strings.Join(r.causes(chosen, all, share), " ")
	return []doc.Section{{Title: "Why the suite did not shrink more", Note: strings.TrimSpace(note), Table: table}}
}

func totalTime(tests []costlyTest) (total time.Duration) {
	for _, t := range tests {
		total += t.time
	}
	return total
}

// causes says, in a sentence for each, where the time of the pick goes. The tests are sorted by their times.
func (r *Report) causes(chosen []costlyTest, all time.Duration, share func(time.Duration) string) (causes []string) {
	var held, essential []costlyTest
	for _, t := range chosen {
		if r.heldBecause(t.index) != "" {
			held = append(held, t)
		} else if len(r.soleGoalsOf(t.index)) > 0 {
			essential = append(essential, t)
		}
	}
	const notable = 4
	if starts := all - totalTime(chosen); starts > all/notable {
		causes = append(causes, fmt.Sprintf("Starting the runner and the programs takes about %s of that.", share(starts)))
	}
	if len(held) > 0 {
		causes = append(causes, fmt.Sprintf("A test in trouble stays: here %s, with %s of the pick's time.",
			text.Count(len(held), "test"), share(totalTime(held))))
	}
	if len(essential) > 0 {
		causes = append(causes, fmt.Sprintf(
			"A test that alone covers a %s is in every pick that loses nothing: here %s, with %s of the pick's time.",
			r.goalNoun(), text.Count(len(essential), "test"), share(totalTime(essential))))
	}
	for _, t := range head(chosen, verdictNames) {
		if t.unsplit != "" && (t == chosen[0] || t.time > all/(2*notable)) {
			causes = append(causes, fmt.Sprintf("%s could not be split: %s.", t.label(), doc.Clip(t.unsplit, proseWidth)))
		}
	}
	if !slices.ContainsFunc(chosen, func(t costlyTest) bool { return t.isCase || t.unsplit != "" }) {
		causes = append(causes, r.in.Advice.Split)
	}
	if r.in.Selection.Unit != setcover.UnitSeconds && len(held)+len(essential) < len(chosen) {
		causes = append(causes, r.in.Advice.CostByTime)
	}
	return slices.DeleteFunc(causes, func(cause string) bool { return cause == "" })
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
