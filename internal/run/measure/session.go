package measure

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/run/chunk"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/trace"
	"covpipe/internal/watch"
)

// The folders of a Job's Cache.
const (
	resultsFolder = "results" // a folder of chunks for each build and settings
	locksFolder   = "locks"
)

// Session is a suite together with the results that are stored for it.
type Session struct {
	job     Job
	began   time.Time
	id      *identifier
	tracker *trace.Tracker
	scope   string
	keys    []chunk.Key
	store   *chunk.Store
	// discard says that the stored results serve this run only.
	discard bool
	// first lists the tests that run before the others.
	first []int
}

// Open finds out which tests of a job have a result in its cache that still holds.
func Open(ctx context.Context, job Job) (*Session, error) {
	c := newCommands(job.Program, job.Settings)
	if err := c.check(job.Suite.Form); err != nil {
		return nil, err
	}
	notes, err := readNotes(job.Program.Objects)
	if err != nil {
		return nil, err
	}
	s := &Session{job: job, began: time.Now(), id: newIdentifier(ctx, c, job), tracker: c.newTracker(ctx)}
	s.scope = s.id.scope(job.BuildID, notes)
	keys, err := s.id.keys(ctx, s.scope, job.Suite)
	if err != nil {
		return nil, err
	}
	s.keys, s.job.Settings.Folders = keys, slices.Sorted(maps.Keys(s.id.outside))
	if s.store, err = chunk.Open(filepath.Join(job.Cache, resultsFolder, s.scope), keys, zerolog.Ctx(ctx)); err != nil {
		return nil, err
	}
	return s, s.store.Each(func(test int, stored chunk.Record) error {
		r, err := decodeRecord(stored)
		if err == nil && (r.Unmeasured.IsTransient() || !s.tracker.Holds(r.trace)) {
			s.store.Forget(test)
		}
		return err
	})
}

// Missing counts the tests of a shard that have no result.
func (s *Session) Missing(shard Shard) (missing int) {
	for test := range shard.Members(len(s.keys)) {
		if !s.store.Has(test) {
			missing++
		}
	}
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
	missing := s.Missing(shard)
	stored := shard.size(len(s.keys)) - missing
	if missing > 0 {
		if err := s.runMissing(ctx, shard, missing); err != nil {
			return err
		}
	}
	zerolog.Ctx(ctx).Info().Msgf("ran %s, reused %s", text.Count(missing, "test"), humanize.Comma(int64(stored)))
	return nil
}

func (s *Session) runMissing(ctx context.Context, shard Shard, total int) error {
	s.tracker.Settle()
	writer := s.store.NewWriter()
	var done atomic.Int64
	config := Config{Program: s.job.Program, Settings: s.job.Settings, Form: s.job.Suite.Form, Cache: s.job.Cache, Counters: true}
	config.Transcript, config.tracker = s.job.Ran != nil, s.tracker
	tests, indexAt, skip := s.ordered(func(test int) bool { return !shard.holds(test) || s.store.Has(test) })
	err := runSuite(ctx, config, tests, total, min(s.job.Jobs, total), skip, func(t *task, o Observation) error {
		if err := awaitShutdown(ctx, o.Ending); err != nil {
			return err
		}
		r := record{o.Result, o.trace}
		if t.Test.File != "" && s.corpusFileChanged(&t.Test, o.inputChanged) {
			r.trace.Changed = s.id.corpusFile(t.Test)
		}
		stored, err := r.encode()
		if s.job.Progress != nil {
			s.job.Progress(int(done.Add(1)), total)
		}
		if s.job.Ran != nil {
			s.job.Ran(indexAt(t.index), t.Test, o)
		}
		return errors.Join(err, writer.Add(indexAt(t.index), stored))
	})
	return errors.Join(err, writer.Flush())
}

// started is when covpipe started, which is before it digested any corpus or found one unchanged.
var started = time.Now()

// corpusFileChanged reports whether a test may have read other content than its key stands for.
// lastChange is the file's date, if the executor has looked at that.
func (s *Session) corpusFileChanged(t *suite.Test, lastChange time.Time) bool {
	if !lastChange.IsZero() && lastChange.Before(started) {
		return false
	}
	// A file that was written between covpipe's start and the session's may have been digested after that, as a build's output is.
	path := s.id.corpusFile(*t)
	return watch.FileTouchedSince(path, started) && (watch.FileTouchedSince(path, s.began) || watch.FileDigest(path) != t.FileDigest)
}

// awaitShutdown waits briefly after a test has died of a signal that may be meant to end covpipe too, so that this is
// not stored as the test's result. A scheduler signals all of a job's processes, and may reach the test first.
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
	for test := range shard.Members(len(s.keys)) {
		s.store.Forget(test)
	}
}

// Prune drops the results of other builds and settings, and the chunks that
// hold nothing for this suite.
func (s *Session) Prune() error {
	err := pathname.RemoveEntries(filepath.Join(s.job.Cache, resultsFolder), func(name string) bool { return name != s.scope || s.discard })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.store.Prune()
}
