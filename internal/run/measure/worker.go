package measure

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// worker runs one test at a time, with scratch files and servers of its own.
type worker struct {
	*harness
	name  string
	setup process.Setup
	memo  profileMemo

	launcher, forker *process.Server
	forking          string // the forker's program
	loadable         string // the last program that was seen to find its libraries
}

func newWorker(h *harness, number int) (*worker, error) {
	// Names are of one length, since a program's counts may depend on that.
	w := &worker{harness: h, name: fmt.Sprintf("%04d", number)}
	dir := filepath.Join(h.memory.Dir, w.name)
	prefix := cmp.Or(h.prefix, filepath.Join(dir, "counters"))
	w.setup = process.Setup{Env: append(slices.Clip(h.env), "GCOV_PREFIX="+prefix), InputPath: filepath.Join(dir, "input")}
	if h.counters != nil {
		for _, object := range h.program.Objects {
			w.setup.Harvest = append(w.setup.Harvest, prefix+"/"+object.Counters)
		}
	}
	return w, os.Mkdir(dir, 0o700)
}

func (w *worker) close() {
	if w.launcher != nil {
		w.launcher.Close()
	}
	w.closeForker()
}

func (w *worker) closeForker() {
	if w.forker != nil {
		w.forker.Close()
	}
	w.forker, w.forking = nil, ""
}

func (w *worker) execServer(ctx context.Context) (server *process.Server, err error) {
	if w.launcher == nil {
		w.launcher, err = process.Launch(ctx, w.tools, w.setup)
	}
	return w.launcher, err
}

func (w *worker) forkServer(ctx context.Context, program string) (server *process.Server, err error) {
	if w.forking == program {
		return w.forker, nil
	}
	w.closeForker()
	dir := w.dir
	if w.Isolate {
		dir = filepath.Dir(w.setup.InputPath)
	}
	if w.forker, err = process.Fork(ctx, w.tools, w.actual(program), program, dir, w.setup); err != nil {
		return nil, err
	}
	w.forking = program
	return w.forker, nil
}

func (w *worker) serverFor(ctx context.Context, t task) (*process.Server, error) {
	forked, err := t.forked(ctx)
	if err != nil {
		return nil, err
	}
	if !forked {
		return w.execServer(ctx)
	}
	server, err := w.forkServer(ctx, t.trial.program)
	if err != nil && ctx.Err() == nil {
		err = cannotFork(t.trial.program, err)
	}
	return server, err
}

// run runs a batch, handing over together the tasks that share a server.
func (w *worker) run(ctx context.Context, batch []task) error {
	for len(batch) > 0 {
		first, n := batch[0], 1
		for first.settled() && first.Program == "" && n < len(batch) && batch[n].trial == first.trial {
			n++
		}
		server, err := w.serverFor(ctx, first)
		if err != nil {
			return err
		}
		if first.compared() {
			err = w.runBothWays(ctx, server, first)
		} else {
			err = w.execute(ctx, server, batch[:n], w.report)
		}
		if err != nil {
			return err
		}
		batch = batch[n:]
	}
	return nil
}

func (w *worker) runBothWays(ctx context.Context, launcher *process.Server, t task) error {
	fresh, err := w.executeOne(ctx, launcher, t)
	if err != nil {
		return err
	}
	if err := w.report(t.index, fresh); err != nil {
		return err
	}
	return w.compare(ctx, t, fresh)
}

func (w *worker) executeOne(ctx context.Context, server *process.Server, t task) (result verdict, err error) {
	err = w.execute(ctx, server, []task{t}, func(_ int, v verdict) error {
		result = v
		return nil
	})
	return result, err
}

// step is the place of one request in a batch.
type step struct {
	task *task
	// main is false for a fixture, and last is true for the task's last request.
	main, last bool
	// setup is set for a fixture without whose success the driver would not run the test.
	setup   bool
	command suite.Command
}

// execute runs tasks on one server, and reports each as it ends.
func (w *worker) execute(ctx context.Context, server *process.Server, tasks []task, report func(int, verdict) error) error {
	release, err := w.locks.hold(ctx, &tasks[0].Test)
	if err != nil {
		return err
	}
	defer release()
	requests, steps := make([]process.Request, 0, len(tasks)), make([]step, 0, len(tasks))
	for i := range tasks {
		if hasNUL(tasks[i].Args) {
			if err := report(tasks[i].index, notRun("a NUL byte in an argument")); err != nil {
				return err
			}
			continue
		}
		for range w.Repeat {
			requests, steps = w.appendRun(requests, steps, &tasks[i])
		}
		steps[len(steps)-1].last = true
	}
	if len(requests) == 0 {
		return nil
	}
	if w.Isolate && tasks[0].Program == "" {
		folders := filepath.Join(w.disk.Dir, w.name)
		// What cannot be removed stops the next batch, or is reported at the end.
		defer func() { _ = process.RemoveAll(folders) }()
		if err := isolate(requests, folders); err != nil {
			return err
		}
	}

	var v verdict
	return server.Run(requests, func(i int, o *process.Outcome) error {
		if err := w.judge(ctx, &v, steps[i], requests[i], o); err != nil || !steps[i].last {
			return err
		}
		defer func() { v = verdict{} }()
		return report(steps[i].task.index, v.finish(w.Repeat))
	})
}

// appendRun appends the requests for one run of a task.
func (w *worker) appendRun(requests []process.Request, steps []step, t *task) ([]process.Request, []step) {
	first, main := len(requests), len(requests)
	switch {
	case t.Program != "":
		requests, main = append(requests, w.caseRequests(t.Test)...), first+len(t.Setup)
	case w.standIn != "":
		// A program may print its file's name, which must then be the same for every binary.
		requests = append(requests, w.request(t.Test, w.setup.InputPath, stdinPath))
	default:
		requests = append(requests, w.request(t.Test, w.setup.InputPath, w.setup.InputPath))
	}
	for i := first; i < len(requests); i++ {
		requests[i].Path = w.actual(requests[i].Path)
		s := step{task: t, main: i == main, setup: i < main, command: t.Command}
		if !s.main {
			s.command = t.Steps()[i-first]
		}
		steps = append(steps, s)
	}
	if w.standIn != "" || w.runner.Reads(t.Command) != runner.NoOutput {
		requests[main].Capture, requests[main].Keep = process.Stdout, 1024
	}
	return requests, steps
}

// isolate gives each request an empty folder inside parent, which must be new.
func isolate(requests []process.Request, parent string) error {
	if err := os.Mkdir(parent, 0o700); err != nil {
		return err
	}
	for i := range requests {
		dir := filepath.Join(parent, fmt.Sprintf("%06d", i))
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		requests[i].Dir, requests[i].Env = dir, []string{"PWD=" + dir}
	}
	return nil
}
