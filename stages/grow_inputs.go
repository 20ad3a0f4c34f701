package stages

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/inputs/grow"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/mutant/mutate"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/sancov"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

var growInputsStage = &stage.Stage{
	Name: "grow-inputs", Version: 3,
	Summary: "Search for tests that take every branch, by running the program.",
	Details: "It takes the place of `generate-inputs`, after `instrument`. It keeps the inputs that reach something new, and steers " +
		"by the operands of the comparisons that they meet. The same seed and build give the same tests, with any number of jobs. " +
		"Inputs that crash the program are kept, and listed in `" + crashesFile + "`. " +
		"If `run-per-test` has `args`, `dir`, `isolate` or `env`, give the same here.\n\n" + valuesDetails,
	Defaults: func() stage.Options {
		return &growOptions{
			N: 10_000, Seed: 1, As: "stdin", Values: defaultValues(), Dir: ".", Timeout: stage.Duration(10 * time.Second), Memory: 1 << 30,
		}
	},
}

const crashesFile = "crashing-inputs.txt"

type growOptions struct {
	N       int               `json:"n" validate:"min=1,max=10000000" doc:"How often the program is run. Far fewer tests are kept."`
	Seed    uint64            `json:"seed" doc:"Another seed gives other tests."`
	Values  []field           `json:"values" validate:"min=1,dive" doc:"The fields of a test, written in order with spaces between them."`
	Mutants bool              `json:"mutants" doc:"Also search for inputs that kill mutants, in about twice as many further runs."`
	As      string            `json:"as" validate:"oneof=stdin args" doc:"Give a test as a line of standard input, or as arguments."`
	Args    []string          `json:"args" doc:"Arguments before each test's own."`
	Dir     string            `json:"dir" doc:"The folder that the program runs in."`
	Isolate bool              `json:"isolate" doc:"Give each run an empty folder."`
	Env     map[string]string `json:"env" doc:"Variables to add to the program's environment."`
	Timeout stage.Duration    `json:"timeout" doc:"The most time that one run may take."`
	Memory  stage.Size        `json:"memory" doc:"The most memory that one run may use."`
}

var growAdvice = advice{
	measure.ErrNoDir:     "grow-inputs.dir: %w",
	measure.ErrArgs:      "grow-inputs.args: %w",
	measure.ErrNoBinary:  runAdvice[measure.ErrNoBinary],
	measure.ErrLibraries: "%w; grow-inputs.env can set LD_LIBRARY_PATH",
}

func (o *growOptions) runOptions() *runOptions {
	return &runOptions{Args: o.Args, Dir: o.Dir, Isolate: o.Isolate, Env: o.Env, Timeout: o.Timeout, Memory: o.Memory}
}

func (o *growOptions) Check() []stage.Problem {
	_, p := convertFields(o.Values, grow.MaxInputBytes)
	return append(p, o.runOptions().Check()...)
}

func (o *growOptions) Bind(p *stage.Ports) stage.Work {
	program, save := stage.Need(p, artifact.Build), stage.Make(p, artifact.Suite)
	return stage.Work{Run: func(c *stage.Context) error {
		form, test := inputForm(o.As)
		input, _ := convertFields(o.Values, grow.MaxInputBytes)
		job := grow.Job{
			Config: sancov.Config{
				Program: program(), Settings: o.runOptions().settings(), Form: form, Test: test, Cache: c.Cache, Jobs: c.Jobs,
			},
			Input: input, Seed: o.Seed, Runs: o.N, Progress: c.Progress,
		}
		if o.Mutants {
			if err := sandbox.Require(c); err != nil {
				return err
			}
			job.Mutants = mutantsOf(c, job.Config)
		}
		result, err := grow.Search(c, job)
		if err != nil {
			return growAdvice.add(err)
		}
		zerolog.Ctx(c).Info().Msgf("kept %s of %s", text.Count(len(result.Inputs), "input"), text.Count(result.Runs, "run"))
		if result.Mutants > 0 {
			zerolog.Ctx(c).Info().Msgf("they kill at least %s of %s", humanize.Comma(int64(result.Killed)), text.Count(result.Mutants, "mutant"))
		}
		if err := reportSearch(c, result, test); err != nil {
			return err
		}
		grown := suite.Of(form, lists.Map(result.Inputs, func(input grow.Input) suite.Test { return test(input.Words) }))
		grown.GrownFrom = result.Runs
		return save(c, grown)
	}}
}

// mutantsOf builds the mutants that the stage mutate makes by default, once the search asks for them.
func mutantsOf(c *stage.Context, run sancov.Config) func(context.Context, []suite.Test) (grow.Session, []int, error) {
	return func(ctx context.Context, tests []suite.Test) (grow.Session, []int, error) {
		decoder, err := coverage.NewDecoder(run.Program, coverage.Scope{})
		if err != nil {
			return nil, nil, err
		}
		m, err := mutate.Prepare(ctx, mutate.Job{
			Options: mutateStage.Defaults().(*mutateOptions).options(run.Form), ID: fmt.Sprint(c.Inputs),
			Program: run.Program, Table: decoder.Table(), Suite: suite.Of(run.Form, tests), Settings: run.Settings,
			Cache: filepath.Join(c.Cache, "mutants"), Jobs: c.Jobs, Progress: c.Progress, Status: c.Status,
		})
		var session *kill.Session
		if err == nil {
			err = m.Prune()
		}
		if err == nil {
			session, err = m.Open(ctx, tests)
		}
		if errors.Is(err, mutate.ErrNoMutants) || errors.Is(err, kill.ErrNoTests) {
			warning.Addf(ctx, "the search for inputs that kill mutants was left out: %v", err)
			return nil, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		c.Status("killing mutants")
		return session, m.Valid(), nil
	}
}

// reportSearch warns of what weakened the search, and lists the inputs that crashed.
func reportSearch(c *stage.Context, result grow.Result, test func([]string) suite.Test) error {
	if result.CutShort {
		c.Provisional = "runs timed out"
		warning.Addf(c, "the search ended after %s, because too many timed out; narrow `values`, or raise grow-inputs.timeout",
			text.Count(result.Runs, "run"))
	}
	if result.Finished == 0 {
		warning.Addf(c, "the program never ran to its end; check that `values` and `as` describe all that it reads, "+
			"including the choice that ends a menu, or use generate-inputs if every run is long")
	}
	if result.Unsteady != nil {
		warning.Addf(c, "the program took different paths for the same input, `%s`, so this seed may not give these tests again; "+
			"look for a variable that is read before it is set, or a use of the time or of files",
			text.Printable(test(result.Unsteady).Name))
	}
	var crashes []string
	for i, input := range result.Inputs {
		if input.Crash != "" {
			crashes = append(crashes, fmt.Sprintf("%d\t%s\t%s\n", i+1, input.Crash, text.Printable(test(input.Words).Name)))
		}
	}
	if crashes == nil {
		return nil
	}
	warning.Addf(c, "the search found %s that the program crashes on; see %s", text.Count(len(crashes), "input"), crashesFile)
	return publish(c, file{crashesFile, copyFrom(strings.NewReader(strings.Join(crashes, "")))})
}
