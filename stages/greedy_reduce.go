package stages

import (
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/stage"
)

var greedyReduceStage = &stage.Stage{
	Name: "greedy-reduce", Version: 3,
	Summary:  "Pick the test with the most new goals, again and again.",
	Details:  "Ties go to a test that passes, and then to the lowest test number. It stops at `k` tests, or when nothing is gained.",
	Defaults: func() stage.Options { return &greedyOptions{reducerOptions: reducerDefaults} },
}

type greedyOptions struct {
	K    *int `json:"k" validate:"omitempty,min=1" doc:"The most tests to keep; no limit if left out."`
	Fill bool `json:"fill" doc:"Go on to k tests even when nothing more is gained."`
	reducerOptions
}

func (o *greedyOptions) Check() []stage.Problem {
	var p problems
	p.addIf(o.Fill && o.K == nil, "fill", "`fill` needs a `k` to fill up to; set one, or remove `fill`")
	return p
}

func (o *greedyOptions) Bind(p *stage.Ports) stage.Work {
	m, tests, save := stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Suite), makeSelection(p)
	return stage.Work{Run: func(c *stage.Context) error {
		problem := setcover.Problem{K: orZero(o.K)}
		s, err := o.reduce(m(), tests(), problem, setcover.UnitTests, func(p setcover.Problem) (setcover.Pick, error) {
			pick, err := setcover.Greedy(c, p)
			if err != nil || !o.Fill {
				return pick, err
			}
			return setcover.Fill(p, pick), nil
		})
		if err != nil {
			return err
		}
		s.Algorithm = "greedy-reduce"
		return save(c, s)
	}}
}
