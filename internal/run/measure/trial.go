package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// In Auto mode a binary's first tests are fresh processes, so a tiny suite pays
// nothing. The next few are samples, which every executor runs, and the rest wait
// for the decision. So which test runs in which mode does not depend on the number of jobs.
const (
	firstSample  = 12
	afterSamples = firstSample + 4
	// tooSlowToCompare is also far too slow to gain from a faster start.
	tooSlowToCompare = 2 * time.Second
)

// trial chooses the executor for the tests of one binary.
type trial struct {
	program string
	// candidates are the executors that could run it faster than fresh processes do.
	candidates []*executor
	// enrolled counts the tasks so far. The pool's lock guards it.
	enrolled int
	// chosen may be read once decided is closed.
	chosen  *executor
	decided chan struct{}
	once    sync.Once

	mu sync.Mutex
	// pending counts the samples that are still to come, and compared those that were quick enough to compare.
	pending, compared int
	// rejections says why a candidate cannot be used.
	rejections map[*executor]error
}

// enrol puts each task in the trial of its program, if that has one.
func (p *Pool) enrol(ctx context.Context, tasks []task) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range tasks {
		t := &tasks[i]
		program, err := p.binary(t.Test)
		if err != nil {
			return err
		}
		// A library may read a variable while it loads, which a faster executor does once for all tests.
		if p.Mode == Auto && (len(t.Test.Env) > 0 || len(t.Test.Setup) > 0 || len(t.Test.Cleanup) > 0) {
			continue
		}
		if _, known := p.trials[program]; !known {
			tr, err := p.newTrial(ctx, program)
			if err != nil {
				return err
			}
			p.trials[program] = tr
		}
		t.trial = p.trials[program]
		if t.trial != nil {
			t.ordinal = t.trial.enrolled
			t.trial.enrolled++
		}
	}
	return nil
}

// newTrial returns nil if the program's tests are to be fresh processes.
func (p *Pool) newTrial(ctx context.Context, program string) (*trial, error) {
	if p.Mode == Exec || !slices.Contains(p.program.Binaries, program) {
		return nil, nil
	}
	if _, err := os.Stat(p.actual(program)); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", p.actual(program), errors.Unwrap(err))
	}
	tr := &trial{program: program, decided: make(chan struct{}), pending: afterSamples - firstSample, rejections: map[*executor]error{}}
	for _, e := range executors() {
		if e == execExecutor || p.Mode != Auto && p.Mode != e.mode {
			continue
		}
		switch err := e.check(p, program); {
		case err == nil:
			tr.candidates = append(tr.candidates, e)
		case p.Mode == e.mode:
			return nil, e.unusable(program, err)
		case len(tr.candidates) == 0 && !errors.Is(err, errNoFuzzTarget):
			p.logRejection(ctx, e, program, err)
		}
	}
	switch {
	case len(tr.candidates) == 0:
		return nil, nil
	case tr.candidates[0] == persistentExecutor && p.Mode == Auto:
		tr.enrolled = firstSample // A corpus is seldom tiny.
	case p.Mode != Auto:
		tr.enrolled = afterSamples
		tr.decide(tr.candidates[0])
	}
	return tr, nil
}

// decide ends the trial, unless it has ended already.
func (tr *trial) decide(e *executor) {
	tr.once.Do(func() {
		tr.chosen = e
		close(tr.decided)
	})
}

func (p *Pool) logRejection(ctx context.Context, e *executor, program string, reason error) {
	level := zerolog.InfoLevel
	if !p.config.Counters {
		level = zerolog.DebugLevel // The measurement has said so already.
	}
	zerolog.Ctx(ctx).WithLevel(level).Msgf("not using %s for %s: %v", e.title, filepath.Base(program), reason)
}

func (t *task) isSample() bool {
	return t.trial != nil && t.ordinal >= firstSample && t.ordinal < afterSamples
}

// precedesDecision reports whether a task is one of the first of its trial, up to the last sample.
func (t *task) precedesDecision() bool { return t.trial != nil && t.ordinal < afterSamples }

// executor waits, if the task must, for the decision of its trial.
func (t *task) executor(ctx context.Context) (*executor, error) {
	if t.trial == nil || t.precedesDecision() {
		return execExecutor, nil
	}
	select {
	case <-t.trial.decided:
		return t.trial.chosen, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// runSample reports a fresh run of a task, and tells its trial which candidates give the same.
func (w *Worker) runSample(ctx context.Context, t task, report reporter) error {
	var fresh Observation
	if err := w.runWith(ctx, execExecutor, []task{t}, keep(&fresh)); err != nil {
		return err
	}
	if err := report(t.index, fresh); err != nil {
		return err
	}
	compared, rejections := fresh.Time < tooSlowToCompare, map[*executor]error{}
	for i := 0; compared && i < len(t.trial.candidates); i++ {
		e := t.trial.candidates[i]
		rejections[e] = w.compare(ctx, e, t, fresh)
		if rejections[e] == nil {
			break // The slower ones matter only where this one fails.
		}
		w.stop(e)
	}
	if ctx.Err() == nil {
		w.pool.enterSample(ctx, t.trial, compared, rejections)
	}
	return ctx.Err()
}

// compare says how an executor's run of the task differs from a fresh one, if it does.
func (w *Worker) compare(ctx context.Context, e *executor, t task, fresh Observation) error {
	var other Observation
	switch err := w.runWith(ctx, e, []task{t}, keep(&other)); {
	case err != nil:
		return err
	case !w.pool.config.Counters && other.Behaviour != fresh.Behaviour:
		return fmt.Errorf("test %d behaves otherwise there than as a fresh process", t.index+1)
	case !other.agrees(fresh.Run):
		return fmt.Errorf("the counters of test %d differ between that and a fresh process", t.index+1)
	}
	return nil
}

// enterSample decides the trial once its last sample is in.
func (p *Pool) enterSample(ctx context.Context, tr *trial, compared bool, rejections map[*executor]error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for e, reason := range rejections {
		tr.rejections[e] = cmp.Or(tr.rejections[e], reason)
	}
	if compared {
		tr.compared++
	}
	tr.pending--
	if tr.pending > 0 {
		return
	}
	for _, e := range tr.candidates {
		switch {
		case tr.compared == 0:
			p.logRejection(ctx, e, tr.program, errors.New("its tests are too slow to gain from it"))
		case tr.rejections[e] != nil:
			p.logRejection(ctx, e, tr.program, tr.rejections[e])
		default:
			zerolog.Ctx(ctx).Debug().Msgf("using %s for %s", e.title, filepath.Base(tr.program))
			tr.decide(e)
			return
		}
	}
	tr.decide(execExecutor)
}
