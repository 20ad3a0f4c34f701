package gcov

import "slices"

// With -fcondition-coverage, GCC 14 and later measure masking MC/DC. A decision
// is a Boolean expression, and its conditions are the operands of && and ||.
// Each decision has two counters, which are masks with a bit for each condition.
// A bit of the first says that the condition was true and so decided the result;
// the second is for false. Runs combine their masks by OR.

const (
	masksPerDecision = 2
	mostConditions   = 64
)

type decision struct {
	block      int32
	conditions int
}

// Condition is one of the two outcomes of a condition.
type Condition struct {
	Place
	// Apart is set if gcov lists the condition under its instance, and not under the file.
	Apart bool
	// Number counts the Size conditions of a decision from 0. Each is listed as true, and then as false.
	Number, Size int
	True         bool

	mask int // among the function's masks
}

func (f *function) readDecisions(r *reader) bool {
	for len(r.data) > 0 {
		block, conditions := r.word(), r.word()
		if block >= uint32(f.blocks) || conditions > mostConditions {
			return false
		}
		f.decisions = append(f.decisions, decision{int32(block), int(conditions)})
	}
	return true
}

func (f *function) masks() int { return masksPerDecision * len(f.decisions) }

// appendConditions adds the outcomes of the decision that starts in a block, if one does.
func (g *graph) appendConditions(list []Condition, block int32, at entry) []Condition {
	index, found := g.decisionOf[block]
	if !found {
		return list
	}
	size := g.decisions[index].conditions
	for number := range size {
		for side := range masksPerDecision {
			list = append(list, Condition{
				Place: at.Place, Apart: at.instance != shared,
				Number: number, Size: size, True: side == 0, mask: masksPerDecision*index + side,
			})
		}
	}
	return list
}

// Covers reports whether a condition had this outcome where that decided the result.
func (s *Solution) Covers(c *Condition) bool { return s.masks[c.mask]>>c.Number&1 != 0 }

// jsonDecision is how gcov reports a decision. Count is the number of its outcomes.
type jsonDecision struct {
	Count        int
	MissingTrue  []int `json:"not_covered_true"`
	MissingFalse []int `json:"not_covered_false"`
}

// appendOutcomes adds 1 for each outcome that is covered and 0 for each other, in the order of appendConditions.
func (d jsonDecision) appendOutcomes(figures []int64) []int64 {
	for number := range min(d.Count/2, mostConditions) {
		for _, missing := range [][]int{d.MissingTrue, d.MissingFalse} {
			covered := int64(1)
			if slices.Contains(missing, number) {
				covered = 0
			}
			figures = append(figures, covered)
		}
	}
	return figures
}
