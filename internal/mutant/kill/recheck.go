package kill

import (
	"context"
	"slices"
	"sync/atomic"

	"covpipe/internal/mutant/schemata"
)

// attempts allows for a mutant that reads memory which it has not set, and so is not killed every time.
const attempts = 5

// Claim says that one of some tests kills a mutant.
type Claim struct {
	Mutant int
	Tests  []int
}

// Recheck runs the tests of each claim as fresh processes, and reports whether it holds.
func (s *Session) Recheck(ctx context.Context, claims []Claim) ([]bool, error) {
	holds := make([]bool, len(claims))
	var done atomic.Int64
	return holds, s.each(ctx, len(claims), func(w *worker, i int) (err error) {
		for _, test := range slices.Repeat(claims[i].Tests, attempts) {
			if !holds[i] && err == nil && s.expected[test].exclusion == usable {
				holds[i], err = w.killsAgain(ctx, claims[i].Mutant, test)
			}
		}
		s.Progress(int(done.Add(1)), len(claims))
		return err
	})
}

// killsAgain uses lower limits than the search confirmed its kills with, so that
// a mutant that only just exceeded those surely exceeds these.
func (w *worker) killsAgain(ctx context.Context, id, test int) (bool, error) {
	seen, err := w.run(ctx, fresh, w.task(test, schemata.On(id), w.expected[test].limits(1)))
	return err == nil && w.differs(w.expected[test], seen[0]), err
}
