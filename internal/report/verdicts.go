package report

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/goal/verify"
	"covpipe/internal/report/doc"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

const (
	// verdictNames is how many things a verdict names; its section lists more.
	verdictNames = 3
	maxWarnings  = 20
)

func good(title, detail string) doc.Verdict {
	return doc.Verdict{Level: doc.Good, Title: title, Detail: detail}
}
func neutral(title, detail string) doc.Verdict {
	return doc.Verdict{Level: doc.Neutral, Title: title, Detail: detail}
}
func caution(title, detail string) doc.Verdict {
	return doc.Verdict{Level: doc.Caution, Title: title, Detail: detail}
}
func bad(title, detail string) doc.Verdict {
	return doc.Verdict{Level: doc.Bad, Title: title, Detail: detail}
}

// verdicts judge the result in a sentence or two each.
func (r *Report) verdicts() []doc.Verdict {
	verdicts := []doc.Verdict{r.verification()}
	if shortfall := r.Shortfall(); shortfall != "" {
		verdicts = append(verdicts, bad("Below fail-under", shortfall+"."))
	}
	verdicts = append(verdicts, r.optimality())
	if r.score != nil {
		verdicts = append(verdicts, r.faultVerdict())
	}
	return append(verdicts, r.cautions()...)
}

func (r *Report) verification() doc.Verdict {
	v := r.in.Verification
	if v == nil {
		return neutral("Not verified", "the chosen tests were not run again; "+r.in.Advice.NotVerified)
	}
	if v.Passed() {
		detail := fmt.Sprintf("run again, the reduced suite reached every predicted %s. %s counted %s",
			r.goalNoun(), doc.Clip(v.Gcov, nameWidth), gcovCounts(v.Reduced))
		if v.Full != nil {
			detail += "; for the full suite, " + gcovCounts(*v.Full)
		}
		return good("Verified", detail+".")
	}
	return bad("Verification failed", doc.Clip(v.Failure(r.in.Goals), proseWidth)+". "+r.in.Advice.FailedVerification)
}

func gcovCounts(c verify.Check) string {
	return text.Count(c.Lines, "line") + " executed and " + text.Count(c.Branches, "branch") + " taken"
}

// some names the first items of a list. A name may have commas of its own.
func some[T any](items []T, name func(T) string) string {
	joined := strings.Join(each(head(items, verdictNames), name), "; ")
	if len(items) > verdictNames {
		joined += "; and " + comma(len(items)-verdictNames) + " more"
	}
	return joined
}

func (r *Report) optimality() doc.Verdict {
	s := r.in.Selection
	verdict := neutral(capitalize(proof(s, r.goalNoun())), r.bound())
	switch {
	case s.Optimal:
		verdict.Level = doc.Good
	case s.TimedOut:
		verdict.Detail += " " + r.in.Advice.TimedOut
	case r.in.Advice.NotOptimal != "":
		verdict.Detail += " " + r.in.Advice.NotOptimal
	}
	return verdict
}

// bound says what no pick can beat.
func (r *Report) bound() string {
	s, given := r.in.Selection, ""
	if r.in.Forced {
		given = "given " + r.in.Advice.Required + ", "
	}
	if s.Objective == setcover.MinCost {
		needs := given + "keeping all coverage takes at least " + amount(s.Bound, s.Unit)
		if !s.Optimal {
			needs += "; this pick takes " + amount(s.Cost, s.Unit)
		}
		return needs + "."
	}
	rival := "pick of up to " + text.Count(s.K, "test")
	switch {
	case s.Budget > 0:
		rival = "pick within " + amount(s.Budget, s.Unit)
	case s.K == 1:
		rival = "single test"
	}
	return fmt.Sprintf("%sno %s covers more than %s.", given, rival, text.Count(int(s.Bound), r.goalNoun()))
}

func (r *Report) faultVerdict() doc.Verdict {
	s := r.score
	apfd := fmt.Sprintf("The chosen order has an APFD of %.4f.", s.APFD)
	switch {
	case s.Full == 0:
		return caution("No fault found", "no test of the full suite tells a faulty version from the original.")
	case len(s.Lost) == 0:
		return good("No fault lost", "the reduced suite finds every fault that the full suite finds. "+apfd)
	}
	names := text.Some(each(s.Lost, clipName), 2*verdictNames)
	return caution(text.Count(len(s.Lost), "fault")+" lost", "only the full suite finds "+names+". "+apfd)
}

// cautions name whatever makes the figures less than the whole truth.
func (r *Report) cautions() []doc.Verdict {
	var cautions []doc.Verdict
	add := func(n int, noun, detail string) {
		if n > 0 {
			cautions = append(cautions, caution(text.Count(n, noun), detail))
		}
	}
	var reasons []string
	for _, group := range r.tests.unmeasured {
		reasons = append(reasons, fmt.Sprintf("%s (%s)", clipName(group.reason), comma(len(group.tests))))
	}
	add(r.tests.unmeasuredCount(), "unmeasured test", text.Some(reasons, 2*verdictNames)+". An unmeasured test covers nothing.")
	add(len(r.tests.failing), "failing case", some(r.tests.failing, testRef.label)+".")
	add(len(r.in.Matrix.Unstable), "unstable "+r.goalNoun(), "reached in only some repeats of a test, and not counted for that test.")
	if f := r.in.Faults; f != nil {
		add(len(f.Broken), "broken version", "a version that does not compile is not counted as a fault.")
		add(len(f.Unsteady), "unsteady test", "a test whose output differs between two runs of the original finds no fault.")
	}
	warnings := r.warnings()
	for _, warning := range head(warnings, maxWarnings) {
		cautions = append(cautions, caution("Warning", doc.Clip(warning, proseWidth)))
	}
	add(len(warnings)-maxWarnings, "more warning", "see results.json.")
	return cautions
}

func (r *Report) warnings() []string { return slices.Concat(r.table.Warnings, r.in.Warnings) }
