package stages

import (
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/suite"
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
	program, tests, runs := stage.Need(p, artifact.Build), stage.Need(p, artifact.Suite), stage.Need(p, artifact.Runs)
	sources, m, selection := needGoalSources(p), stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Selection)
	save := stage.Make(p, artifact.Verification)
	return stage.Work{Run: func(c *stage.Context) error {
		cov := sources.coverage()
		goals, err := m().Layout.Open(sources.inputs())
		if err != nil {
			return err
		}
		result, err := verify.Run(c, verify.Job{
			Program: program(), Settings: runs().Settings, Suite: tests(), Table: cov.Table, Scope: cov.Scope,
			Matrix: m(), Goals: goals, Chosen: selection().Tests, Full: o.Full,
			Scratch: c.Scratch, Jobs: c.Jobs, Progress: c.Progress, Status: c.Status,
			FindFaults: func(chosen []suite.Test) ([]string, error) {
				return faults.Recheck(c, faultJob(c, sources.detection(), program(), tests(), runs().Settings), chosen)
			},
			KillMutants: func(mutants []int) ([]int, error) {
				return recheckMutants(c, sources.mutation(), program(), tests(), runs().Settings, cov.Table, selection().Tests, mutants)
			},
		})
		if err != nil {
			return scopeAdvice.add(err)
		}
		if !result.Passed() {
			c.Rejection = "verification failed: " + result.Failure(goals) + "\n" + flakyAdvice(goals)
		}
		return save(c, result)
	}}
}
