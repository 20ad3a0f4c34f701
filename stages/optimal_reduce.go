package stages

import (
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

var optimalReduceStage = &stage.Stage{
	Name: "optimal-reduce", Version: 1,
	Summary: "Find the best pick, with a proof or a bound.",
	Details: "With no limit it finds the cheapest tests that keep every goal; with `k` or `budget`, the most goals within it. " +
		"The pick is never worse than greedy's, and is called optimal only with a proof.",
	Defaults: func() stage.Options {
		return &optimalOptions{Cost: "count", TimeLimit: stage.Duration(10 * time.Second)}
	},
}

type optimalOptions struct {
	K         *int           `json:"k" validate:"omitempty,min=1" doc:"The most tests to keep."`
	Budget    string         `json:"budget" doc:"The most cost to keep, in the unit of cost: 20, 30s or 2MB."`
	Cost      cost           `json:"cost" validate:"oneof=count time size" doc:"What a test costs: one, its run time, or its input's size."`
	Keep      []string       `json:"keep" doc:"Tests (names or globs) that the pick must hold."`
	TimeLimit stage.Duration `json:"time-limit" doc:"When to stop searching and give the best pick so far."`
}

func (o *optimalOptions) Check() []stage.Problem {
	var p problems
	p.addIf(o.K != nil && o.Budget != "", "budget", "`k` and `budget` exclude each other; keep one")
	_, err := o.Cost.parseBudget(o.Budget)
	p.addIf(err != nil, "budget", "with `cost: %s`, %v", o.Cost, err)
	return p
}

func (o *optimalOptions) Bind(p *stage.Ports) stage.Work {
	m, tests, save := stage.Need(p, artifact.Matrix), stage.Need(p, artifact.Suite), makeSelection(p)
	costs := o.Cost.bind(p, tests)
	return stage.Work{Run: func(c *stage.Context) error {
		problem := setcover.Problem{Matrix: m().Rows, K: orZero(o.K), TimeLimit: time.Duration(o.TimeLimit)}
		var errs [3]error
		problem.Budget, errs[0] = o.Cost.parseBudget(o.Budget)
		problem.Costs, errs[1] = costs()
		if len(o.Keep) > 0 {
			problem.Keep, errs[2] = tests().Match(o.Keep)
		}
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		pick, err := o.search(c, problem)
		if err != nil {
			return err
		}
		return save(c, setcover.Selection{
			Pick: pick, Algorithm: "optimal-reduce", Unit: o.Cost.unit(), K: problem.K, Budget: problem.Budget,
			Required: len(problem.Keep),
		})
	}}
}

func (o *optimalOptions) search(c *stage.Context, problem setcover.Problem) (setcover.Pick, error) {
	spell := o.Cost.spell
	if problem.K > 0 || problem.Budget > 0 {
		spell = func(goals int64) string { return text.Count(int(goals), "goal") }
	}
	problem.Progress = func(best, bound int64) { c.Status(fmt.Sprintf("best %s, bound %s", spell(best), spell(bound))) }
	pick, err := setcover.Optimal(c, problem)
	if tooSmall, ok := errors.AsType[*setcover.LimitError](err); ok {
		return pick, o.explain(tooSmall)
	}
	if err == nil && pick.TimedOut {
		zerolog.Ctx(c).Warn().Msgf("stopped at the `time-limit` of %s without a proof; a longer one may do better", problem.TimeLimit)
	}
	return pick, err
}

func (o *optimalOptions) explain(e *setcover.LimitError) error {
	limit, needed := o.Cost.spell(e.Limit), o.Cost.spell(e.Needed)
	switch {
	case o.K != nil:
		return fmt.Errorf("keep names %s, more than k (%d): raise k or keep fewer tests", text.Count(int(e.Needed), "test"), e.Limit)
	case e.Kept:
		return fmt.Errorf("the tests in keep cost %s, more than the budget of %s: raise budget or keep fewer tests", needed, limit)
	}
	return fmt.Errorf("no test fits the budget of %s: raise budget to at least %s, the cost of the cheapest test that covers a goal",
		limit, needed)
}
