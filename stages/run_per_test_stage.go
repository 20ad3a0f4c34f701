package stages

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/impact"
	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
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

type runOptions struct {
	Args          []string          `json:"args" doc:"Arguments before each test's own. \"@@\" stands for the test's file."`
	Dir           string            `json:"dir" doc:"The folder that tests run in."`
	Isolate       bool              `json:"isolate" doc:"Start each test in an empty folder."`
	Env           map[string]string `json:"env" doc:"Variables to add to each test's environment."`
	Watch         []string          `json:"watch" doc:"Globs of files that no test opens, but whose change runs all tests again."`
	Timeout       stage.Duration    `json:"timeout" doc:"The most time that one test may take."`
	Memory        stage.Size        `json:"memory" doc:"The most memory that one test may use, such as 512MB."`
	Repeat        int               `json:"repeat" validate:"min=1,max=1000" doc:"Runs of each test. A goal counts if all of them hit it."`
	MeasureAborts bool              `json:"measure-aborts" doc:"Keep the coverage of a test that calls abort (GCC only)."`
	Mode          measure.Mode      `json:"mode" validate:"oneof=auto persistent fork exec" doc:"How a test is started."`
	slurmOptions
	Incremental bool `json:"incremental" fingerprint:"-" doc:"After an edit, run only the tests that it can affect."`

	// tester is set by `covpipe test`.
	tester *Tester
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

func (o *runOptions) Check() []stage.Problem {
	var p problems
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		p.addIf(name == "" || strings.ContainsAny(name+o.Env[name], "\x00") || strings.Contains(name, "="),
			"env", "%q is no variable; write `NAME: value`", name)
	}
	return p
}

func (o *runOptions) settings() measure.Settings {
	s := measure.Settings{
		Args: o.Args, Dir: o.Dir, Isolate: o.Isolate, Timeout: time.Duration(o.Timeout), Memory: int64(o.Memory),
		Repeat: o.Repeat, MeasureAborts: o.MeasureAborts, Mode: o.Mode,
	}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		s.Env = append(s.Env, name+"="+o.Env[name])
	}
	return s
}

// watched lists what the option names. A name without wildcards is watched even while nothing has it.
func (o *runOptions) watched(env stage.Env) ([]string, error) {
	var paths []string
	for _, pattern := range o.Watch {
		files, folders, err := glob.Expand(env.Root, pattern)
		if err != nil {
			return nil, fmt.Errorf("run-per-test.watch: %w", err)
		}
		if len(files)+len(folders) == 0 {
			files = []string{env.Abs(pattern)}
		}
		paths = slices.Concat(paths, files, folders)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return pathname.Within(path, env.Own()...) }), nil
}

// facts makes the stage stale when a new file matches a watched pattern.
func (o *runOptions) facts(_ context.Context, env stage.Env) (map[string]string, error) {
	paths, err := o.watched(env)
	return map[string]string{"the watched files": strings.Join(lists.Map(paths, env.Rel), ", ")}, err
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
