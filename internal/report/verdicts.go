package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/verify"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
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
	if shortfall := r.coverageShortfall(); shortfall != "" && !r.refuted() {
		verdicts = append(verdicts, bad("Below fail-under", shortfall+"."))
	}
	if shortfall := r.killShortfall(); shortfall != "" {
		verdicts = append(verdicts, bad("Below mutants-under", shortfall+"."))
	}
	verdicts = slices.Concat(verdicts, []doc.Verdict{r.optimality()}, r.sideLossVerdicts(), r.mutantVerdicts())
	if r.faults != nil {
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
		detail := "run again, the reduced suite reached every predicted " + r.goalNoun()
		if excused := v.Reduced.Excused; len(excused) > 0 {
			detail += " but " + comma(len(excused)) + " that depend on chance or on the order of cases (" + some(excused, r.describeGoal) + ")"
		}
		detail += ". " + doc.Clip(v.Gcov, nameWidth) + " counted " + gcovCounts(v.Reduced)
		if v.Full != nil {
			detail += "; for the full suite, " + gcovCounts(*v.Full)
		}
		if v.Command != "" {
			detail += ". That ran by `" + clipName(v.Command) + "`"
		}
		if n := r.chosenUnmeasured(); n > 0 && (v.Command == "" || len(r.in.Selection.Tests) < r.in.Suite.Len) {
			detail += ". It was run without " + text.Count(n, "unmeasured test")
		}
		return good("Verified", detail+".")
	}
	return bad("Verification failed", doc.Clip(v.Failure(r.in.Goals), proseWidth)+". "+r.in.Advice.FailedVerification)
}

// refuted reports whether the verification failed.
func (r *Report) refuted() bool { return r.in.Verification != nil && !r.in.Verification.Passed() }

func (r *Report) chosenUnmeasured() int {
	isMeasured := func(test int) bool { return r.outcomeOf(test).unmeasured == unmeasured.None }
	return len(slices.DeleteFunc(slices.Clone(r.in.Selection.Tests), isMeasured))
}

func gcovCounts(c verify.Check) string {
	return text.Count(c.Lines, "line") + " executed and " + text.Count(c.Branches, "branch") + " taken"
}

// some names the first items of a list. A name may have commas of its own.
func some[T any](items []T, name func(T) string) string {
	joined := strings.Join(lists.Map(head(items, verdictNames), name), "; ")
	if len(items) > verdictNames {
		joined += "; and " + comma(len(items)-verdictNames) + " more"
	}
	return joined
}

func (r *Report) optimality() doc.Verdict {
	s := r.in.Selection
	verdict := neutral(capitalize(proof(s, r.goalNoun())), r.bound())
	if s.Unit == setcover.UnitSeconds {
		r.allowForNoise(&verdict)
	}
	if r.in.Goals.Has(goalset.Mutant) {
		verdict.Title += " for the kills that were seen"
	}
	switch {
	case r.refuted():
		verdict.Title, verdict.Detail = "No proof", "the bound was worked out from measurements that the second run did not confirm."
	case s.Optimal:
		verdict.Level = doc.Good
	case s.TimedOut:
		verdict.Detail += " " + r.in.Advice.TimedOut
	case r.in.Advice.NotOptimal != "":
		verdict.Detail += " " + r.in.Advice.NotOptimal
	}
	return verdict
}

// allowForNoise says how far the times that a bound rests on can be trusted.
func (r *Report) allowForNoise(verdict *doc.Verdict) {
	s, v := r.in.Selection, r.in.Verification
	title := "Optimal within the noise of the times"
	if v == nil || v.Reduced.Time == 0 {
		verdict.Detail += " No second run has shown how far those times are off."
	} else {
		// Two times may also agree by luck.
		const leastNoise = 10
		predicted := time.Duration(s.Cost) * time.Microsecond
		noise := max((v.Reduced.Time - predicted).Abs(), predicted/leastNoise)
		verdict.Detail += fmt.Sprintf(" Run again, the pick took %s, so those times may be off by %s.", duration(v.Reduced.Time), duration(noise))
		if s.Objective == setcover.MinCost {
			title = "Optimal to within about " + duration(noise)
		}
	}
	if s.Optimal {
		verdict.Title = title
	}
}

// premises says what the bound takes for granted, as the start of a sentence.
func (r *Report) premises() string {
	var given []string
	s := r.in.Selection
	if s.Required > 0 {
		given = append(given, r.in.Advice.Required)
	}
	if s.Held > 0 {
		given = append(given, "the "+text.Count(s.Held, "test")+" in trouble that the pick must hold")
	}
	if s.Unit == setcover.UnitSeconds {
		given = append(given, "the times that were measured")
	}
	if len(given) == 0 {
		return ""
	}
	return "given " + english.WordSeries(given, "and") + ", "
}

// bound says what no pick can beat.
func (r *Report) bound() string {
	s, given := r.in.Selection, r.premises()
	if s.Objective == setcover.MinCost {
		needs := given + "keeping all " + r.goalKinds() + " takes at least " + amount(s.Bound, s.Unit)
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
	s := r.faults
	apfd := fmt.Sprintf("The chosen order has an APFD of %.4f.", s.APFD)
	switch {
	case s.Full == 0:
		return caution("No fault found", "no test of the full suite tells a faulty version from the original.")
	case len(s.Lost) == 0 && r.refuted():
		return neutral("Faults", "as first measured, the reduced suite found every fault that the full suite found. "+apfd)
	case len(s.Lost) == 0:
		return good("No fault lost", "the reduced suite finds every fault that the full suite finds. "+apfd)
	}
	names := text.Some(lists.Map(s.Lost, clipName), 2*verdictNames)
	return caution(text.Count(len(s.Lost), "fault")+" lost", "only the full suite finds "+names+". "+apfd)
}

func (r *Report) unmeasuredNote() string {
	switch r.chosenUnmeasured() {
	case r.tests.unmeasuredCount():
		return "What they cover is unknown; the pick holds them."
	case 0:
		if r.crashesApart() {
			return "Those that crash are published apart, and the pick holds none. " + r.in.Advice.KeepUnmeasured
		}
		return "An unmeasured test covers nothing, and the pick holds none. " + r.in.Advice.KeepUnmeasured
	}
	return "An unmeasured test covers nothing. " + r.in.Advice.KeepUnmeasured
}

// cautions name whatever makes the figures less than the whole truth.
func (r *Report) cautions() []doc.Verdict {
	var cautions []doc.Verdict
	add := func(n int, noun, detail string) {
		if n > 0 {
			cautions = append(cautions, caution(text.Count(n, noun), detail))
		}
	}
	reasons := lists.Map(r.tests.unmeasured, func(g *reasonGroup) string { return g.label() + " (" + comma(len(g.tests)) + ")" })
	add(r.tests.unmeasuredCount(), "unmeasured test", text.Some(reasons, 2*verdictNames)+". "+r.unmeasuredNote())
	if len(cautions) > 0 {
		cautions[0].Link = "See the commands that reproduce them."
	}
	if r.in.Suite.Form == suite.Commands {
		add(len(r.tests.failing), "non-zero exit", some(r.tests.failing, testRef.label)+".")
	} else {
		add(len(r.tests.failing), "failing case", r.nameTroubled(r.tests.failing))
	}
	add(len(r.varying), "varying test", r.nameTroubled(r.tests.refs(r.varying)))
	add(len(r.partial()), "partly measured test", r.nameTroubled(r.tests.refs(r.partial()))+" A process died or outlived its test.")
	if only := r.onlyFull(); len(only) > 0 {
		cautions = append(cautions, caution(text.Count(len(only), r.goalNoun())+" reached only by the full run",
			some(only, r.describeGoal)+". The pick does not aim at what no test reaches alone."))
	}
	add(len(r.in.Matrix.Unstable), "unstable "+r.goalNoun(), "reached in only some runs of a test, and not counted for that test.")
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
