package setcover

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"covpipe/internal/text"
)

// MaxTotalCost limits the sum of all tests' costs, so that no sum overflows.
const MaxTotalCost int64 = 1e18

// Problem is a reduction to be made. With K or Budget it asks for the most
// goals within that limit, and otherwise for the cheapest way to keep them all.
type Problem struct {
	Matrix *Matrix
	Costs  []int64 // by test; nil: 1 each
	K      int     // the most tests; 0: no limit
	Budget int64   // the most cost; 0: no limit
	Keep   []int   // tests that every pick holds; they count towards the limit
	// Among equally good picks, the one with the fewest tests outside Prefer wins, and then the one with the fewest in Failed.
	Prefer, Failed []int
	TimeLimit      time.Duration
	Jobs           int // the most threads; 0: one for each core
	// Progress, if set, hears the best pick's coverage or cost and the bound on it, as they improve.
	Progress func(best, bound int64)

	ranks []rank // by test; nil: all equal
}

// LimitError says that no pick fits K or Budget. Its figures are in the unit of that limit.
type LimitError struct {
	Limit  int64
	Needed int64 // the least limit that would do
	Kept   bool  // the kept tests are the cause
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("no pick fits the limit of %d: it takes at least %d", e.Limit, e.Needed)
}

func (p *Problem) objective() Objective {
	if p.K > 0 || p.Budget > 0 {
		return MaxCoverage
	}
	return MinCost
}

func (p *Problem) cost(test int) int64 {
	if p.Costs == nil {
		return 1
	}
	return p.Costs[test]
}

// weight is how much of the limit a test uses.
func (p *Problem) weight(test int) int64 {
	if p.K > 0 {
		return 1
	}
	return p.cost(test)
}

func (p *Problem) limit() int64 {
	switch {
	case p.K > 0:
		return int64(p.K)
	case p.Budget > 0:
		return p.Budget
	}
	return math.MaxInt64
}

// representatives returns, for each class, the first of its tests with the least price, and then the best rank.
func (p *Problem) representatives(price func(test int) int64) []int {
	tests := make([]int, 0, p.Matrix.Classes())
	for test, class := range p.Matrix.classOf {
		if int(class) == len(tests) {
			tests = append(tests, test)
		} else if best := tests[class]; cmp.Or(cmp.Compare(price(test), price(best)), cmp.Compare(p.rank(test), p.rank(best))) < 0 {
			tests[class] = test
		}
	}
	return tests
}

// prepare checks the problem, and gives it a sorted Keep of its own without repeats.
func (p *Problem) prepare() error {
	if p.K < 0 || p.Budget < 0 {
		return errors.New("a limit must not be negative")
	}
	if p.K > 0 && p.Budget > 0 {
		return errors.New("a problem cannot limit both the number of tests and their cost")
	}
	if err := p.checkCosts(); err != nil {
		return err
	}
	p.Keep = slices.Compact(slices.Sorted(slices.Values(p.Keep)))
	if err := p.checkKeep(); err != nil {
		return err
	}
	p.rankTests()
	return p.checkBudget()
}

func (p *Problem) checkCosts() error {
	if p.Costs != nil && len(p.Costs) != p.Matrix.Tests() {
		return fmt.Errorf("%s for %s", text.Count(len(p.Costs), "cost"), text.Count(p.Matrix.Tests(), "test"))
	}
	total := int64(0)
	for test, cost := range p.Costs {
		if cost < 0 {
			return fmt.Errorf("test %d has the negative cost %d", test+1, cost)
		}
		if cost > MaxTotalCost-total {
			return errors.New("the costs add up to more than 10^18: give them in a larger unit")
		}
		total += cost
	}
	return nil
}

func (p *Problem) checkKeep() error {
	weight := int64(0)
	for _, test := range p.Keep {
		if test < 0 || test >= p.Matrix.Tests() {
			return fmt.Errorf("test %d is to be kept, but the matrix has %s", test+1, text.Count(p.Matrix.Tests(), "test"))
		}
		weight += p.weight(test)
	}
	if weight > p.limit() {
		return &LimitError{Limit: p.limit(), Needed: weight, Kept: true}
	}
	return nil
}

func (p *Problem) checkBudget() error {
	if p.Budget == 0 || len(p.Keep) > 0 || p.Matrix.covered == 0 {
		return nil
	}
	cheapest := MaxTotalCost
	for test := range p.Matrix.Tests() {
		if p.Matrix.row(test).size > 0 {
			cheapest = min(cheapest, p.cost(test))
		}
	}
	if cheapest > p.Budget {
		return &LimitError{Limit: p.Budget, Needed: cheapest}
	}
	return nil
}
