package stages

import (
	"covpipe/internal/goal/goalset"
	"covpipe/internal/report"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// failureAdvice is for a verification that failed.
func failureAdvice(goals goalset.List) string {
	advice := "If something that the tests depend on has changed, run with --force. " +
		"If one needs a test that was dropped, name that in `optimal-reduce.keep`."
	if goals.Has(goalset.Mutant) {
		advice += " If a mutant is killed only by chance, leave its file out with `mutate.exclude`."
	}
	return advice
}

// reportAdvice gives the reports their sentences about options.
func reportAdvice(s setcover.Selection, goals goalset.List, form suite.Form) report.Advice {
	a := report.Advice{
		NotVerified:        "the rerun stage does that.",
		FailedVerification: failureAdvice(goals),
		Shortfall:          "but report.fail-under asks for %v%%; raise k or budget",
		FewKills:           "but report.mutants-under asks for %v%%; the reports list those that survive",
		TimedOut:           "The search stopped at its time-limit; a longer one may do better.",
		Required:           "the tests in optimal-reduce.keep",
		LostFaults:         "Set matrix.faults to true, and the pick aims to keep every fault too.",
		SideLosses:         "Set matrix.criterion to [branch, line, function] to keep them too.",
		CostByTime:         "optimal-reduce with `cost: time` looks for the quickest pick.",
		KeepUnmeasured:     "`unmeasured: keep` on the reducer keeps them all.",
		Undecided:          "Raise mutate.time-limit, and the search goes on.",
		ThrowBranches:      "Set gcov-parse.exceptions to drop to leave them out.",
		// A reason that is not here, such as SIGSEGV, speaks for itself.
		Unmeasured: map[unmeasured.Reason]string{
			unmeasured.Aborted:       "With GCC, run-per-test.measure-aborts keeps the coverage of a test that aborts.",
			unmeasured.FailedFixture: "CTest does not run a test whose fixture cannot be set up.",
			unmeasured.Timeout:       "If these are only slow, raise run-per-test.timeout.",
			unmeasured.Memory:        "These went past run-per-test.memory.",
			unmeasured.NoCounters:    "These ran no instrumented program, or ended without writing its counters.",
			unmeasured.NegativeCount: "The counters do not add up, as after a longjmp or a race between threads.",
		},
	}
	if runner.For(form).IsDiscovered() {
		a.Split = "With `split: true`, discover-tests divides tests into their cases."
	}
	switch s.Algorithm {
	case optimalReduceStage.Name:
	case loadSelectionName:
		a.Shortfall, a.CostByTime, a.KeepUnmeasured = "but report.fail-under asks for %v%%", "", ""
		a.NotOptimal = "optimal-reduce finds the best, and its `prefer` keeps that near this list."
		a.Additions = "Their names are in " + additionsFile + ", ready to be added to the list."
	default:
		a.NotOptimal = "Use optimal-reduce in place of " + s.Algorithm + " to search for the best."
	}
	return a
}
