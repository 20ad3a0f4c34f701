package local

import (
	"cmp"
	"slices"

	"covpipe/internal/setcover/model"
)

// Round builds a solution that leans towards the tests with large shares, and
// stores it in best if it is better.
func Round(m *model.Model, shares []float64, best *model.Solution, meter *model.Meter) {
	if meter.Stopped() {
		return
	}
	s := newState(m, 1, meter)
	var favourites []int32
	for test, share := range shares {
		if share > 0.5 {
			favourites = append(favourites, int32(test))
		}
	}
	slices.SortStableFunc(favourites, func(a, b int32) int { return cmp.Compare(shares[b], shares[a]) })
	for _, test := range favourites {
		if s.canAdd(test) {
			s.add(test)
		}
	}
	s.fill(func(test int32) float64 { return s.rate(test) * (0.2 + shares[test]) })
	s.trim()
	s.record(best)
}

// canAdd reports whether a test can be added, and would cover something new.
func (s *state) canAdd(test int32) bool {
	return s.tests[test].score > 0 && !s.chosen.has(test) && s.model.Tests[test].Weight <= s.model.Limit-s.weight
}

// fill adds tests by merit until none can be added. Each sweep takes all that are
// nearly the best, so that even a huge solution needs few sweeps.
func (s *state) fill(merit func(test int32) float64) {
	candidates := make([]int32, len(s.tests))
	for test := range candidates {
		candidates[test] = int32(test)
	}
	for nearly := 1.0; !s.meter.Stopped(); nearly = max(0.9, nearly-0.001) {
		candidates = slices.DeleteFunc(candidates, func(test int32) bool { return !s.canAdd(test) })
		if len(candidates) == 0 {
			return
		}
		s.meter.Spend(12 * len(candidates))
		top := 0.0
		for _, test := range candidates {
			top = max(top, merit(test))
		}
		for _, test := range candidates {
			if merit(test) >= nearly*top && s.canAdd(test) {
				s.add(test)
			}
		}
	}
}

// trim removes the tests that add nothing, most costly first.
func (s *state) trim() {
	spare := slices.DeleteFunc(s.chosen.tests(), func(test int32) bool { return s.tests[test].score > 0 })
	slices.SortStableFunc(spare, func(a, b int32) int { return cmp.Compare(s.model.Charge(b), s.model.Charge(a)) })
	for _, test := range spare {
		if s.tests[test].score == 0 {
			s.remove(test)
		}
	}
}
