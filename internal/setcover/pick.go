package setcover

import "slices"

// Objective is what a pick is judged by.
type Objective string

const (
	// MaxCoverage asks for the most goals within k tests or a budget.
	MaxCoverage Objective = "max-coverage"
	// MinCost asks for the cheapest tests that keep every goal.
	MinCost Objective = "min-cost"
)

// Pick is a subset of the tests, with what is proven about it.
type Pick struct {
	Tests     []int // most valuable first
	Gains     []int // the goals that each adds to those before it
	Covered   int
	Cost      int64
	Objective Objective
	// Bound is a proven limit: under MaxCoverage no pick within the limit
	// covers more, and under MinCost no pick that keeps every goal costs less.
	Bound    int64
	Optimal  bool // the pick meets Bound
	TimedOut bool // the time limit ended the search, so another run may pick otherwise
}

// Unit is what costs are measured in.
type Unit string

// The units of cost. Under Seconds, costs are in microseconds.
const (
	UnitTests   Unit = "tests"
	UnitSeconds Unit = "seconds"
	UnitBytes   Unit = "bytes"
	UnitCost    Unit = "cost"
)

// Selection is a pick together with how it was asked for.
type Selection struct {
	Pick
	Algorithm string // the stage's name
	Unit      Unit
	K         int
	Budget    int64
	// Required counts the tests that the user named for the pick, and Held those that it holds
	// because they fail, vary or were not measured in full. Cost and Bound include both.
	Required, Held int
	// OwnCosts, where tests share starts, holds the cost of each test of the pick without its start.
	OwnCosts []int64
	// Additions is set only for a pick that was made elsewhere, and loses goals.
	Additions Additions
}

// EndingWith moves some tests to the end, but for those that add a goal, and counts the gains in this matrix.
func (p Pick) EndingWith(m *Matrix, last func(test int) bool) Pick {
	d := (&Problem{Matrix: m}).newDraft()
	var idle []int
	for _, late := range []bool{false, true} {
		for _, test := range p.Tests {
			if last(test) != late {
				continue
			}
			if late && m.row(test).gain(d.goals) == 0 {
				idle = append(idle, test)
			} else {
				d.add(test)
			}
		}
	}
	p.Tests, p.Gains, p.Covered = slices.Concat(d.Tests, idle), slices.Concat(d.Gains, make([]int, len(idle))), d.Covered
	return p
}

// value is the figure that Bound limits.
func (p *Pick) value() int64 {
	if p.Objective == MaxCoverage {
		return int64(p.Covered)
	}
	return p.Cost
}

// prove records a bound on the pick's objective.
func (p *Pick) prove(bound int64) {
	p.Bound = bound
	p.Optimal = p.value() == bound
}

// draft is a pick that grows a test at a time.
type draft struct {
	Pick
	problem *Problem
	goals   goalSet
	weight  int64 // how much of the limit is used
	penalty int64
}

func (p *Problem) newDraft() *draft {
	return &draft{Pick: Pick{Objective: p.objective()}, problem: p, goals: newGoalSet(p.Matrix.goals)}
}

func (d *draft) add(test int) {
	gain := d.problem.Matrix.row(test).addTo(d.goals)
	d.Tests = append(d.Tests, test)
	d.Gains = append(d.Gains, gain)
	d.Covered += gain
	d.Cost += d.problem.cost(test)
	d.weight += d.problem.weight(test)
	d.penalty += d.problem.penalty(test)
}

// complete reports whether the draft covers all that the whole suite does.
func (d *draft) complete() bool { return d.Covered == d.problem.Matrix.covered }

// room is what is left of the limit.
func (d *draft) room() int64 { return d.problem.limit() - d.weight }
