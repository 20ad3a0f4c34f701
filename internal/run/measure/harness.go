package measure

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/csrc"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// Quick tests go to a server in batches, which saves waking it and us for each.
// Slow ones go singly, so that no worker sits on tests that another could run.
const (
	maxBatchTests = 32
	maxBatchBytes = 1 << 20
	batchTime     = 20 * time.Millisecond
)

// harness runs a stream of tests on several workers. What it keeps of a run is
// set by one of counters, prefix and standIn.
type harness struct {
	commands
	form  suite.Form
	jobs  int
	cache string // for what is compiled; may be empty
	// counters, if set, turns each test's own counter files into a profile.
	counters *counterReader
	// prefix, if set, is where the counters of all tests add up.
	prefix string
	// standIn, if set, is run in place of the first binary, and its output is kept.
	standIn string
	// skip, if set, says which tests are not wanted.
	skip func(index int) bool
	// report is called from all workers at once.
	report func(index int, v verdict) error

	disk, memory *process.Scratch
	tools        *csrc.Toolkit
	runner       *runner.Runner
	env          []string
	locks        locks

	mu     sync.Mutex
	next   func() (suite.Test, error, bool)
	index  int
	trials map[string]*trial
}

// task is a test on its way through a worker.
type task struct {
	suite.Test
	index int
	// trial decides the mode for the test's binary; nil means Exec.
	trial *trial
	// turn counts the earlier tasks of that trial.
	turn int
}

func (h *harness) run(ctx context.Context, tests iter.Seq2[suite.Test, error]) (err error) {
	if err := h.check(h.form); err != nil {
		return err
	}
	if h.disk, err = process.NewScratch(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.disk.Close()) }()
	if h.memory, err = process.NewMemoryScratch(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.memory.Close()) }()
	if err := h.prepare(ctx); err != nil {
		return err
	}
	next, stop := iter.Pull2(tests)
	defer stop()
	h.next = next

	group, groupCtx := errgroup.WithContext(ctx)
	for number := range max(h.jobs, 1) {
		group.Go(func() error { return h.work(groupCtx, number) })
	}
	return group.Wait()
}

func (h *harness) prepare(ctx context.Context) (err error) {
	h.tools = csrc.NewToolkit(h.program.Compiler.Command, h.disk.Dir, h.cache)
	h.runner, h.env, h.trials = runner.For(h.form), h.environment(h.form), map[string]*trial{}
	if h.prefix != "" {
		// The runtime expands %p in a prefix, and takes no relative one.
		if h.prefix, err = linkTo(h.prefix, h.disk.Dir); err != nil {
			return err
		}
	}
	if !h.MeasureAborts || h.standIn != "" {
		return nil
	}
	if err := checkAborts(h.program); err != nil {
		return err
	}
	h.env, err = withAbortHandler(ctx, h.tools, h.env)
	return err
}

func (h *harness) work(ctx context.Context, number int) error {
	w, err := newWorker(h, number)
	if err != nil {
		return err
	}
	defer w.close()
	for size := 1; ; {
		batch, err := h.take(ctx, size)
		if err != nil || len(batch) == 0 {
			return err
		}
		began := time.Now()
		if err := w.run(ctx, batch); err != nil {
			return err
		}
		if !h.form.HasVerdicts() {
			fit := int(batchTime * time.Duration(len(batch)) / max(time.Since(began), 1))
			size = max(min(fit, 2*size, maxBatchTests), 1)
		}
	}
}

// take returns the next few tasks, or none at the end.
func (h *harness) take(ctx context.Context, most int) ([]task, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	batch := make([]task, 0, most)
	for size := 0; len(batch) < most && size < maxBatchBytes; h.index++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		test, err, ok := h.next()
		if err != nil || !ok {
			return batch, err
		}
		if h.skip != nil && h.skip(h.index) {
			continue
		}
		t := task{Test: test, index: h.index}
		if err := h.enrol(ctx, &t); err != nil {
			return nil, err
		}
		batch, size = append(batch, t), size+len(test.Name)+len(test.Stdin)
	}
	return batch, nil
}

// actual returns the file that is run where a command names program.
func (h *harness) actual(program string) string {
	if h.standIn != "" && program == h.program.Binaries[0] {
		return h.standIn
	}
	return program
}

// linkTo returns a link in scratch to dir, which it makes if need be.
func linkTo(dir, scratch string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	link := filepath.Join(scratch, "counters")
	return link, os.Symlink(dir, link)
}
