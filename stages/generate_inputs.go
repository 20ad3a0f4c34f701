package stages

import (
	"context"
	"fmt"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/glob"
	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/literal"
	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/suite"
	"covpipe/stage"
)

var generateInputsStage = &stage.Stage{
	Name: "generate-inputs", Version: 3,
	Summary: "Generate n seeded, random tests.",
	Details: "The same seed gives the same tests on every machine, and a larger `n` extends a smaller one.\n\n" + valuesDetails +
		"\n\nThe schemes of `rng` are:\n\n" + describeSchemes(),
	Defaults: func() stage.Options {
		return &generateOptions{N: 100, Seed: 1, RNG: "uniform", As: "stdin", Values: defaultValues()}
	},
}

type generateOptions struct {
	N         int      `json:"n" validate:"min=1,max=10000000" doc:"How many tests."`
	Seed      uint64   `json:"seed" doc:"Another seed gives other tests."`
	RNG       scheme   `json:"rng" doc:"How values are drawn."`
	Values    []field  `json:"values" validate:"min=1,dive" doc:"The fields of a test, written in order with spaces between them."`
	As        string   `json:"as" validate:"oneof=stdin args" doc:"Give a test as a line of standard input, or as arguments."`
	Constants []string `json:"constants" doc:"Sources (globs) whose literals the mixed scheme tries."`
}

// scheme names one of generate.Schemes.
type scheme string

func (scheme) Choices() []string {
	return lists.Map(generate.Schemes(), func(s generate.Scheme) string { return s.Name })
}

func describeSchemes() string {
	describe := func(s generate.Scheme) string { return "- `" + s.Name + "`: " + s.Summary + ".\n" }
	return strings.Join(lists.Map(generate.Schemes(), describe), "")
}

func (o *generateOptions) Check() []stage.Problem {
	input, p := convertFields(o.Values, suite.MaxLineBytes)
	if p != nil {
		return p
	}
	for i := range o.Values {
		err := generate.SchemeNamed(string(o.RNG)).Check(input.Item(i))
		p.addIf(err != nil, fmt.Sprintf("values[%d]", i), "%v; use rng uniform or mixed", err)
	}
	return p
}

func (o *generateOptions) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, artifact.Suite)
	return stage.Work{Facts: o.facts, Run: func(c *stage.Context) error {
		constants, err := o.readConstants(c)
		if err != nil {
			return fmt.Errorf("reading `constants`: %w", err)
		}
		input, _ := convertFields(o.Values, suite.MaxLineBytes)
		spec := generate.Spec{Seed: o.Seed, Input: input, Literals: constants}
		form, test := inputForm(o.As)
		return save(c, suite.Suite{Form: form, Tests: func(yield func(suite.Test, error) bool) {
			next := generate.SchemeNamed(string(o.RNG)).Start(spec)
			for done := 1; done <= o.N && yield(test(next().Written()), c.Err()); done++ {
				c.Progress(done, o.N)
			}
		}})
	}}
}

// inputForm returns the form of suite that the option `as` asks for, and a function that makes one of its tests.
func inputForm(as string) (suite.Form, func(words []string) suite.Test) {
	if as == "args" {
		return suite.Commands, suite.ArgsTest
	}
	return suite.Lines, func(words []string) suite.Test { return suite.LineTest(strings.Join(words, " ")) }
}

func (o *generateOptions) readConstants(c *stage.Context) (literal.Set, error) {
	if len(o.Constants) == 0 {
		if o.RNG == "mixed" {
			zerolog.Ctx(c).Info().Msg("name the program's sources in `constants`, and `mixed` tries their literals too")
		}
		return literal.Set{}, nil
	}
	paths, err := glob.Files(c.Root, o.Constants)
	if err != nil {
		return literal.Set{}, err
	}
	paths = lists.Map(paths, c.Abs)
	c.Watch(paths...)
	return literal.Read(paths)
}

// facts makes the stage stale when its globs match other files.
func (o *generateOptions) facts(_ context.Context, env stage.Env) (map[string]string, error) {
	paths, err := glob.Files(env.Root, o.Constants)
	return map[string]string{"constants files": strings.Join(paths, ", ")}, err
}
