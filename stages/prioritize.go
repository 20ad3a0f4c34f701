package stages

import (
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/stage"
)

var prioritizeStage = &stage.Stage{
	Name: "prioritize", Version: 3,
	Summary: "Order the tests in one of the three classic ways.",
	Details: "`additional` puts the test with the most new goals first, `total` the one with the most goals, and `random` shuffles. " +
		"Tests that add nothing are skipped. It stops at the full suite's coverage, or at `k` tests.",
	Defaults: func() stage.Options {
		return &prioritizeOptions{Method: "additional", Seed: 1, reducerOptions: reducerDefaults}
	},
}

type prioritizeOptions struct {
	Method setcover.Method `json:"method" validate:"oneof=additional total random" doc:"The order of the tests."`
	Seed   uint64          `json:"seed" doc:"The seed of the random order."`
	K      *int            `json:"k" validate:"omitempty,min=1" doc:"The most tests to keep; no limit if left out."`
	reducerOptions
}

func (o *prioritizeOptions) Bind(p *stage.Ports) stage.Work {
	m, tests, save := stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Suite), makeSelection(p)
	return stage.Work{Run: func(c *stage.Context) error {
		problem := setcover.Problem{K: orZero(o.K)}
		s, err := o.reduce(m(), tests(), problem, setcover.UnitTests, func(p setcover.Problem) (setcover.Pick, error) {
			return setcover.Prioritize(c, p, o.Method, o.Seed)
		})
		if err != nil {
			return err
		}
		s.Algorithm = "prioritize"
		return save(c, s)
	}}
}
