package measure

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/run/chunk"
	"covpipe/internal/run/trace"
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
	// Partial says that a process of the test was killed, so that what it ran is not counted.
	Partial bool
	// Transient says that it may well end otherwise on a less busy machine.
	Transient bool
}

// Has reports whether a test has a result that holds.
func (s *Session) Has(test int) bool { return s.store.Has(test) }

// Inherit visits the results that a scope, this or an earlier one, holds for today's tests. Where carry
// returns a run for a test of the shard that has no result, that is stored as the test's run on this build.
func (s *Session) Inherit(ctx context.Context, scope string, shard Shard, carry func(test int, old Stored) (Run, bool)) error {
	quiet, _ := warning.Collect(zerolog.Nop().WithContext(ctx)) // Open has given the same warnings.
	keys, err := newIdentifier(s.id.commands, s.job).keys(quiet, scope, s.job.Suite)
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
		r.Run, carried = carry(test, Stored{r.Result, s.staleInput(r.trace), r.trace.Killed || r.trace.Outlived, r.isTransient()})
		if !carried || s.store.Has(test) {
			return ctx.Err()
		}
		stored, err = r.encode()
		return errors.Join(err, writer.Add(test, stored))
	})
	return errors.Join(err, writer.Flush())
}

func (s *Session) staleInput(t trace.Trace) string {
	if s.tracker.Holds(t) {
		return ""
	}
	for _, in := range t.Inputs {
		if !s.tracker.Holds(trace.Trace{Inputs: []trace.Input{in}}) {
			if in.Kind == trace.Variable {
				return "$" + in.Name
			}
			return s.tracker.Show(in.Name)
		}
	}
	return "a file"
}

// Readers lists the tests that name or read each file or folder, by its path from
// the root. The list is empty for one that all tests are taken to read. The tests
// that list a folder, and read no more of it, stand under its path with a slash at the end.
func (s *Session) Readers(found *Findings) (map[string][]int32, error) {
	if len(found.Files) == 0 || found.WithoutHooks != nil {
		return nil, nil
	}
	root, readers := s.job.Program.Root, map[string][]int32{}
	add := func(name string, test int) {
		if tests := readers[name]; len(tests) == 0 || tests[len(tests)-1] != int32(test) {
			readers[name] = append(tests, int32(test))
		}
	}
	test := 0
	for t, err := range s.job.Suite.Tests {
		if err != nil {
			return nil, err
		}
		addNamed := func(dir, word string) {
			if path := pathname.Abs(dir, word); s.id.named[path] != nil || s.id.folders[path] != "" || s.id.absent[path] {
				add(pathname.Rel(root, path), test)
			}
		}
		s.id.eachWord(&t, addNamed)
		if t.StdinFile != "" {
			addNamed("", s.id.stdinFile(t))
		}
		test++
	}
	err := s.eachRecord(func(test int, r record) {
		for _, input := range r.trace.Inputs {
			switch path := pathname.Abs(root, s.tracker.Show(input.Name)); {
			case input.Kind == trace.Content && pathname.IsDir(path):
				add(pathname.Rel(root, path)+"/", test)
			case input.Kind != trace.Variable:
				add(pathname.Rel(root, path), test)
			}
		}
	})
	for _, path := range s.job.Watch {
		readers[pathname.Rel(root, path)] = nil
	}
	return readers, err
}
