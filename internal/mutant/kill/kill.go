// Package kill finds the tests that notice each mutant of a program.
//
// It first runs the suite with no mutant on, which shows what each test should do and which mutants it can
// notice at all. It then tries each mutant on only those tests, the most promising first, until a few have killed it.
package kill

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/variant"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// ErrNoTests says that no test can tell a mutant from the original.
var ErrNoTests = errors.New("no test can kill a mutant")

// Job is a suite and a program that holds mutants.
type Job struct {
	// Program is the original, and Mutated has the switches of Mutants mutants.
	Program *build.Program
	Mutated *variant.Variant
	Mutants int

	Form     suite.Form
	Tests    []suite.Test
	Settings measure.Settings
	Compare  Compare
	// SkipProbes saves time where it does not matter which tests infect a mutant.
	SkipProbes bool
	// Deadline, unless it is zero, is when the session and a later Recheck of its kills must both be over.
	Deadline time.Time

	// Cache is a folder for this package.
	Cache    string
	Jobs     int
	Progress func(done, total int)
}

// Session is a job whose tests have been run with no mutant on.
type Session struct {
	Job
	workers []*worker
	// expected holds what each test does while no mutant is on.
	expected []expectation
	// ignoresStatus is set if the program's exit status is chance, as when its main returns no value.
	ignoresStatus bool
	// partial says that the time limit left some tests untried.
	partial bool
	// differing lists the tests that behaved otherwise in the build with the mutants, though none was on.
	differing []int
	// killers holds the tests whose second run has been allowed for.
	killers sync.Map
	reach
}

func newSession(job Job) *Session {
	s := &Session{Job: job}
	for range max(s.Jobs, 1) {
		s.workers = append(s.workers, &worker{Session: s})
	}
	return s
}

// Open runs the suite with no mutant on. The session must be closed.
func Open(ctx context.Context, job Job) (*Session, error) {
	s := newSession(job)
	if err := s.learn(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends all that the session has started. Further work starts it again.
func (s *Session) Close() (err error) {
	for _, w := range s.workers {
		err = errors.Join(err, w.close())
	}
	return err
}

// each deals the numbers below n out to the workers.
func (s *Session) each(ctx context.Context, n int, do func(w *worker, i int) error) error {
	group, stopping := errgroup.WithContext(ctx)
	var taken atomic.Int64
	next := func() int { return int(taken.Add(1)) - 1 }
	for _, w := range s.workers {
		group.Go(func() error {
			for i := next(); i < n && stopping.Err() == nil; i = next() {
				if err := do(w, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
