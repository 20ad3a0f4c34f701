package measure

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/csrc"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// Config says which build a Pool runs tests on, and what it keeps of them.
type Config struct {
	Program  *build.Program
	Settings Settings
	Form     suite.Form
	// Replacements, if set, are run in place of the program's binaries of the same index, under those binaries' names.
	Replacements []string
	// Cache, if set, is a folder through which pools share their tests' locks.
	Cache string
	// Counters asks for each test's own counters, and Output for a digest of what it prints.
	Counters, Output bool
	// Protect lists folders in which no test can make a change that outlasts Worker.Close, or that another worker sees.
	// Where the system does not allow that, tests fail with process.ErrUnprotected.
	Protect []string

	// sum, if set, is the folder in which the counters of all tests add up.
	sum string
}

// Pool holds what the workers that run one build's tests share. It is safe for concurrent use.
type Pool struct {
	commands
	config Config
	runner *runner.Runner
	// notes describes the counters of each object. It is nil unless they are collected.
	notes        []*gcov.Notes
	disk, memory *process.Scratch
	tools        *csrc.Toolkit
	env          []string
	locks        locks
	maps         counterMaps
	// hooks is the path of csrc.Hooks, if it is preloaded.
	hooks string
	linkage

	mu      sync.Mutex
	trials  map[string]*trial // by program
	workers []*Worker
}

// NewPool returns a pool, which must be closed.
func NewPool(ctx context.Context, config Config) (*Pool, error) {
	p := &Pool{commands: newCommands(config.Program, config.Settings), config: config, runner: runner.For(config.Form)}
	if err := p.prepare(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Pool) prepare(ctx context.Context) (err error) {
	if err := p.check(p.config.Form); err != nil {
		return err
	}
	if p.disk, err = process.NewScratch(); err != nil {
		return err
	}
	if p.memory, err = process.NewMemoryScratch(); err != nil {
		return err
	}
	if p.config.Counters {
		if p.notes, err = readNotes(p.program.Objects); err != nil {
			return err
		}
	}
	if p.config.sum != "" {
		// The runtime expands %p in a prefix, and takes no relative one.
		if p.config.sum, err = linkTo(p.config.sum, p.disk.Dir); err != nil {
			return err
		}
	}
	if p.config.Cache != "" {
		p.locks.dir = filepath.Join(p.config.Cache, locksFolder)
	}
	p.tools = csrc.NewToolkit(p.program.Compiler.Command, p.program.Compiler.Identity(), p.disk.Dir)
	p.env, p.trials, p.maps.made = p.environment(p.config.Form), map[string]*trial{}, map[string]madeMap{}
	if p.Mode == Persistent && !p.config.Counters {
		p.Mode = Auto // Persistent mode gives counters, and nothing else.
	}
	if p.wantsCounters() && slices.ContainsFunc(p.program.Binaries, func(b string) bool { return fuzzes(p.program, b, p.config.Form) }) {
		p.env = append(p.env, rejectedVariable+"="+strconv.Itoa(rejectedStatus))
	}
	if p.wantsCounters() {
		return p.addHooks(ctx)
	}
	return nil
}

func (p *Pool) wantsCounters() bool { return p.config.Counters || p.config.sum != "" }

// linkTo returns a link in scratch to dir, which it makes if need be.
func linkTo(dir, scratch string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	link := filepath.Join(scratch, "counters")
	return link, errors.Join(os.MkdirAll(dir, 0o777), os.Symlink(dir, link))
}

// Close ends the pool's workers, which must be idle, and removes their files.
func (p *Pool) Close() (err error) {
	for _, w := range p.workers {
		w.Close()
	}
	for _, scratch := range []*process.Scratch{p.disk, p.memory} {
		if scratch != nil {
			err = errors.Join(err, scratch.Close())
		}
	}
	return err
}

// actual returns the file that is run where a command names program.
func (p *Pool) actual(program string) string {
	if i := slices.Index(p.program.Binaries, program); i >= 0 && i < len(p.config.Replacements) {
		return p.config.Replacements[i]
	}
	return program
}

// runSuite runs tests on several workers of a new pool. It leaves out those that skip,
// if set, names. All workers call report at once.
func runSuite(ctx context.Context, config Config, tests iter.Seq2[suite.Test, error], jobs int,
	skip func(index int) bool, report func(*task, Observation) error,
) error {
	p, err := NewPool(ctx, config)
	if err != nil {
		return err
	}
	next, stop := iter.Pull2(tests)
	defer stop()
	q := &queue{pool: p, next: next, skip: skip}
	group, ctx := errgroup.WithContext(ctx)
	for range max(jobs, 1) {
		group.Go(func() error { return q.work(ctx, report) })
	}
	return errors.Join(group.Wait(), p.Close())
}

// queue deals a stream of tests out to workers.
type queue struct {
	pool *Pool
	skip func(index int) bool

	mu    sync.Mutex
	next  func() (suite.Test, error, bool)
	index int
}

func (q *queue) work(ctx context.Context, report func(*task, Observation) error) error {
	w, err := q.pool.NewWorker()
	if err != nil {
		return err
	}
	for size := 1; ; {
		batch, err := q.take(ctx, size, w.batch.bytes)
		if err != nil || len(batch) == 0 {
			return err
		}
		began := time.Now()
		err = w.runBatch(ctx, batch, func(index int, o Observation) error {
			return report(&batch[sort.Search(len(batch), func(i int) bool { return batch[i].index >= index })], o)
		})
		if err != nil {
			return err
		}
		if !q.pool.config.Form.HasVerdicts() {
			fit := int(w.batch.time * time.Duration(len(batch)) / max(time.Since(began), 1))
			size = max(min(fit, 8*size, w.batch.tests), 1)
		}
	}
}

// take returns the next few tasks, or none at the end.
func (q *queue) take(ctx context.Context, most, mostBytes int) ([]task, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := make([]task, 0, most)
	for size := 0; len(batch) < most && size < mostBytes; q.index++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		test, err, ok := q.next()
		if err != nil {
			return nil, err
		}
		if !ok {
			break
		}
		if q.skip == nil || !q.skip(q.index) {
			batch = append(batch, task{Task: Task{Test: test}, index: q.index})
			size += len(test.Name) + max(len(test.Stdin), int(test.Size))
		}
	}
	return batch, q.pool.enrol(ctx, batch)
}
