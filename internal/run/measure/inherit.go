package measure

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/rs/zerolog"

	"covpipe/internal/run/chunk"
	"covpipe/internal/trace"
	"covpipe/internal/warning"
)

// Job is what the session was opened for.
func (s *Session) Job() Job { return s.job }

// Scope names the results of this build and these settings in the cache.
func (s *Session) Scope() string { return s.scope }

// SettingsID is equal for sessions that differ only in their builds and their tests.
func (s *Session) SettingsID() string { return s.id.scope("", nil) }

// Stored is a result in the cache, with what its trace says of it.
type Stored struct {
	Result
	// Stale names an input that is no longer as the test found it, if there is one.
	Stale string
}

// Has reports whether a test has a result that holds.
func (s *Session) Has(test int) bool { return s.store.Has(test) }

// RunAgain disregards a test's stored result.
func (s *Session) RunAgain(test int) { s.store.Forget(test) }

// Inherit visits the results that a scope, this or an earlier one, holds for today's tests. Where carry
// returns a run for a test of the shard that has no result, that is stored as the test's run on this build.
func (s *Session) Inherit(ctx context.Context, scope string, shard Shard, carry func(test int, old Stored) (Run, bool)) error {
	quiet, _ := warning.Collect(zerolog.Nop().WithContext(ctx)) // Open has given the same warnings.
	keys, err := newIdentifier(ctx, s.id.commands, s.job).keys(quiet, scope, s.job.Suite)
	if err != nil {
		return err
	}
	earlier, err := chunk.Open(filepath.Join(s.job.Cache, resultsFolder, scope), keys, zerolog.Ctx(ctx))
	if err != nil {
		return err
	}
	writer := s.store.NewWriter()
	err = earlier.Each(func(test int, stored chunk.Record) error {
		r, err := decodeRecord(stored)
		if err != nil || !shard.holds(test) {
			return err
		}
		var carried bool
		r.Run, carried = carry(test, Stored{r.Result, s.staleInput(r.trace)})
		if !carried || s.store.Has(test) {
			return ctx.Err()
		}
		stored, err = r.encode()
		return errors.Join(err, writer.Add(test, stored))
	})
	return errors.Join(err, writer.Flush())
}

func (s *Session) staleInput(t trace.Trace) string {
	if stale := s.tracker.Stale(t); len(stale) > 0 {
		return stale[0]
	}
	return ""
}
