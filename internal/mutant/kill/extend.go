package kill

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/lists"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
)

// This file serves a caller that makes up tests as it goes, and chooses for itself which to try on which mutant.

// Add appends tests to the session's, and runs each twice, as Open does.
func (s *Session) Add(ctx context.Context, tests []suite.Test) error {
	first := len(s.Tests)
	s.Tests = append(s.Tests, tests...)
	s.expected = append(s.expected, make([]expectation, len(tests))...)
	s.infects = append(s.infects, make([]*bitset.BitSet, len(tests))...)
	return s.each(ctx, len(tests), func(w *worker, i int) error {
		original, err := w.run(ctx, onOriginal, w.task(first+i, schemata.Off, process.Limits{}))
		if err != nil {
			return err
		}
		return w.learnTest(ctx, first+i, original[0])
	})
}

// Infected returns the mutants that would change a value in a test. It is empty for a test that can kill nothing.
func (s *Session) Infected(test int) *bitset.BitSet {
	if s.expected[test].exclusion != usable {
		return new(bitset.BitSet)
	}
	return s.infects[test]
}

// Reaches reports whether any usable test runs a mutant's code.
func (s *Session) Reaches(mutant int) bool { return s.reached.Test(uint(mutant)) }

// Attempt is one test on one mutant.
type Attempt struct{ Mutant, Test int }

// Try reports of each attempt whether it is a kill, by the same rules as Search.
func (s *Session) Try(ctx context.Context, attempts []Attempt) ([]bool, error) {
	const batchSize = 8
	killed, batches := make([]bool, len(attempts)), slices.Collect(slices.Chunk(attempts, batchSize))
	return killed, s.each(ctx, len(batches), func(w *worker, batch int) error {
		seen, err := w.run(ctx, quick, lists.Map(batches[batch], func(a Attempt) measure.Task {
			return w.task(a.Test, schemata.On(a.Mutant), w.expected[a.Test].limits(1))
		})...)
		for i := 0; i < len(seen) && err == nil; i++ {
			if a := batches[batch][i]; w.differs(w.expected[a.Test], seen[i]) {
				var found finding
				found, err = w.confirm(ctx, &mutantSearch{id: a.Mutant}, a.Test)
				killed[batch*batchSize+i] = found == kills
			}
		}
		return err
	})
}
