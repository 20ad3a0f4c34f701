package measure

import (
	"slices"
	"sync"

	"covpipe/internal/suite"
)

// locks keeps apart the cases that must not run at the same time. A holder is
// a running test, so cancellation frees every lock promptly.
type locks struct {
	all   sync.RWMutex
	mu    sync.Mutex
	named map[string]*sync.Mutex
}

// hold waits until the case may run, and returns the function that ends its turn.
func (l *locks) hold(c *suite.Case) (release func()) {
	if c == nil {
		return func() {}
	}
	if c.Serial {
		l.all.Lock()
		return l.all.Unlock
	}
	held := []sync.Locker{l.all.RLocker()}
	// One order for all, or two cases could wait for each other.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Locks))) {
		held = append(held, l.lock(name))
	}
	for _, lock := range held {
		lock.Lock()
	}
	return func() {
		for _, lock := range held {
			lock.Unlock()
		}
	}
}

func (l *locks) lock(name string) *sync.Mutex {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.named == nil {
		l.named = map[string]*sync.Mutex{}
	}
	if l.named[name] == nil {
		l.named[name] = new(sync.Mutex)
	}
	return l.named[name]
}
