package measure

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"

	"covpipe/internal/trace"
	"covpipe/internal/watch"
)

// Findings are what the results of a whole suite depend on, and what makes them less sure.
type Findings struct {
	// Digest identifies the tests and all that they read.
	Digest string
	// Changed, Bypass and Refused list the tests whose traces say so, and Partial those that lost some of their counters.
	Changed, Bypass, Refused, Partial []Finding
	// Transient counts the tests that timed out or were killed. They run again in the next session.
	Transient int
	// Crashes lists the tests that died of a signal, passed a limit, or were ended by a sanitizer.
	Crashes []int
	// Edited is a watched file that was written during the session, if there is one. All tests then run again in the next.
	Edited string
}

// Finding is a test, by its place in the suite, and what concerns it.
type Finding struct {
	Test int
	What string
}

// Results is for a session in which every test has a result. It yields them in order, once. Profiles must not be changed.
// After the last, the findings are complete and the context depends on all that the tests read.
func (s *Session) Results(ctx context.Context) (iter.Seq2[Result, error], *Findings) {
	f := &Findings{}
	return func(yield func(Result, error) bool) {
		digest, test := sha256.New(), 0
		for stored, err := range s.store.Records() {
			var r record
			if err == nil {
				r, err = decodeRecord(stored)
			}
			if !yield(r.Result, err) || err != nil {
				return
			}
			digest.Write(s.keys[test][:])
			for _, input := range r.trace.Inputs {
				// The names of the files that a test makes may be chance.
				if input.State != watch.Absent {
					fmt.Fprint(digest, input)
				}
			}
			s.tracker.Depend(ctx, r.trace.Inputs)
			f.add(test, r, s.tracker)
			test++
		}
		f.Digest = hex.EncodeToString(digest.Sum(nil))
		for _, path := range s.job.Watch {
			s.tracker.Depend(ctx, []trace.Input{{Kind: trace.Whole, Name: path}})
			if watch.TouchedSince(path, s.began, s.id.own...) {
				f.Edited, s.discard = path, true
			}
		}
	}, f
}

func (f *Findings) add(test int, r record, tracker *trace.Tracker) {
	if r.trace.Changed != "" {
		f.Changed = append(f.Changed, Finding{test, tracker.Show(trace.Input{Name: r.trace.Changed})})
	}
	if r.trace.Bypass != "" {
		f.Bypass = append(f.Bypass, Finding{test, r.trace.Bypass})
	}
	if r.trace.Refusal != "" {
		f.Refused = append(f.Refused, Finding{test, r.trace.Refusal})
	}
	if r.Partial {
		f.Partial = append(f.Partial, Finding{Test: test})
	}
	if r.Unmeasured.IsCrash() {
		f.Crashes = append(f.Crashes, test)
	}
	if r.Unmeasured.IsTransient() {
		f.Transient++
	}
}
