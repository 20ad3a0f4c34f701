package measure

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"covpipe/internal/run/chunk"
	"covpipe/internal/run/process"
	"covpipe/internal/text"
)

// The folders of a Job's Cache.
const (
	resultsFolder = "results" // a folder of chunks for each build and settings
	toolsFolder   = "tools"
	locksFolder   = "locks"
)

// Session is a suite together with the results that are stored for it.
type Session struct {
	job    Job
	scope  string
	inputs func() []string
	tests  int
	store  *chunk.Store
}

// Open finds out which tests of a job have a result in its cache.
func Open(ctx context.Context, job Job) (*Session, error) {
	s := &Session{job: job}
	c := newCommands(job.Program, job.Settings)
	if err := c.check(job.Suite.Form); err != nil {
		return nil, err
	}
	notes, err := readNotes(job.Program.Objects)
	if err != nil {
		return nil, err
	}
	id := newIdentifier(c, zerolog.Ctx(ctx))
	s.scope = id.scope(job.BuildID, notes)
	keys, err := id.keys(ctx, s.scope, job.Suite)
	if err != nil {
		return nil, err
	}
	s.inputs, s.tests = id.inputs, len(keys)
	if s.store, err = chunk.Open(filepath.Join(job.Cache, resultsFolder, s.scope), keys, zerolog.Ctx(ctx)); err != nil {
		return nil, err
	}
	return s, nil
}

// Inputs lists the files outside the suite that tests read, and those that
// they name in vain.
func (s *Session) Inputs() []string { return s.inputs() }

func (s *Session) testsOf(shard Shard) iter.Seq[int] {
	return func(yield func(int) bool) {
		for test := max(shard.Index-1, 0); test < s.tests; test += max(shard.Of, 1) {
			if !yield(test) {
				return
			}
		}
	}
}

func (s *Session) count(shard Shard) (stored, missing int) {
	for test := range s.testsOf(shard) {
		if s.store.Has(test) {
			stored++
		} else {
			missing++
		}
	}
	return stored, missing
}

// Missing counts the tests of a shard that have no result.
func (s *Session) Missing(shard Shard) int {
	_, missing := s.count(shard)
	return missing
}

// Unfinished lists, from 1, which of so many shards lack a result after a Refresh.
func (s *Session) Unfinished(shards int) ([]int, error) {
	if err := s.Refresh(); err != nil {
		return nil, err
	}
	var unfinished []int
	for index := 1; index <= shards; index++ {
		if s.Missing(Shard{Index: index, Of: shards}) > 0 {
			unfinished = append(unfinished, index)
		}
	}
	return unfinished, nil
}

// Run runs the tests of a shard that have no result. Whatever ends it, the
// tests that had finished are stored.
func (s *Session) Run(ctx context.Context, shard Shard) error {
	process.Sweep()
	stored, missing := s.count(shard)
	if missing > 0 {
		if err := s.runMissing(ctx, shard, missing); err != nil {
			return err
		}
	}
	zerolog.Ctx(ctx).Info().Msgf("ran %s, reused %s", text.Count(missing, "test"), humanize.Comma(int64(stored)))
	return nil
}

func (s *Session) runMissing(ctx context.Context, shard Shard, total int) error {
	writer := s.store.NewWriter()
	var done atomic.Int64
	config := Config{Program: s.job.Program, Settings: s.job.Settings, Form: s.job.Suite.Form, Cache: s.job.Cache, Counters: true}
	skip := func(test int) bool { return !shard.holds(test) || s.store.Has(test) }
	err := runSuite(ctx, config, s.job.Suite.Tests, min(s.job.Jobs, total), skip, func(test int, o Observation) error {
		if err := awaitShutdown(ctx, o.Ending); err != nil {
			return err
		}
		err := writer.Add(test, chunk.Record{Value: o.Encode(), Time: o.Time})
		if s.job.Progress != nil {
			s.job.Progress(int(done.Add(1)), total)
		}
		return err
	})
	return errors.Join(err, writer.Flush())
}

// awaitShutdown keeps a shutdown from passing for a test's own ending. A
// scheduler signals all of a job's processes, and may reach the test before us.
func awaitShutdown(ctx context.Context, e process.Ending) error {
	if !slices.ContainsFunc([]syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL}, e.Is) {
		return nil
	}
	select {
	case <-ctx.Done():
	case <-time.After(50 * time.Millisecond):
	}
	return ctx.Err()
}

// Refresh picks up the results that other processes have stored since.
func (s *Session) Refresh() error { return s.store.Refresh() }

// Forget disregards a shard's stored results. New ones will win over them.
func (s *Session) Forget(shard Shard) {
	for test := range s.testsOf(shard) {
		s.store.Forget(test)
	}
}

// Results yields every test's result in order. Profiles must not be changed.
func (s *Session) Results() iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		for record, err := range s.store.Records() {
			result := Result{Time: record.Time}
			if err == nil {
				result.Run, err = DecodeRun(record.Value)
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}

// Prune drops the results of other builds and settings, and the chunks that
// hold nothing for this suite.
func (s *Session) Prune() error {
	results := filepath.Join(s.job.Cache, resultsFolder)
	entries, err := os.ReadDir(results)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == s.scope {
			continue
		}
		if err := os.RemoveAll(filepath.Join(results, entry.Name())); err != nil {
			return err
		}
	}
	return s.store.Prune()
}
