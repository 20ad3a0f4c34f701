package stages

import (
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/lists"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

// reducerOptions are those that every reducer has.
type reducerOptions struct {
	Unmeasured string `json:"unmeasured" validate:"oneof=drop keep" doc:"Whether tests without coverage stay in the pick."`
}

var reducerDefaults = reducerOptions{Unmeasured: "drop"}

// reduce adds to a problem what the matrix knows of its tests, solves it, and describes the pick.
func (o reducerOptions) reduce(
	m *matrix.Matrix, problem setcover.Problem, unit setcover.Unit, solve func(setcover.Problem) (setcover.Pick, error),
) (setcover.Selection, error) {
	s := setcover.Selection{Unit: unit, K: problem.K, Budget: problem.Budget, Required: len(problem.Keep)}
	problem.Matrix, problem.Failed = m.Rows, lists.Members[int](m.Failed)
	for test := range m.Unmeasured.EachSet() {
		if o.Unmeasured == "keep" && !slices.Contains(problem.Keep[:s.Required], int(test)) {
			problem.Keep = append(problem.Keep, int(test))
			s.Unmeasured++
		}
	}
	pick, err := solve(problem)
	if tooSmall, ok := errors.AsType[*setcover.LimitError](err); ok {
		return s, explainLimit(tooSmall, s)
	}
	s.Pick = pick
	if s.Unmeasured > 0 {
		s.Pick = pick.GainsFirst()
	}
	return s, err
}

func explainLimit(e *setcover.LimitError, s setcover.Selection) error {
	limit, needed := spellCost(s.Unit, e.Limit), spellCost(s.Unit, e.Needed)
	unmeasured := "`unmeasured: keep` holds " + text.Count(s.Unmeasured, "test")
	if s.Required > 0 {
		unmeasured += " besides those in `keep`"
	}
	switch {
	case s.Unmeasured > 0 && s.K > 0:
		return fmt.Errorf("%s, so k must be at least %d, not %d: raise k, or set `unmeasured: drop`", unmeasured, e.Needed, e.Limit)
	case s.Unmeasured > 0:
		return fmt.Errorf("%s, so the budget must be at least %s, not %s: raise budget, or set `unmeasured: drop`", unmeasured, needed, limit)
	case s.K > 0:
		return fmt.Errorf("keep names %s, more than k (%d): raise k or keep fewer tests", text.Count(int(e.Needed), "test"), e.Limit)
	case e.Kept:
		return fmt.Errorf("the tests in keep cost %s, more than the budget of %s: raise budget or keep fewer tests", needed, limit)
	}
	return fmt.Errorf("no test fits the budget of %s: raise budget to at least %s, the cost of the cheapest test that covers a goal",
		limit, needed)
}
