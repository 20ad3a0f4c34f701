package kill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/sandbox"
)

// A runMode is a build, and how its tests are started.
type runMode int

const (
	onOriginal runMode = iota
	// quick forks the mutated program where it can, and fresh starts it anew for each test.
	quick
	fresh
	runModes
)

// A worker runs one test at a time. It starts each of its runners when it first needs it.
type worker struct {
	*Session
	pools   [runModes]*measure.Pool
	runners [runModes]*measure.Worker
	scratch *sandbox.Scratch
	trace   *schemata.Trace
}

// original says how tests are run on the program without mutants. The other run modes start from it.
func (s *Session) original() measure.Config {
	settings := s.Settings
	settings.Repeat, settings.MeasureAborts = 1, false
	// A library runs code before a fork could turn a mutant on, and a server for each of many programs gains nothing.
	if len(s.Program.Libraries) > 0 || len(s.Program.Binaries) > 1 {
		settings.Mode = measure.Exec
	} else if settings.Mode != measure.Exec {
		settings.Mode = measure.Auto
	}
	return measure.Config{Program: s.Program, Settings: settings, Form: s.Form, Cache: s.Cache, Output: s.Compare != Verdict}
}

func (w *worker) runner(ctx context.Context, mode runMode) (runner *measure.Worker, err error) {
	config := w.original()
	if mode == fresh && config.Settings.Mode == measure.Exec {
		mode = quick
	}
	if w.runners[mode] != nil {
		return w.runners[mode], nil
	}
	if mode != onOriginal {
		config.Replace = w.Mutated.Replace
	}
	if mode == fresh {
		config.Settings.Mode = measure.Exec
	}
	if w.pools[mode], err = measure.NewPool(ctx, config); err == nil {
		w.runners[mode], err = w.pools[mode].NewWorker()
	}
	return w.runners[mode], err
}

// task is a test with one setting of the switches.
func (w *worker) task(test int, setting string, limits process.Limits) measure.Task {
	t := w.Tests[test]
	if w.Form.HasVerdicts() {
		// Such a test may use a port, and has never had to run beside itself.
		t.Locks = append(slices.Clip(t.Locks), fmt.Sprint("covpipe test ", test))
	}
	return measure.Task{Test: t, Env: []string{setting}, Limits: limits}
}

func (w *worker) run(ctx context.Context, mode runMode, tasks ...measure.Task) ([]measure.Observation, error) {
	runner, err := w.runner(ctx, mode)
	if err != nil {
		return nil, err
	}
	seen := make([]measure.Observation, len(tasks))
	return seen, runner.Run(ctx, tasks, func(i int, o measure.Observation) error {
		seen[i] = o
		return nil
	})
}

// behavesOtherwise runs one test with the higher limits, and reports whether it differs from what is expected.
func (w *worker) behavesOtherwise(ctx context.Context, mode runMode, test int, setting string) (bool, error) {
	want := w.expected[test]
	seen, err := w.run(ctx, mode, w.task(test, setting, want.limits(confirmFactor)))
	return err == nil && w.differs(want, seen[0]), err
}

// A finding is what comes of a closer look at a test that behaved otherwise on a mutant.
type finding int

const (
	falseAlarm finding = iota
	kills
	flaky
)

// confirm checks that the test still behaves as it should with no mutant on, and that a fresh process shows the difference too.
func (w *worker) confirm(ctx context.Context, search *mutantSearch, test int) (finding, error) {
	if varies, err := w.behavesOtherwise(ctx, quick, test, schemata.Off); err != nil {
		return falseAlarm, err
	} else if varies {
		return flaky, nil
	}
	seen, err := w.run(ctx, fresh, w.task(test, schemata.On(search.id), w.expected[test].limits(confirmFactor)))
	if err != nil || !w.differs(w.expected[test], seen[0]) {
		return falseAlarm, err
	}
	search.noteKill(test, seen[0])
	return kills, nil
}

func (w *worker) close() (err error) {
	for _, pool := range w.pools {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	if w.trace != nil {
		err = errors.Join(err, w.trace.Close())
	}
	if w.scratch != nil {
		err = errors.Join(err, w.scratch.Close())
	}
	*w = worker{Session: w.Session}
	return err
}
