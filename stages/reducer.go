package stages

import (
	"errors"
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// reducerOptions are those that every reducer has.
type reducerOptions struct {
	Unmeasured string `json:"unmeasured" validate:"oneof=auto drop keep" doc:"Keep tests that fail, crash or vary? auto: without a limit."`
}

var reducerDefaults = reducerOptions{Unmeasured: "auto"}

// held finds the tests that stay in the pick whatever they cover, since they show trouble.
func (o reducerOptions) held(m *matrix.Matrix, tests suite.Suite, limited bool) (*bitset.BitSet, error) {
	held := new(bitset.BitSet)
	if o.Unmeasured == "drop" || o.Unmeasured == "auto" && limited {
		return held, nil
	}
	if !limited {
		held = m.Failed.Union(m.Partial).Union(m.Varying)
	}
	first, err := tests.Pick([]int{0})
	if err != nil {
		return nil, err
	}
	// Inputs that nobody wrote are published apart if they crash.
	if o.Unmeasured == "auto" && tests.Form.IsMachineMade(first[0].Source) {
		return held.Difference(m.Unmeasured), nil
	}
	return held.Union(m.Unmeasured), nil
}

// reduce adds to a problem what the matrix knows of its tests, solves it, and describes the pick.
func (o reducerOptions) reduce(
	m *matrix.Matrix, tests suite.Suite, problem setcover.Problem, unit setcover.Unit, solve func(setcover.Problem) (setcover.Pick, error),
) (setcover.Selection, error) {
	s := setcover.Selection{Unit: unit, K: problem.K, Budget: problem.Budget, Required: len(problem.Keep)}
	held, err := o.held(m, tests, problem.K > 0 || problem.Budget > 0)
	if err != nil {
		return s, err
	}
	for _, test := range problem.Keep {
		held.Clear(uint(test))
	}
	s.Held = int(held.Count())
	s.Pick, err = solve(m.Holding(held, problem))
	if tooSmall, ok := errors.AsType[*setcover.LimitError](err); ok {
		return s, explainLimit(tooSmall, s)
	}
	if s.Held > 0 {
		s.Pick = s.EndingWith(m.Rows, func(test int) bool { return held.Test(uint(test)) })
	}
	return s, err
}

func explainLimit(e *setcover.LimitError, s setcover.Selection) error {
	limit, needed := spellCost(s.Unit, e.Limit), spellCost(s.Unit, e.Needed)
	unmeasured := "`unmeasured: keep` holds " + text.Count(s.Held, "test")
	if s.Required > 0 {
		unmeasured += " besides those in `keep`"
	}
	switch {
	case s.Held > 0 && s.K > 0:
		return fmt.Errorf("%s, so k must be at least %d, not %d: raise k, or set `unmeasured: drop`", unmeasured, e.Needed, e.Limit)
	case s.Held > 0:
		return fmt.Errorf("%s, so the budget must be at least %s, not %s: raise budget, or set `unmeasured: drop`", unmeasured, needed, limit)
	case s.K > 0:
		return fmt.Errorf("keep names %s, more than k (%d): raise k or keep fewer tests", text.Count(int(e.Needed), "test"), e.Limit)
	case e.Kept:
		return fmt.Errorf("the tests in keep cost %s, more than the budget of %s: raise budget or keep fewer tests", needed, limit)
	}
	return fmt.Errorf("no test fits the budget of %s: raise budget to at least %s, the cost of the cheapest test that covers a goal",
		limit, needed)
}
