package measure

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/lists"
	"covpipe/internal/run/trace"
	"covpipe/internal/text"
	"covpipe/internal/watch"
)

// Findings are what the results of a whole suite depend on, and what makes them less sure.
type Findings struct {
	*trace.Summary
	// Files lists all the files and folders, outside the suite, that tests read or name in vain.
	Files []string
	// Digest identifies the tests and all that they read.
	Digest string
	// Shared lists the files that one test writes and another looks at. Such tests must not run at the same time.
	Shared []string
	// Repeated counts the tests that did, and were therefore run again.
	Repeated int
	// Transient counts the tests that timed out or were killed. They run again in the next session.
	Transient int
	// Crashes lists the tests that died of a signal, passed a limit, or were ended by a sanitizer.
	Crashes []int
	// Edited is a watched file that was written during the session, if there is one. All tests then run again in the next.
	Edited string
	// WithoutHooks says why covpipe cannot see what the tests open, if it cannot.
	WithoutHooks error
}

// Finish is for a session in which every test has a result. It runs again, one
// at a time, the tests that may have spoiled one another.
func (s *Session) Finish(ctx context.Context) (*Findings, error) {
	for repeated := 0; ; {
		f, err := s.summarise()
		if err != nil {
			return nil, err
		}
		var spoiled []int32
		f.Shared, spoiled = f.Conflicts()
		if len(spoiled) == 0 {
			f.Repeated = repeated
			return f, nil
		}
		zerolog.Ctx(ctx).Info().Msgf("running %s again, one at a time", text.Count(len(spoiled), "test"))
		for _, test := range spoiled {
			s.store.Forget(int(test))
		}
		repeated += len(spoiled)
		if err := s.runMissing(ctx, Shard{}, len(spoiled), 1); err != nil {
			return nil, err
		}
	}
}

func (s *Session) summarise() (*Findings, error) {
	f := &Findings{Summary: trace.NewSummary(s.tracker.Project), WithoutHooks: inspect(s.job.Program).withoutHooks}
	digest := sha256.New()
	err := s.eachRecord(func(test int, r record) {
		digest.Write(s.keys[test][:])
		for _, input := range r.trace.Inputs {
			fmt.Fprint(digest, input)
		}
		f.Add(test, r.trace)
		if IsCrash(r.Unmeasured) {
			f.Crashes = append(f.Crashes, test)
		}
		if r.isTransient() {
			f.Transient++
		}
	})
	f.Digest = hex.EncodeToString(digest.Sum(nil))
	f.Files = lists.SortedSet(slices.Concat(s.id.inputs(), s.job.Watch, f.Inputs()))
	for _, path := range s.job.Watch {
		if watch.TouchedSince(path, s.began, s.job.Own...) {
			f.Edited, s.discard = path, true
		}
	}
	return f, err
}
