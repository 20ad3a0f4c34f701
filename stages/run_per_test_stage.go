package stages

import (
	"errors"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/impact"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/stage"
)

var runPerTestStage = &stage.Stage{
	Name: "run-per-test", Version: 3,
	Summary: "Run every test with counters of its own.",
	Details: "A test that dies of a signal, times out or writes no counters is unmeasured, and the run goes on. " +
		"Results are stored as they come: an interrupted run resumes, and of a longer suite only the new tests run. " +
		"The mode `exec` starts the program anew for each test, `fork` loads it once and copies it, " +
		"`persistent` runs many inputs of a fuzz target in one process, and `auto` takes the fastest that gives the same counters. " +
		"A failed assert and an uncaught exception call abort too. " +
		"Slurm needs a file system that the nodes share.",
	Defaults: func() stage.Options {
		return &runOptions{Dir: ".", Timeout: stage.Duration(10 * time.Second), Repeat: 1, Mode: measure.Auto, slurmOptions: slurmDefaults}
	},
}

// runAdvice is for every stage that runs tests.
var runAdvice = advice{
	measure.ErrNoDir:     "run-per-test.dir: %w",
	measure.ErrArgs:      "run-per-test.args: %w",
	measure.ErrNoBinary:  "%w; name it in instrument.binary",
	measure.ErrMode:      "%w; set run-per-test.mode to auto or exec",
	measure.ErrAborts:    "run-per-test.measure-aborts: %w",
	measure.ErrLibraries: "%w; run-per-test.env can set LD_LIBRARY_PATH",
	measure.ErrBypass:    "%w; start the program by its bare name, since it is on PATH, or build it in that place with instrument.build",
	measure.ErrSelectsNothing: "%w; if the list of cases comes from files, " +
		"give discover-tests and run-per-test the same `dir`, and do without `isolate`",
}

func (o *runOptions) Bind(p *stage.Ports) stage.Work {
	tests, program := stage.Need(p, artifact.Suite), stage.Need(p, artifact.Build)
	saveRuns, saveTimings := stage.Make(p, artifact.Runs), stage.Make(p, artifact.Timings)
	saveBaseline := stage.Make(p, artifact.Baseline)
	runShard := func(c *stage.Context, shard stage.Shard) error {
		session, increment, err := o.open(c, program(), tests())
		if err != nil {
			return err
		}
		return o.runMissing(c, session, increment, measure.Shard(shard))
	}
	return stage.Work{Facts: o.facts, RunShard: runShard, Run: func(c *stage.Context) error {
		session, increment, err := o.open(c, program(), tests())
		if err != nil {
			return err
		}
		if err := o.runMissing(c, session, increment, measure.Shard{}); err != nil {
			return err
		}
		addToBaseline, err := increment.Complete(c)
		if err != nil {
			return err
		}
		results, findings := session.Results(c)
		timings := make([]time.Duration, 0, tests().Len)
		runs := func(yield func(measure.Run, error) bool) {
			for result, err := range results {
				timings = append(timings, result.Time)
				addToBaseline(result.Run)
				if !yield(result.Run, err) {
					return
				}
			}
		}
		set := artifact.RunSet{Settings: session.Job().Settings, Runs: runs, Inputs: func() string { return findings.Digest }}
		if err := saveRuns(c, set); err != nil {
			return err
		}
		if err := o.tellFindings(c, findings, tests()); err != nil {
			return err
		}
		return errors.Join(saveTimings(c, timings), saveBaseline(c, &increment.Baseline), session.Prune())
	}}
}

// open sets today's build beside the last that was measured.
func (o *runOptions) open(c *stage.Context, program *build.Program, tests suite.Suite) (*measure.Session, *impact.Increment, error) {
	watched, err := o.watched(c.Env)
	if err != nil {
		return nil, nil, err
	}
	settings, buildID := o.settings(), c.Inputs[artifact.Build.Name]
	session, err := measure.Open(c, measure.Job{
		Program: program, BuildID: buildID, Suite: tests, Settings: settings,
		Watch: watched, Cache: c.Cache, Jobs: c.Jobs, Progress: c.Progress, Ran: o.tester.listener(program, settings, tests.Form),
	})
	if err != nil {
		return nil, nil, runAdvice.add(err)
	}
	var old *impact.Baseline
	if c.Previous != "" {
		if old, err = artifact.Baseline.Read(c.Previous); err != nil {
			old = nil
			zerolog.Ctx(c).Debug().Msgf("the last measurement cannot be compared with: %v", err)
		}
	}
	c.Status("reading the compiled code")
	increment, err := impact.NewIncrement(c, session, c.Store, old)
	return session, increment, err
}

func (o *runOptions) runMissing(c *stage.Context, session *measure.Session, increment *impact.Increment, shard measure.Shard) (err error) {
	switch {
	case c.Force:
		session.Forget(shard)
	case o.tester != nil:
		err = increment.Retest(c, shard)
	case o.Incremental:
		err = increment.Carry(c, shard)
	}
	if err != nil {
		return err
	}
	if o.Executor == "slurm" && shard == (measure.Shard{}) {
		return runAdvice.add(o.runOnSlurm(c, session))
	}
	return runAdvice.add(session.Run(c, shard))
}

func (o *runOptions) runOnSlurm(c *stage.Context, session *measure.Session) error {
	// Only the missing tests count as progress, since stored results would inflate the rate.
	total := session.Missing(measure.Shard{})
	poll := func() {
		// An error is ignored here. If it lasts, Unfinished reports it.
		if session.Refresh() == nil {
			c.Progress(total-session.Missing(measure.Shard{}), total)
		}
	}
	return o.submit(c, "run-per-test", poll, func() ([]int, error) { return session.Unfinished(o.Shards) })
}
