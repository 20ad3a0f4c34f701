package stages

import (
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/suite"
	"covpipe/stage"
)

var rerunStage = &stage.Stage{
	Name: "rerun", Version: 2,
	Summary: "Run the chosen tests again, as you will, and let the real gcov judge them.",
	Details: "A discovered suite also runs once in full, and the times of these two runs are those of the reports. " +
		"Goals that depend on counts are checked test by test, and faults and mutants by running the chosen tests on them again. " +
		"A test that varies is named and repeated, and the pick is made again without its unstable goals. " +
		"Any other missed goal is named, and covpipe exits 3 once the reports are written.",
	Defaults: func() stage.Options { return &rerunOptions{} },
}

type rerunOptions struct {
	Full bool `json:"full" doc:"Run any suite once more in full, and fail if that misses a goal."`
}

func (o *rerunOptions) Bind(p *stage.Ports) stage.Work {
	from := needOriginal(p)
	sources, m, selection := needGoalSources(p), stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Selection)
	timings := stage.Need(p, artifact.Timings)
	save := stage.Make(p, artifact.Verification)
	// earlier is the result that disputed the matrix in this run of the pipeline.
	var earlier *verify.Result
	return stage.Work{Run: func(c *stage.Context) error {
		cov := sources.coverage()
		goals, err := m().Layout.Open(sources.inputs())
		if err != nil {
			return err
		}
		result, err := verify.Run(c, verify.Job{
			Program: from.program(), Settings: from.runs().Settings, Suite: from.tests(), Times: timings(), Coverage: cov.Suite, Scope: cov.Scope,
			Matrix: m(), Goals: goals, Chosen: selection().Tests, Full: o.Full, Earlier: earlier,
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
			c.Rejection = "verification failed: " + result.Failure(goals) + "\n" + failureAdvice(goals)
		}
		if earlier = nil; len(result.Corrections) > 0 && !m().Corrected {
			earlier = result
			c.Disputes = map[string]string{artifact.Matrix.Name: "run again, some tests reached other goals than at first"}
		}
		return save(c, result)
	}}
}
