package sancov

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/variant"
	"covpipe/internal/csrc"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
)

// Config says which program to trace, and how to run it.
type Config struct {
	Program  *build.Program
	Settings measure.Settings
	// Form is that of the tests which Test makes of an input's words.
	Form suite.Form
	Test func(words []string) suite.Test
	// Cache is a folder that keeps the traced build between runs.
	Cache string
	Jobs  int
	// Output asks for a digest of what each run prints.
	Output bool
}

// Program is a traced build with its workers. It must be closed.
type Program struct {
	test    func(words []string) suite.Test
	library libraryCode
	scratch *sandbox.Scratch
	pool    *measure.Pool
	workers []*worker
}

type worker struct {
	*measure.Worker
	env    []string
	record *record
	memory []byte
}

// Request is one run. It is stopped after Limit basic blocks.
type Request struct {
	Words []string
	Limit uint64
}

// SeesFloats reports whether the program's compiler traces comparisons of floating-point numbers. Clang has no hook for them.
func SeesFloats(p *build.Program) bool { return p.Compiler.Family != toolchain.Clang }

// Open builds the program with tracing, and starts it. The context must last for as long as the Program is used.
func Open(ctx context.Context, c Config) (*Program, error) {
	traced, err := buildTraced(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("building the program with -fsanitize-coverage: %w", err)
	}
	// The mode Auto would run some inputs twice, into one record.
	p, err := start(ctx, c, traced, measure.Fork)
	if err != nil && ctx.Err() == nil {
		return start(ctx, c, traced, measure.Exec)
	}
	return p, err
}

func buildTraced(ctx context.Context, c Config) (*variant.Variant, error) {
	sources := filepath.Join(c.Cache, "c")
	if err := csrc.Write(sources); err != nil {
		return nil, err
	}
	flags := []string{"-fsanitize-coverage=trace-pc,trace-cmp"}
	if c.Program.Compiler.Family == toolchain.Clang {
		flags[0] += ",no-prune"
	}
	for _, function := range []string{"memcmp", "strcmp", "strncmp", "strcasecmp", "strncasecmp", "strstr"} {
		flags = append(flags, "-fno-builtin-"+function)
	}
	return variant.Build(ctx, c.Program, variant.Spec{
		Dir: filepath.Join(c.Cache, "build"), Flags: flags, Extra: []string{filepath.Join(sources, "sancov.c")}, Jobs: c.Jobs,
	})
}

func start(ctx context.Context, c Config, traced *variant.Variant, mode measure.Mode) (_ *Program, err error) {
	p := &Program{test: c.Test}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.Close())
		}
	}()
	// An error that AddressSanitizer finds should be a crash, and a quick one.
	sanitizer := []string{"ASAN_OPTIONS=" + os.Getenv("ASAN_OPTIONS") + ":abort_on_error=1:symbolize=0:detect_leaks=0"}
	c.Settings.Mode, c.Settings.Repeat, c.Settings.Env = mode, 1, slices.Concat(sanitizer, c.Settings.Env)
	p.pool, err = measure.NewPool(ctx, measure.Config{
		Program: c.Program, Replace: traced.Replace, Settings: c.Settings, Form: c.Form, Cache: c.Cache, Output: c.Output,
	})
	if err != nil {
		return nil, err
	}
	if p.scratch, err = sandbox.NewMemoryScratch(); err != nil {
		return nil, err
	}
	for i := range max(c.Jobs, 1) {
		path := filepath.Join(p.scratch.Dir, fmt.Sprintf("%04d", i))
		w := &worker{env: []string{"COVPIPE_SANCOV=" + path}}
		if w.record, w.memory, err = mapRecord(path); err != nil {
			return nil, err
		}
		p.workers = append(p.workers, w)
		if w.Worker, err = p.pool.NewWorker(); err != nil {
			return nil, err
		}
	}
	// This run ends at the program's first block, and shows that tracing works.
	first, err := p.run(ctx, p.workers[0], Request{})
	if err != nil {
		return nil, err
	}
	if !first.Stopped {
		return nil, errors.New("the program ended before any of its own code had run; check that it starts when you run it by hand")
	}
	p.library = findLibraryCode(traced.Program.Binaries[0])
	return p, nil
}

// Run runs the requests on all workers, and returns their traces in the same order.
func (p *Program) Run(ctx context.Context, requests []Request) ([]*Trace, error) {
	traces := make([]*Trace, len(requests))
	var taken atomic.Int64
	next := func() int { return int(taken.Add(1)) - 1 }
	var group errgroup.Group
	for _, w := range p.workers {
		group.Go(func() (err error) {
			for i := next(); i < len(requests) && err == nil; i = next() {
				traces[i], err = p.run(ctx, w, requests[i])
			}
			return err
		})
	}
	return traces, group.Wait()
}

func (p *Program) run(ctx context.Context, w *worker, r Request) (*Trace, error) {
	w.record.reset(r.Limit)
	o, err := w.RunOne(ctx, measure.Task{Test: p.test(r.Words), Env: w.env})
	if err != nil {
		return nil, err
	}
	t := w.record.read(r.Limit)
	t.Behaviour = o.Behaviour
	t.Edges = slices.DeleteFunc(t.Edges, func(e Edge) bool { return p.IsLibrary(e.To) })
	switch o.Ending.Kind {
	case process.Exited:
	case process.Signalled:
		t.Crash = o.Ending.String()
	default:
		t.Stopped, t.TimedOut = true, o.Ending.Kind == process.TimedOut
	}
	return t, nil
}

// IsLibrary reports whether a PC is in a template or an inline function of the C++ library.
func (p *Program) IsLibrary(pc PC) bool { return p.library.holds(pc) }

// Close ends the workers and removes their files.
func (p *Program) Close() (err error) {
	if p.pool != nil {
		err = p.pool.Close()
	}
	for _, w := range p.workers {
		err = errors.Join(err, unix.Munmap(w.memory))
	}
	if p.scratch != nil {
		err = errors.Join(err, p.scratch.Close())
	}
	return err
}
