// Package warning carries what makes a result less sure, from the code that
// finds it out to the reports.
//
// A warning belongs to the result: it is stored with it, and repeated whenever
// the result is used. What concerns only this run, such as a damaged cache that
// was made anew, is a plain log message instead.
package warning

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rs/zerolog"
)

// List gathers warnings, each once. It is safe for concurrent use.
type List struct {
	mu   sync.Mutex
	seen map[string]bool
}

type listKey struct{}

// Collect returns a context whose warnings go to a new list, and to no other.
func Collect(ctx context.Context) (context.Context, *List) {
	list := &List{seen: map[string]bool{}}
	return context.WithValue(ctx, listKey{}, list), list
}

// Addf logs a warning, and adds it to the context's list if there is one.
// Word one warning for a kind of trouble, not one for each test.
func Addf(ctx context.Context, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if list, ok := ctx.Value(listKey{}).(*List); !ok || list.add(message) {
		zerolog.Ctx(ctx).Warn().Msg(message)
	}
}

func (l *List) add(message string) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isNew = !l.seen[message]
	l.seen[message] = true
	return isNew
}

// All is sorted, so that it does not depend on which worker came first.
func (l *List) All() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(maps.Keys(l.seen))
}
