package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// hold takes the workdir for this run alone, or for this shard and its like.
// The system lets go of the lock if the process is killed.
func (s store) hold(shared bool) (*flock.Flock, error) {
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return nil, fmt.Errorf("cannot use the workdir: %w; point `workdir` at a folder that you may write to", err)
	}
	lock := flock.New(s.path("run.lock"), flock.SetPermissions(0o666))
	try := lock.TryLock
	if shared {
		try = lock.TryRLock
	}
	switch held, err := try(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the workdir: %w", err)
	case !held:
		holder := "another covpipe"
		if pid, _ := os.ReadFile(lock.Path()); len(pid) > 0 {
			holder += fmt.Sprintf(" (process %s)", pid)
		}
		return nil, fmt.Errorf("%s holds the workdir %s; wait for it to end, or set another `workdir`", holder, s.path(".."))
	}
	// The process number only serves the message above. An error is ignored, so that a full disk does not stop a run that would free it.
	_ = os.WriteFile(lock.Path(), []byte(strconv.Itoa(os.Getpid())), 0o666)
	return lock, nil
}

// awaitTurn lets one shard at a time make the results that all of them need.
func (s store) awaitTurn(ctx context.Context) (*flock.Flock, error) {
	lock := flock.New(s.path("turn.lock"), flock.SetPermissions(0o666))
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	return lock, err
}

// joinShards counts this shard as running until the lock is closed, and says whether
// others are running. The caller has the turn, so no other shard is joining.
func (s store) joinShards() (lock *flock.Flock, others bool, err error) {
	lock = flock.New(s.path("shards.lock"), flock.SetPermissions(0o666))
	alone, err := lock.TryLock()
	if err != nil {
		return nil, false, err
	}
	return lock, !alone, errors.Join(lock.Unlock(), lock.RLock())
}
