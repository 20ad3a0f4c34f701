package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/run/process"
)

// In Auto mode a binary's first tests are fresh processes, so a tiny suite pays
// nothing. The next few are run both ways, and the rest wait for the decision.
// So which test runs in which mode does not depend on the number of jobs.
const (
	firstCompared = 12
	firstSettled  = firstCompared + 4
	// tooSlowToCompare is also far too slow to gain from forking.
	tooSlowToCompare = 2 * time.Second
)

// trial decides whether the tests of one binary are forked.
type trial struct {
	program string
	turns   int // guarded by the harness
	settled chan struct{}

	mu                sync.Mutex
	pending, compared int
	objection         error
}

// enrol puts a task in the trial of its binary, if it may be forked at all.
func (h *harness) enrol(ctx context.Context, t *task) error {
	program, err := h.binary(t.Test)
	if err != nil || h.Mode == Exec {
		return err
	}
	tr, known := h.trials[program]
	if !known {
		if tr, err = h.newTrial(ctx, program); err != nil {
			return err
		}
		h.trials[program] = tr
	}
	if tr != nil {
		t.trial, t.turn = tr, tr.turns
		tr.turns++
	}
	return nil
}

func (h *harness) newTrial(ctx context.Context, program string) (*trial, error) {
	if !slices.Contains(h.program.Binaries, program) {
		return nil, nil // a driver's script or tool
	}
	tr := &trial{program: program, settled: make(chan struct{}), pending: firstSettled - firstCompared}
	if _, err := os.Stat(h.actual(program)); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", h.actual(program), errors.Unwrap(err))
	}
	switch err := process.Preloadable(h.actual(program)); {
	case err != nil && h.Mode == Fork:
		return nil, cannotFork(program, err)
	case err != nil:
		h.logFallback(ctx, program, err)
		return nil, nil
	case h.Mode == Fork:
		tr.turns = firstSettled
		close(tr.settled)
	}
	return tr, nil
}

func cannotFork(program string, reason error) error {
	return fmt.Errorf("cannot use the fork server for %s: %w; set run-per-test.mode to auto or exec", program, reason)
}

func (h *harness) logFallback(ctx context.Context, program string, reason error) {
	level := zerolog.InfoLevel
	if h.standIn != "" {
		level = zerolog.DebugLevel // the measurement has said so, and versions are many
	}
	zerolog.Ctx(ctx).WithLevel(level).Msgf("using mode exec, not the fork server, for %s: %v", filepath.Base(program), reason)
}

func (t task) compared() bool {
	return t.trial != nil && t.turn >= firstCompared && t.turn < firstSettled
}
func (t task) settled() bool { return t.trial == nil || t.turn >= firstSettled }

// forked waits, if the task must, for the decision of its trial.
func (t task) forked(ctx context.Context) (bool, error) {
	if t.trial == nil || !t.settled() {
		return false, nil
	}
	select {
	case <-t.trial.settled:
		return t.trial.objection == nil, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// compare runs a task once more, forked, and enters the result in its trial.
func (w *worker) compare(ctx context.Context, t task, fresh verdict) error {
	tr, quick := t.trial, fresh.Time < tooSlowToCompare
	var objection error
	if quick {
		if objection = w.object(ctx, t, fresh); objection != nil {
			w.closeForker()
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.objection == nil {
		tr.objection = objection
	}
	if quick {
		tr.compared++
	}
	if tr.pending--; tr.pending > 0 {
		return nil
	}
	if tr.compared == 0 {
		tr.objection = errors.New("its tests are too slow to gain from it")
	}
	if tr.objection != nil {
		w.logFallback(ctx, tr.program, tr.objection)
	} else {
		zerolog.Ctx(ctx).Debug().Msgf("using the fork server for %s", filepath.Base(tr.program))
	}
	close(tr.settled)
	return nil
}

// object says how a forked run of the task differs from a fresh one, if it does.
func (w *worker) object(ctx context.Context, t task, fresh verdict) error {
	server, err := w.forkServer(ctx, t.trial.program)
	if err != nil {
		return err
	}
	forked, err := w.executeOne(ctx, server, t)
	switch {
	case err != nil:
		return err
	case w.standIn != "" && forked.Behaviour != fresh.Behaviour:
		return fmt.Errorf("test %d behaves differently when it is forked", t.index+1)
	case !forked.equal(fresh.Run):
		return fmt.Errorf("the counters of test %d differ between a fresh and a forked run", t.index+1)
	default:
		return nil
	}
}
