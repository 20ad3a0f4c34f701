package measure

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
)

// everything is the lock that a serial case holds alone and all others share.
// It is no name that a runner gives, and sorts before them.
const everything = ""

// locks keeps apart the cases that must not run at the same time.
type locks struct {
	// dir, if set, holds lock files that extend this to other shards.
	dir string
	// named maps the name of each lock to a *sync.RWMutex.
	named sync.Map
}

// hold waits until the case may run, and returns the function that ends its turn.
func (l *locks) hold(ctx context.Context, c *suite.Test) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, release := range slices.Backward(releases) {
			release()
		}
	}
	if c.Program == "" && !c.Serial && len(c.Locks) == 0 {
		return release, nil
	}
	// One order for all, or two cases could wait for each other.
	for _, name := range lists.SortedSet(append([]string{everything}, c.Locks...)) {
		shared := name == everything && !c.Serial
		releases = append(releases, l.holdHere(name, shared))
		if l.dir == "" {
			continue
		}
		file, err := l.holdFile(ctx, name, shared)
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, func() { file.Close() })
	}
	return release, nil
}

// holdHere need not watch for cancellation, which ends every holder's test.
func (l *locks) holdHere(name string, shared bool) (release func()) {
	stored, _ := l.named.LoadOrStore(name, new(sync.RWMutex))
	lock := stored.(*sync.RWMutex)
	if shared {
		lock.RLock()
		return lock.RUnlock
	}
	lock.Lock()
	return lock.Unlock
}

func (l *locks) holdFile(ctx context.Context, name string, shared bool) (*flock.Flock, error) {
	if err := os.MkdirAll(l.dir, 0o777); err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(name))
	file := flock.New(filepath.Join(l.dir, fmt.Sprintf("%x", digest[:8])), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	take := file.TryLockContext
	if shared {
		take = file.TryRLockContext
	}
	_, err := take(ctx, 5*time.Millisecond)
	return file, err
}
