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

// Inherit stores results for a shard's tests that have none, made from those of an
// earlier scope. carry turns a run of that build into one of this build, if it can.
func (s *Session) Inherit(ctx context.Context, scope string, shard Shard, carry func(Run) (Run, bool)) error {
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
		if err != nil || !shard.holds(test) || s.store.Has(test) || !s.tracker.Holds(r.trace) {
			return err
		}
		var carried bool
		r.Run, carried = carry(r.Run)
		if !carried {
			return ctx.Err()
		}
		stored, err = r.encode()
		return errors.Join(err, writer.Add(test, stored))
	})
	return errors.Join(err, writer.Flush())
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
