package report

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/report/doc"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
	"covpipe/internal/verify"
)

const (
	// verdictNames is how many things a verdict names; its section lists more.
	verdictNames = 3
	maxWarnings  = 20
)

// verdicts judge the result in a sentence or two each.
func (r *Report) verdicts() []doc.Verdict {
	verdicts := []doc.Verdict{r.verification(), r.optimality()}
	if shortfall := r.Shortfall(); shortfall != "" {
		verdicts = append(verdicts, doc.Verdict{Mood: doc.Bad, Title: "Below fail-under", Detail: shortfall + "."})
	}
	if r.score != nil {
		verdicts = append(verdicts, r.faultVerdict())
	}
	return append(verdicts, r.cautions()...)
}

func (r *Report) verification() doc.Verdict {
	v := r.in.Verification
	if v == nil {
		return doc.Verdict{Mood: doc.Neutral, Title: "Not verified", Detail: "the chosen tests were not run again; the rerun stage does that."}
	}
	counted := doc.Clip(v.Gcov, nameWidth) + " counted " + gcovCounts(v.Reduced) + " for the reduced suite"
	if v.Full != nil {
		counted += ", and " + gcovCounts(*v.Full) + " for the full suite"
	}
	if v.Passed() {
		return doc.Verdict{Mood: doc.Good, Title: "Verified", Detail: "a fresh run reached every predicted goal. " + counted + "."}
	}
	which, missing := "reduced", v.Reduced.Missing
	if len(missing) == 0 {
		which, missing = "full", v.Full.Missing
	}
	return doc.Verdict{Mood: doc.Bad, Title: "Verification failed", Detail: fmt.Sprintf(
		"a fresh run of the %s suite missed %s: %s. %s. If coverage varies from run to run, set run-per-test.repeat to 3 or more, so that only steady goals count.",
		which, text.Count(len(missing), "predicted goal"), some(r.describeGoals(missing, verdictNames), len(missing)), counted)}
}

func gcovCounts(c verify.Check) string {
	return text.Count(c.Lines, "line") + " executed and " + text.Count(c.Branches, "branch") + " taken"
}

// some joins the first names of a longer list, which may have commas of their own.
func some(names []string, total int) string {
	joined := strings.Join(names, "; ")
	if total > len(names) {
		joined += " and " + comma(total-len(names)) + " more"
	}
	return joined
}

func (r *Report) optimality() doc.Verdict {
	s := r.in.Selection
	verdict := doc.Verdict{Mood: doc.Neutral, Title: capitalize(Proof(s))}
	if s.Objective == setcover.MaxCoverage {
		verdict.Detail = fmt.Sprintf("no pick within %s covers more than %s.", r.limit(), text.Count(int(s.Bound), r.goalNoun()))
	} else {
		verdict.Detail = fmt.Sprintf("keeping all coverage takes at least %s, and this pick takes %s.", amount(s.Bound, s.Unit), amount(s.Cost, s.Unit))
	}
	switch {
	case s.Optimal:
		verdict.Mood = doc.Good
	case s.TimedOut:
		verdict.Detail += " The search ended at its time-limit."
	case s.Algorithm != "optimal-reduce":
		verdict.Detail += " optimal-reduce can search for the best."
	}
	return verdict
}

// limit words what the pick had to stay within.
func (r *Report) limit() string {
	s := r.in.Selection
	if s.Budget > 0 {
		return "a budget of " + amount(s.Budget, s.Unit)
	}
	return "k = " + comma(s.K)
}

func capitalize(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func (r *Report) faultVerdict() doc.Verdict {
	s := r.score
	apfd := fmt.Sprintf("APFD of the chosen order: %.4f.", s.APFD)
	switch {
	case s.Full == 0:
		return doc.Verdict{Mood: doc.Caution, Title: "No fault found", Detail: "no test of the full suite tells a faulty version from the original."}
	case len(s.Lost) == 0:
		return doc.Verdict{Mood: doc.Good, Title: "No fault lost", Detail: "the reduced suite finds all that the full suite finds. " + apfd}
	}
	var names []string
	for _, name := range head(s.Lost, verdictNames) {
		names = append(names, doc.Clip(name, nameWidth))
	}
	return doc.Verdict{Mood: doc.Caution, Title: text.Count(len(s.Lost), "fault") + " lost", Detail: some(names, len(s.Lost)) + ". " + apfd}
}

// cautions name whatever makes the figures less than the whole truth.
func (r *Report) cautions() []doc.Verdict {
	var cautions []doc.Verdict
	add := func(n int, noun, detail string) {
		if n > 0 {
			cautions = append(cautions, doc.Verdict{Mood: doc.Caution, Title: text.Count(n, noun), Detail: detail})
		}
	}
	var reasons []string
	for _, group := range r.tests.unmeasured {
		reasons = append(reasons, fmt.Sprintf("%s (%s)", doc.Clip(group.reason, nameWidth), comma(len(group.tests))))
	}
	add(r.tests.unmeasuredCount(), "unmeasured test", text.Some(reasons, 2*verdictNames)+". An unmeasured test covers nothing.")
	add(len(r.tests.failing), "failing case", r.failingNames()+".")
	add(len(r.in.Matrix.Unstable), "unstable goal", "reached in only some repeats of a test, and not counted for that test.")
	if f := r.in.Faults; f != nil {
		add(len(f.Broken), "broken version", "did not compile, and not counted as faults.")
		add(len(f.Unsteady), "unsteady test", "the output differs between two runs of the original, so no fault is credited.")
	}
	warnings := r.warnings()
	for _, warning := range head(warnings, maxWarnings) {
		cautions = append(cautions, doc.Verdict{Mood: doc.Caution, Title: "Warning", Detail: doc.Clip(warning, proseWidth)})
	}
	add(len(warnings)-maxWarnings, "more warning", "see results.json.")
	return cautions
}

func (r *Report) failingNames() string {
	var names []string
	for _, test := range head(r.tests.failing, verdictNames) {
		names = append(names, test.label())
	}
	return some(names, len(r.tests.failing))
}

// warnings joins the table's and the run's, each once.
func (r *Report) warnings() []string {
	var warnings []string
	seen := map[string]bool{}
	for _, warning := range slices.Concat(r.table.Warnings, r.in.Warnings) {
		if !seen[warning] {
			seen[warning] = true
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
