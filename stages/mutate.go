package stages

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/mutant/mutate"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
	"covpipe/stage"
)

var mutateStage = &stage.Stage{
	Name: "mutate", Version: 2,
	Summary: "Make small edits to the code, and find the tests that catch each.",
	Details: "The mutants that a test kills become goals of the matrix, so the pick kills them too. " +
		"One build holds them all, and the project's own files are not changed. Mutated code runs in the sandbox. " +
		"Test code is mutated only if `include` names it. An interrupted run resumes. " + compareDetails,
	Defaults: func() stage.Options {
		return &mutateOptions{Operators: operator.Names(), Seed: 1, Compare: "auto", slurmOptions: slurmDefaults}
	},
}

type mutateOptions struct {
	Operators []operator.Name `json:"operators" validate:"min=1" doc:"The kinds of edit."`
	Include   []string        `json:"include" doc:"Of the files in scope, only these (globs or folders)."`
	Exclude   []string        `json:"exclude" doc:"Not these files (globs or folders)."`
	SkipCalls []string        `json:"skip-calls" doc:"Leave calls of these functions alone, with their arguments (globs, such as log_*)."`
	Limit     int             `json:"limit" validate:"min=0" doc:"Test a sample of at most this many mutants."`
	Seed      uint64          `json:"seed" doc:"Chooses the sample."`
	First     string          `json:"first" doc:"A file of test names, such as an earlier pick, to try before all others."`
	TimeLimit stage.Duration  `json:"time-limit" doc:"The most time for this stage and for rerun's check of the kills, together."`
	Compare   kill.Compare    `json:"compare" validate:"oneof=auto verdict all output" doc:"What kills a mutant."`
	slurmOptions
}

func (o *mutateOptions) Check() []stage.Problem {
	var p problems
	for _, pattern := range o.SkipCalls {
		_, err := path.Match(pattern, "")
		p.addIf(err != nil || strings.Contains(pattern, "("), "skip-calls",
			"%q is no glob for a function's name; write it like log_*", pattern)
	}
	return p
}

var mutateAdvice = advice{
	mutate.ErrNoMatch:   "mutate.include: %w",
	mutate.ErrNoMutants: "%w; check the include and exclude of gcov-parse and of mutate, and mutate.operators",
	kill.ErrNoTests: "%w, so none can kill a mutant; mend the tests, or have mutate.compare leave out what varies " +
		"(`output` ignores the exit status, and `verdict` the output)",
}

const compareDetails = "With `compare: verdict` a passing test must fail, with `all` its standard output or its ending must differ, " +
	"and with `output` its standard output must. `auto` is `verdict` for frameworks and scripts, and otherwise `all`."

// comparisonFor resolves auto. A shell line has a verdict, but is seldom written to fail, so its output is compared too.
func comparisonFor(compare kill.Compare, form suite.Form) kill.Compare {
	switch {
	case compare != "auto":
		return compare
	case form.HasVerdicts() && form != suite.Shell:
		return kill.Verdict
	}
	return kill.All
}

func (o *mutateOptions) options(form suite.Form) mutate.Options {
	return mutate.Options{
		Operators: o.Operators, Include: o.Include, Exclude: o.Exclude, SkipCalls: o.SkipCalls,
		Limit: o.Limit, Seed: o.Seed, Compare: comparisonFor(o.Compare, form),
	}
}

// deadline leaves a twentieth of the time for the second run to read the sources and link the program again.
func (o *mutateOptions) deadline() time.Time {
	if o.TimeLimit == 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(o.TimeLimit) / 20 * 19)
}

func (o *mutateOptions) Bind(p *stage.Ports) stage.Work {
	from, measured, save := needOriginal(p), stage.Need(p, artifact.Coverage), stage.Make(p, artifact.Mutants)
	// run does one shard. Given none, it does all the work that the shards have left, and stores the result.
	run := func(c *stage.Context, shard stage.Shard) error {
		first, err := o.firstTests(c, from.tests())
		if err != nil {
			return fmt.Errorf("mutate.first: %w", err)
		}
		made := &artifact.Mutation{
			Options: o.options(from.tests().Form), First: first, ID: fmt.Sprint(c.Inputs), Cache: pathname.Rel(c.Store, c.Cache),
		}
		job := from.mutationJob(c, made, measured().Table)
		job.Shard, job.Deadline = measure.Shard(shard), o.deadline()
		m, err := mutate.Prepare(c, job)
		if err != nil {
			return err
		}
		search := mutate.Search{Again: c.Force, First: first}
		if o.Executor == "slurm" && shard == (stage.Shard{}) {
			if err := o.runOnSlurm(c, m); err != nil {
				return err
			}
			search.Again, m.Deadline = false, o.deadline()
		}
		made.Result, err = m.Run(c, search)
		if err != nil || shard != (stage.Shard{}) {
			return err
		}
		if err := m.Prune(); err != nil {
			return err
		}
		return save(c, made)
	}
	runShard := func(c *stage.Context, shard stage.Shard) error { return mutateAdvice.add(runAdvice.add(run(c, shard))) }
	return stage.Work{Reads: ifSet(o.First), RunShard: runShard, Run: func(c *stage.Context) error { return runShard(c, stage.Shard{}) }}
}

// firstTests passes over the names that are gone, since the list only sets an order.
func (o *mutateOptions) firstTests(c *stage.Context, tests suite.Suite) ([]int, error) {
	if o.First == "" {
		return nil, nil
	}
	c.Watch(c.Abs(o.First))
	first, _, err := tests.ReadNames(c.Abs(o.First))
	return first, err
}

func (o *mutateOptions) runOnSlurm(c *stage.Context, m *mutate.Mutation) error {
	if c.Force {
		if err := m.Forget(); err != nil {
			return err
		}
	}
	poll := func() { c.Progress(o.Shards-len(m.Unfinished(o.Shards)), o.Shards) }
	return o.submit(c, "mutate", poll, func() ([]int, error) { return m.Unfinished(o.Shards), nil })
}

func (from original) mutationJob(c *stage.Context, m *artifact.Mutation, table *coverage.Table) mutate.Job {
	return mutate.Job{
		Options: m.Options, Program: from.program(), Table: table, Suite: from.tests(), Settings: from.runs().Settings, ID: m.ID,
		Cache: filepath.Join(c.Store, m.Cache), Jobs: c.Jobs, Progress: c.Progress, Status: c.Status,
	}
}

// recheckMutants returns those of the mutants that the chosen tests still kill.
func (from original) recheckMutants(c *stage.Context, sources goalSources, chosen, mutants []int) ([]int, error) {
	// The stage mutate has already logged its notes on the sources.
	quiet := zerolog.Ctx(c).Level(zerolog.WarnLevel).WithContext(c)
	m, err := mutate.Prepare(quiet, from.mutationJob(c, sources.mutation(), sources.coverage().Table))
	if err != nil {
		return nil, err
	}
	return m.Recheck(c, sources.mutation().Result, chosen, mutants)
}
