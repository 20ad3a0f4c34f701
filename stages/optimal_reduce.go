package stages

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"covpipe/internal/lists"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/stage"
)

var optimalReduceStage = &stage.Stage{
	Name: "optimal-reduce", Version: 3,
	Summary: "Find the best pick, with a proof or a bound.",
	Details: "With no limit it finds the cheapest tests that keep every goal; with `k` or `budget`, the most goals within it. " +
		"The pick is never worse than greedy's, and is called optimal only with a proof. " +
		"Among the best picks it takes the one with the fewest tests outside `prefer`, and then the fewest that fail.",
	Defaults: func() stage.Options {
		return &optimalOptions{Cost: "count", TimeLimit: stage.Duration(10 * time.Second), reducerOptions: reducerDefaults}
	},
}

type optimalOptions struct {
	K         *int           `json:"k" validate:"omitempty,min=1" doc:"The most tests to keep."`
	Budget    string         `json:"budget" doc:"The most cost to keep, in the unit of cost: 20, 30s or 2MB."`
	Cost      cost           `json:"cost" validate:"oneof=count time size" doc:"What a test costs: one, its run time, or its input's size."`
	Keep      []string       `json:"keep" doc:"Tests (names or globs) that the pick must hold."`
	Prefer    string         `json:"prefer" doc:"A file of test names, one a line, that the pick should stay near."`
	TimeLimit stage.Duration `json:"time-limit" doc:"When to stop searching and give the best pick so far."`
	reducerOptions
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
	costs := o.Cost.bind(p, m, tests)
	return stage.Work{Reads: ifSet(o.Prefer), Run: func(c *stage.Context) error {
		problem := setcover.Problem{K: orZero(o.K), TimeLimit: time.Duration(o.TimeLimit), Jobs: c.Jobs}
		var errs [4]error
		var starts []setcover.Start
		problem.Budget, errs[0] = o.Cost.parseBudget(o.Budget)
		problem.Costs, starts, errs[1] = costs(c)
		if len(o.Keep) > 0 {
			problem.Keep, errs[2] = tests().Match(o.Keep)
		}
		if o.Prefer != "" {
			problem.Prefer, errs[3] = o.readPreferred(c, tests())
		}
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		search := func(p setcover.Problem) (setcover.Pick, error) { return o.search(c, p, starts) }
		s, err := o.reduce(m(), tests(), problem, o.Cost.unit(), search)
		if err != nil {
			return err
		}
		s.Algorithm, s.OwnCosts = "optimal-reduce", setcover.OwnCosts(problem, starts, s.Tests)
		return save(c, s)
	}}
}

// readPreferred only warns of a name that is gone, since a new pick is how such a list is mended.
func (o *optimalOptions) readPreferred(c *stage.Context, tests suite.Suite) ([]int, error) {
	c.Watch(c.Abs(o.Prefer))
	preferred, unknown, err := tests.ReadNames(c.Abs(o.Prefer))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("`prefer`: there is no file %s; for a first pick, leave `prefer` out or start from an empty file", o.Prefer)
	case err != nil:
		return nil, fmt.Errorf("`prefer`: %w", err)
	case len(preferred)+len(unknown) == 0:
		warning.Addf(c, "%s names no test, so no pick is preferred", o.Prefer)
	case len(unknown) > 0:
		unknown = lists.Map(unknown, text.Printable)
		warning.Addf(c, "%s names %s that the suite does not have: %s", o.Prefer, text.Count(len(unknown), "test"), text.Some(unknown, 5))
	}
	return preferred, nil
}

func (o *optimalOptions) search(c *stage.Context, problem setcover.Problem, starts []setcover.Start) (setcover.Pick, error) {
	spell := func(amount int64) string { return spellCost(o.Cost.unit(), amount) }
	if problem.K > 0 || problem.Budget > 0 {
		spell = func(goals int64) string { return text.Count(int(goals), "goal") }
	}
	problem.Progress = func(best, bound int64) { c.Status(fmt.Sprintf("best %s, bound %s", spell(best), spell(bound))) }
	pick, err := setcover.OptimalWithStarts(c, problem, starts)
	switch {
	case err != nil || !pick.TimedOut:
	case pick.Optimal:
		warning.Addf(c, "the pick is optimal, but the `time-limit` of %s ended the choice among equally good ones", problem.TimeLimit)
	default:
		warning.Addf(c, "stopped at the `time-limit` of %s without a proof; a longer one may do better", problem.TimeLimit)
	}
	return pick, err
}
