package kill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/mutant/sandbox"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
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
	plan    *sandbox.Plan
	runners [runModes]*sandbox.Runner
	scratch *process.Scratch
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

func (w *worker) runner(ctx context.Context, mode runMode) (runner *sandbox.Runner, err error) {
	config := w.original()
	if mode == fresh && config.Settings.Mode == measure.Exec {
		mode = quick
	}
	if w.runners[mode] != nil {
		return w.runners[mode], nil
	}
	if mode != onOriginal {
		config.Replacements = w.Mutated.Program.Binaries
		config.Settings.Env = slices.Concat(config.Settings.Env, w.Mutated.EnvFor(!w.Form.HasVerdicts()))
	}
	if mode == fresh {
		config.Settings.Mode = measure.Exec
	}
	w.runners[mode], err = w.plan.NewRunner(ctx, config)
	return w.runners[mode], err
}

// task is a test with one setting of the switches.
func (w *worker) task(test int, setting string, limits process.Limits) measure.Task {
	t := w.Tests[test]
	if w.Form.HasVerdicts() {
		// Such a test may use a port or a temporary file, and has never had to run beside itself.
		t.Locks = append(slices.Clip(t.Locks), fmt.Sprint("covpipe test ", test))
	}
	return measure.Task{Test: t, Env: []string{setting}, Limits: limits}
}

// run tries once more after an error, as an earlier test may have removed a folder or an input.
func (w *worker) run(ctx context.Context, mode runMode, tasks ...measure.Task) ([]measure.Observation, error) {
	runner, err := w.runner(ctx, mode)
	if err != nil {
		return nil, err
	}
	seen, err := runner.Run(ctx, tasks...)
	if err == nil || ctx.Err() != nil {
		return seen, err
	}
	for i, task := range tasks {
		if err := runner.Reset(); err != nil {
			return nil, err
		}
		one, err := runner.Run(ctx, task)
		if err != nil {
			return nil, err
		}
		seen[i] = one[0]
	}
	return seen, nil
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
	damaged, err := w.behavesOtherwise(ctx, quick, test, schemata.Off)
	if err != nil {
		return falseAlarm, err
	}
	if damaged {
		// This mutant or an earlier one may have changed files that the test reads.
		if err := w.reset(); err != nil {
			return falseAlarm, err
		}
		stillDamaged, err := w.behavesOtherwise(ctx, quick, test, schemata.Off)
		if stillDamaged || err != nil {
			return flaky, err
		}
	}
	seen, err := w.run(ctx, fresh, w.task(test, schemata.On(search.id), w.expected[test].limits(confirmFactor)))
	if damaged && err == nil {
		err = w.reset()
	}
	if err != nil || !w.differs(w.expected[test], seen[0]) {
		return falseAlarm, err
	}
	search.noteKill(test, seen[0])
	return kills, nil
}

func (w *worker) reset() (err error) {
	for _, runner := range w.runners {
		if runner != nil {
			err = errors.Join(err, runner.Reset())
		}
	}
	return err
}

func (w *worker) close() (err error) {
	for _, runner := range w.runners {
		if runner != nil {
			err = errors.Join(err, runner.Close())
		}
	}
	if w.trace != nil {
		err = errors.Join(err, w.trace.Close())
	}
	if w.scratch != nil {
		err = errors.Join(err, w.scratch.Close())
	}
	*w = worker{Session: w.Session, plan: w.plan}
	return err
}
