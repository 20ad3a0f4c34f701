package measure

import (
	"iter"

	"covpipe/internal/suite"
)

// RunFirst has these tests run before the others, in this order. They are held in memory.
func (s *Session) RunFirst(tests []int) { s.first = tests }

// ordered yields the tests of RunFirst, and then the whole suite. indexAt gives the test at
// a place of that sequence, and skipAt leaves out what skip names and what came before.
func (s *Session) ordered(skip func(test int) bool) (tests iter.Seq2[suite.Test, error], indexAt func(int) int, skipAt func(int) bool) {
	early := map[int]bool{}
	for _, test := range s.first {
		early[test] = true
	}
	indexAt = func(place int) int {
		if place < len(s.first) {
			return s.first[place]
		}
		return place - len(s.first)
	}
	skipAt = func(place int) bool { return skip(indexAt(place)) || place >= len(s.first) && early[indexAt(place)] }
	return func(yield func(suite.Test, error) bool) {
		first, err := s.job.Suite.Pick(s.first)
		if err != nil {
			yield(suite.Test{}, err)
			return
		}
		for _, test := range first {
			if !yield(test, nil) {
				return
			}
		}
		s.job.Suite.Skipping(func(test int) bool { return skipAt(len(s.first) + test) })(yield)
	}, indexAt, skipAt
}
