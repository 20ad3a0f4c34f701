package faults

import "slices"

// Score compares the faults that an order of tests finds with those of the full suite.
type Score struct {
	// Total counts the versions that compiled, Full those that the whole suite
	// finds, and Reduced those that the order finds.
	Total, Full, Reduced int
	// Lost names the faults that the whole suite finds and the order does not.
	Lost []string
	// APFD is the average percentage of faults detected, from 0 to 1.
	APFD float64
}

// Score rates an order of n tests against the m faults that the full suite finds.
//
// Where the order finds them all, APFD is the standard 1 - ΣTF/nm + 1/2n, with
// TF the place of the first test to find a fault. That is the area under the
// curve of faults found over tests run, and a fault that the order misses adds
// nothing to the area (the normalised APFD). With no faults or no tests it is 0.
func (f *Findings) Score(order []int) Score {
	score := Score{Total: len(f.Faults)}
	halfSteps := 0
	for _, fault := range f.Faults {
		if fault.FoundBy == nil || fault.FoundBy.None() {
			continue
		}
		score.Full++
		first := slices.IndexFunc(order, func(test int) bool { return fault.FoundBy.Test(uint(test)) })
		if first < 0 {
			score.Lost = append(score.Lost, fault.Name)
			continue
		}
		score.Reduced++
		halfSteps += 2*(len(order)-first) - 1
	}
	if halfSteps > 0 {
		score.APFD = float64(halfSteps) / float64(2*len(order)*score.Full)
	}
	return score
}
