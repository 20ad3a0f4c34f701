package kill

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errTimeUp = errors.New("the time limit has passed")

// A budget ends some work at a deadline, even in the middle of a test. Its zero value has no end.
type budget struct {
	mu       sync.Mutex
	deadline time.Time
	timer    *time.Timer
}

// within does the work until the budget ends, which is no error.
func (s *Session) within(ctx context.Context, b *budget, work func(context.Context) error) error {
	if b.deadline.IsZero() {
		return work(ctx)
	}
	// Runners end with the context in which they began, so each is started anew afterwards.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	b.timer = time.AfterFunc(time.Until(b.deadline), func() { cancel(errTimeUp) })
	defer b.timer.Stop()
	var err error
	if time.Now().Before(b.deadline) {
		err = work(ctx)
	}
	if errors.Is(context.Cause(ctx), errTimeUp) {
		err = nil
	}
	return errors.Join(err, s.Close())
}

// reserve takes time off the budget.
func (b *budget) reserve(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.deadline.IsZero() {
		b.deadline = b.deadline.Add(-d)
	}
	if b.timer != nil {
		b.timer.Reset(time.Until(b.deadline))
	}
}

// recheckTime is how long a second run may take to see a kill again. That runs the test without a mutant too, once for all its kills.
func (s *Session) recheckTime(search *mutantSearch) (total time.Duration) {
	const plainRuns = 3
	if len(search.killers) == 0 {
		return 0
	}
	for _, test := range search.killers {
		if _, counted := s.killers.LoadOrStore(test, true); !counted {
			total += plainRuns * s.expected[test].wall
		}
	}
	// Tests wait for each other's locks, so only half of the workers are counted on.
	return (total + search.slowest) / time.Duration(max(len(s.workers)/2, 1))
}
