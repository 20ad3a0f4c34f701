package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/bench/internal/score"
	"covpipe/internal/mutant"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/subprocess"
	"covpipe/internal/suite"
)

// The plain way is timed on evenly spread samples of this many mutants. Those that live all cost about the same.
const (
	killedSample = 60
	livingSample = 6
	// hangLimit is generous to the plain way, since it is about as short as a busy machine allows.
	hangLimit = 250 * time.Millisecond
)

// runSpeed sets mutate against compiling each mutant and running the suite until its first kill, both on all cores.
func runSpeed(ctx context.Context, b *bench, out *score.Table) error {
	for _, name := range []string{"tcas", "replace"} {
		if !slices.Contains(b.names, name) {
			continue
		}
		p, err := b.project(ctx, name)
		if err != nil {
			return err
		}
		plain, err := newPlainWay(ctx, p)
		if err != nil {
			return err
		}
		var killed, living []mutant.Mutant
		for _, m := range p.mutation.Mutants {
			if m.Status == mutant.Killed {
				killed = append(killed, m)
			} else if m.Status != mutant.Invalid {
				living = append(living, m)
			}
		}
		killing, err1 := plain.estimate(ctx, killed, killedSample)
		surviving, err2 := plain.estimate(ctx, living, livingSample)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		total, tried := killing+surviving, plain.tried.Load()
		ratio := total.Seconds() / p.took.Seconds()
		out.Add(name+": mutate against one build for each mutant", "20 times as fast",
			fmt.Sprintf("%.1f times (%.0f s the plain way)", ratio, total.Seconds()), p.took, ratio >= 20)
		out.Add(name+": verdicts of separate builds", "all equal",
			fmt.Sprintf("%d of %d", plain.agreed.Load(), tried), 0, plain.agreed.Load() == tried)
	}
	return nil
}

// plainWay tests mutants without any of covpipe's means.
type plainWay struct {
	*project
	tests []suite.Test
	// expected is empty for a test that does not exit on the original.
	expected      []string
	tried, agreed atomic.Int64
}

func newPlainWay(ctx context.Context, p *project) (*plainWay, error) {
	loaded, err := read(p, "load-tests", artifact.Suite)
	if err != nil {
		return nil, err
	}
	w := &plainWay{project: p}
	original, err := w.compile(ctx, p.mutation.Sources[p.name+".c"])
	if err != nil {
		return nil, err
	}
	for test, err := range loaded.Tests {
		if err != nil {
			return nil, err
		}
		w.tests, w.expected = append(w.tests, test), append(w.expected, w.behaviour(ctx, original, test))
	}
	return w, nil
}

func (w *plainWay) compile(ctx context.Context, source []byte) (binary string, err error) {
	dir, err := os.MkdirTemp(w.dir, "plain-")
	if err != nil {
		return "", err
	}
	binary = filepath.Join(dir, w.name)
	if err := os.WriteFile(binary+".c", source, 0o666); err != nil {
		return "", err
	}
	_, err = subprocess.Command{Words: []string{"gcc", "-w", "-I.", binary + ".c", "-lm", "-o", binary}, Dir: w.dir}.CombinedOutput(ctx)
	return binary, err
}

// behaviour is a test's exit status and output, or empty if it has none.
func (w *plainWay) behaviour(ctx context.Context, binary string, test suite.Test) string {
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, test.Args...)
	cmd.Dir = w.dir
	if test.StdinFile != "" {
		input, err := os.Open(filepath.Join(w.dir, test.StdinFile))
		if err != nil {
			return ""
		}
		defer input.Close()
		cmd.Stdin = input
	}
	output, _ := cmd.Output() // The status says how it ended.
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return ""
	}
	return fmt.Sprint(cmd.ProcessState.ExitCode(), " ", string(output))
}

// estimate tests a sample of the mutants, and says how long all would take.
func (w *plainWay) estimate(ctx context.Context, mutants []mutant.Mutant, size int) (time.Duration, error) {
	size, cores := min(size, len(mutants)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	var busy atomic.Int64
	group.SetLimit(cores)
	for i := range size {
		group.Go(func() error {
			defer func(began time.Time) { busy.Add(int64(time.Since(began))) }(time.Now())
			return w.try(ctx, mutants[(2*i+1)*len(mutants)/(2*size)])
		})
	}
	err := group.Wait()
	return time.Duration(busy.Load() * int64(len(mutants)) / int64(max(size, 1)*cores)), err
}

func (w *plainWay) try(ctx context.Context, m mutant.Mutant) error {
	source := w.mutation.Sources[m.Path]
	binary, err := w.compile(ctx, slices.Concat(source[:m.Start.Offset], []byte(m.Replacement), source[m.End.Offset:]))
	if err != nil {
		return err
	}
	killed := false
	for i := 0; i < len(w.tests) && !killed; i++ {
		killed = w.expected[i] != "" && w.behaviour(ctx, binary, w.tests[i]) != w.expected[i]
	}
	w.tried.Add(1)
	if killed == (m.Status == mutant.Killed) {
		w.agreed.Add(1)
	} else {
		fmt.Fprintf(os.Stderr, "%s:%d: %s -> %s is %s, but not when it is built alone\n",
			m.Path, m.Start.Line, m.Original, m.Replacement, m.Status)
	}
	return ctx.Err()
}
