package mutate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"covpipe/internal/sandbox"
	"covpipe/internal/trace"
)

// searches is the folder of the stored kills, and of what the tests read to make them.
func (m *Mutation) searches() string { return filepath.Join(m.dir, "searches") }

// followInputs drops the stored kills if a file that a mutant read has changed. Else it has the context depend on those files.
// It returns a context to run mutants in, and a function that stores what they have read.
func (m *Mutation) followInputs(ctx context.Context) (context.Context, func() error, error) {
	tracker := trace.NewTracker(trace.Project{Root: m.Program.Root, Own: sandbox.PolicyOf(ctx).Own})
	// A shard must not drop what another has only just begun to store.
	lock := flock.New(filepath.Join(m.Cache, "inputs.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, nil, err
	}
	defer lock.Close()
	folder := filepath.Join(m.searches(), "inputs-v1")
	entries, _ := os.ReadDir(folder) // There is none before the first run.
	var inputs []trace.Input
	for _, entry := range entries {
		data, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		read, err := trace.Decode(data)
		if inputs = append(inputs, read.Inputs...); errors.Join(readErr, err) != nil || !tracker.Holds(read) {
			if inputs, err = nil, os.RemoveAll(m.searches()); err != nil {
				return nil, nil, err
			}
			break
		}
	}
	tracker.Depend(ctx, inputs)
	ctx, collected := trace.Collect(ctx)
	return ctx, func() error {
		data, err := tracker.OfCollection(collected).Encode()
		return errors.Join(err, os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, digest(string(data))), data, 0o666))
	}, nil
}
