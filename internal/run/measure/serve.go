package measure

import (
	"cmp"
	"context"
	"slices"

	"covpipe/internal/run/process"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
	"covpipe/internal/trace"
)

// How much of a command's output is kept for its runner to judge.
const (
	outputStart = 1 << 10
	wholeOutput = 16 << 20
)

// serverInstance is the instance of an executor that runs each command of a test as a request to a server.
type serverInstance struct {
	*Worker
	server     *process.Server
	collectors []collector
	// counterMap is nil unless the server is to read counters from memory.
	counterMap *counterMap
	// loading is what a fork server's libraries read while they load, which counts for each of its tests.
	loading trace.Trace
	// loadable is the last program that was seen to find its libraries.
	loadable string
}

func (w *Worker) serve(ctx context.Context, counters *counterMap, start func(process.Setup) (*process.Server, error),
) (*serverInstance, error) {
	s := &serverInstance{Worker: w, counterMap: counters}
	setup := w.setup(w.countersDir())
	if w.pool.config.Counters {
		for _, newCollector := range collectors {
			s.collectors = append(s.collectors, newCollector(s, &setup))
		}
	}
	var err error
	if s.server, err = start(setup); err == nil && len(s.server.Loading) > 0 {
		s.loading = s.traceOf(ctx, &suite.Test{}, s.server.Loading)
	}
	return s, err
}

func (w *Worker) setup(countersDir string) process.Setup {
	return process.Setup{Env: append(slices.Clip(w.pool.env), "GCOV_PREFIX="+countersDir), InputPath: w.inputPath(), Sandbox: w.pool.sandbox}
}

func (w *Worker) countersDir() string { return cmp.Or(w.pool.config.sum, w.dir+"/counters") }
func (w *Worker) inputPath() string   { return w.dir + "/input" }

func (s *serverInstance) close() { s.server.Close() }

// step is the place of one request in a batch.
type step struct {
	task    *task
	command suite.Command
	// setup marks a fixture that the test needs, main the test's own command, and last the task's last request.
	setup, main, last bool
}

// batch is what is sent to a server at once. Its lists are of one length.
type batch struct {
	requests []process.Request
	steps    []step
	// folders were made for these requests, and are removed after them.
	folders []*sandbox.Scratch
}

func (s *serverInstance) run(ctx context.Context, tasks []task, report reporter) error {
	b := &batch{requests: make([]process.Request, 0, len(tasks)), steps: make([]step, 0, len(tasks))}
	defer func() {
		for _, folder := range b.folders {
			_ = folder.Close() // What cannot be removed is reported when the pool is closed.
		}
	}()
	for i := range tasks {
		if hasNUL(tasks[i].Test.Args) {
			run := Run{Unmeasured: unmeasured.Other("a NUL byte in an argument")}
			if err := report(tasks[i].index, Observation{Result: Result{Run: run}}); err != nil {
				return err
			}
			continue
		}
		for range s.pool.Repeat {
			if err := s.addRun(b, &tasks[i]); err != nil {
				return err
			}
		}
		b.steps[len(b.steps)-1].last = true
	}

	var seen Observation
	return s.server.Run(b.requests, func(i int, o *process.Outcome) error {
		seen.log = append(seen.log, o.Log...)
		if err := s.judge(ctx, &seen, b.steps[i], b.requests[i], o); err != nil || !b.steps[i].last {
			return err
		}
		defer func() { seen = Observation{} }()
		return report(b.steps[i].task.index, s.finish(ctx, &b.steps[i].task.Test, &seen, s.pool.Repeat))
	})
}

// addRun adds the requests for one run of a task. What a fixture starts lives until the last of them.
func (s *serverInstance) addRun(b *batch, t *task) error {
	p := s.pool
	commands, empty := t.Test.Steps(), ""
	for i, command := range commands {
		st := step{task: t, command: command, setup: i < len(t.Test.Setup), main: i == len(t.Test.Setup)}
		r := s.request(t, command)
		r.Linger = i < len(commands)-1
		if p.isolates(command) {
			if empty == "" {
				folder, err := sandbox.NewScratch()
				if err != nil {
					return err
				}
				empty, b.folders = folder.Dir, append(b.folders, folder)
			}
			r.Dir, r.Mask = empty, empty
			s.addCopying(b, st, empty)
		}
		if r.Dir != p.dir {
			r.Env = append(r.Env, "PWD="+r.Dir)
		}
		if st.main {
			s.addInput(&r, t.Test)
		}
		r.Path = r.Argv[0]
		b.requests, b.steps = append(b.requests, r), append(b.steps, st)
	}
	return nil
}

// addCopying fetches into an empty folder what a shell line names. That cannot be given other paths, as a program's arguments can.
func (s *serverInstance) addCopying(b *batch, st step, folder string) {
	if named := st.command.Mentions(s.pool.dir); len(named) > 0 {
		copying := suite.ShellCommand(suite.CopyCommand(text.ShellWords(s.pool.dir), named))
		r := s.request(st.task, copying)
		r.Path, r.Dir, r.Linger = r.Argv[0], folder, true
		b.requests, b.steps = append(b.requests, r), append(b.steps, step{task: st.task, command: copying, setup: true})
	}
}

func (s *serverInstance) request(t *task, command suite.Command) process.Request {
	p := s.pool
	r := process.Request{Argv: command.Argv(), Dir: p.folder(command), Limits: t.Limits}
	r.Env = append(withoutGcov(command.Env), t.Env...)
	r.Timeout, r.Memory = cmp.Or(r.Timeout, command.Timeout, p.Timeout), cmp.Or(r.Memory, p.Memory)
	switch p.runner.Reads(command) {
	case runner.OutputStart:
		r.Capture, r.Keep = process.Stdout, outputStart
	case runner.StandardOutput:
		r.Capture, r.Keep = process.Stdout, wholeOutput
		return r // A sanitizer's report would be mixed into the results.
	case runner.WholeOutput:
		r.Capture, r.Keep = process.Stdout|process.Stderr, wholeOutput
	}
	if p.config.Transcript && p.runner.Reads(command) != runner.StandardOutput {
		r.Capture, r.Keep = process.Stdout|process.Stderr, wholeOutput
	}
	if p.sanitized && p.config.Counters {
		r.Capture, r.Keep = r.Capture|process.Stderr, wholeOutput
	}
	return r
}

// addInput completes the request for a test's own command.
func (s *serverInstance) addInput(r *process.Request, t suite.Test) {
	p := s.pool
	r.Input, r.Stdin = t.Stdin, p.stdinFile(t)
	marked := s.inputPath()
	switch {
	case t.File != "" && p.hasMark:
		marked = p.corpusFile(t)
	case t.Stdin != "" && !p.hasMark:
		r.Stdin = s.inputPath()
	case t.Stdin != "" && p.config.Output:
		// A program may print its file's name, which must then be the same for every binary.
		r.Stdin, marked = s.inputPath(), stdinPath
	}
	if t.Program == "" {
		r.Argv = append([]string{p.program.Binaries[t.Binary]}, p.arguments(t, marked)...)
	}
	if p.config.Output {
		r.Capture |= process.Stdout
	}
}
