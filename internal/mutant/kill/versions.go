package kill

import (
	"context"
	"errors"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/variant"
	"covpipe/internal/run/measure"
)

// Reference is what a suite does on one build of a program, to compare other builds with.
type Reference struct{ session *Session }

// NewReference runs the job's tests on its Mutated build, which needs no switches.
func NewReference(ctx context.Context, job Job) (Reference, error) {
	s := newSession(job)
	s.expected = make([]expectation, len(s.Tests))
	return Reference{s}, s.runAll(ctx, func(test int, o measure.Observation) {
		if s.expected[test] = expect(o); s.Compare == Verdict && !s.passes(o) {
			s.expected[test].exclusion = fails
		}
	})
}

// Differences returns the tests that behave otherwise on a build, and calls hung for each that hits a limit.
// Each gets the whole timeout, since only that tells slow from hung.
func (r Reference) Differences(ctx context.Context, built *variant.Variant, hung func()) (*bitset.BitSet, error) {
	s, differing := r.session, bitset.New(uint(len(r.session.Tests)))
	s.Mutated = built
	return differing, s.runAll(ctx, func(test int, o measure.Observation) {
		if s.expected[test].exclusion == usable && s.differs(s.expected[test], o) {
			if differing.Set(uint(test)); hitLimit(o.Ending) {
				hung()
			}
		}
	})
}

// runAll never calls visit concurrently.
func (s *Session) runAll(ctx context.Context, visit func(test int, o measure.Observation)) error {
	var mu sync.Mutex
	// A small suite is spread over the workers too, since each test may hang.
	size, done := min(s.largestBatch(), max(len(s.Tests)/len(s.workers), 1)), 0
	err := s.each(ctx, (len(s.Tests)+size-1)/size, func(w *worker, batch int) error {
		var tasks []measure.Task
		for _, test := range s.Tests[batch*size : min((batch+1)*size, len(s.Tests))] {
			tasks = append(tasks, measure.Task{Test: test})
		}
		seen, err := w.run(ctx, quick, tasks...)
		mu.Lock()
		defer mu.Unlock()
		for i := 0; i < len(seen) && err == nil; i++ {
			visit(batch*size+i, seen[i])
			done++
			s.Progress(done, len(s.Tests))
		}
		return err
	})
	return errors.Join(err, s.Close())
}
