package stages

import (
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

var rerunStage = &stage.Stage{
	Name: "rerun", Version: 1,
	Summary: "Run the chosen tests again, and let the real gcov judge them.",
	Details: "Each test is a fresh process, and the counters add up. Goals that depend on counts are checked test by test, " +
		"and faults and mutants by running the chosen tests on them again. " +
		"A missed goal is named, and covpipe exits 3 once the reports are written.",
	Defaults: func() stage.Options { return &rerunOptions{} },
}

type rerunOptions struct {
	Full bool `json:"full" doc:"Also run the whole suite once more, with its counters adding up."`
}

func (o *rerunOptions) Bind(p *stage.Ports) stage.Work {
	from := needOriginal(p)
	sources, m, selection := needGoalSources(p), stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Selection)
	save := stage.Make(p, artifact.Verification)
	return stage.Work{Run: func(c *stage.Context) error {
		cov := sources.coverage()
		goals, err := m().Layout.Open(sources.inputs())
		if err != nil {
			return err
		}
		result, err := verify.Run(c, verify.Job{
			Program: from.program(), Settings: from.runs().Settings, Suite: from.tests(), Table: cov.Table, Scope: cov.Scope,
			Matrix: m(), Goals: goals, Chosen: selection().Tests, Full: o.Full,
			Scratch: c.Scratch, Jobs: c.Jobs, Progress: c.Progress, Status: c.Status,
			FindFaults: func(chosen []suite.Test) ([]string, error) {
				return faults.Recheck(c, from.faultJob(c, sources.detection()), chosen)
			},
			KillMutants: func(mutants []int) ([]int, error) { return from.recheckMutants(c, sources, selection().Tests, mutants) },
		})
		if err != nil {
			return scopeAdvice.add(err)
		}
		if !result.Passed() {
			c.Rejection = "verification failed: " + result.Failure(goals) + "\n" + flakyAdvice(goals)
		}
		if from.runs().Settings.MayPersist(from.program(), from.tests()) {
			blameState(c, from.runs().Settings.Mode, result, goals)
		}
		return save(c, result)
	}}
}

// blameState judges results from persistent mode. If fresh processes reach other goals, the fuzz target probably keeps state.
func blameState(c *stage.Context, mode measure.Mode, result *verify.Result, goals goalset.List) {
	unforeseen := result.Unforeseen()
	if result.Passed() && len(unforeseen) == 0 {
		return
	}
	const advice = "If the fuzz target keeps state from one input to the next, set `run-per-test.mode: fork`."
	if result.Passed() {
		warning.Addf(c, "fresh processes reach %s that persistent mode never did, such as %s. %s",
			text.Count(len(unforeseen), "goal"), text.Printable(goals.Locate(unforeseen[0]).String()), advice)
	} else {
		c.Rejection += "\n" + advice
	}
	if mode == measure.Auto {
		c.Disputes = map[string]string{artifact.Runs.Name: "fresh processes reach other goals than persistent mode did"}
	}
}
