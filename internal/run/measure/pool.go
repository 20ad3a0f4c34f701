package measure

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/trace"
)

// Config says which build a Pool runs tests on, and what it keeps of them.
type Config struct {
	Program  *build.Program
	Settings Settings
	Form     suite.Form
	// Replace maps programs and libraries of the build to those that stand in their places.
	Replace map[string]string
	// Cache, if set, is a folder through which pools share their tests' locks.
	Cache string
	// Counters asks for each test's own counters, and Output for a digest of what it prints.
	Counters, Output bool
	// Transcript asks for what each test prints.
	Transcript bool

	// sum, if set, is the folder in which the counters of all tests add up.
	sum string
	// tracker, if set, makes the traces of the tests.
	tracker *trace.Tracker
}

// Pool holds what the workers that run one build's tests share. It is safe for concurrent use.
type Pool struct {
	commands
	config Config
	runner *runner.Runner
	// notes describes the counters of each object. It is nil unless they are collected.
	notes        []*gcov.Notes
	disk, memory *sandbox.Scratch
	tools        *csrc.Toolkit
	env          []string
	locks        locks
	maps         counterMaps
	sandbox      sandbox.Spec
	tracker      *trace.Tracker
	sanitized    bool
	// bypasses holds, by a program's path, whether it lacks counters.
	bypasses sync.Map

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
	if p.disk, err = sandbox.NewScratch(); err != nil {
		return err
	}
	if p.memory, err = sandbox.NewMemoryScratch(); err != nil {
		return err
	}
	if p.config.Counters {
		if p.notes, err = readNotes(p.program.Objects); err != nil {
			return err
		}
	}
	p.sandbox = p.program.Sandbox()
	p.sandbox.Folders, p.sandbox.Replace = slices.Concat(p.sandbox.Folders, p.Folders, []string{p.dir}), p.config.Replace
	if p.tracker = p.config.tracker; p.tracker == nil {
		p.tracker = p.newTracker(ctx)
	}
	if p.config.sum != "" {
		p.sandbox.Writable = []string{p.config.sum}
		// Counters go there through a link, since the runtime expands %p in a prefix, and takes no relative one.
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
	if p.MeasureAborts && p.wantsCounters() {
		if p.program.Compiler.Family != toolchain.GCC || runtime.GOOS != "linux" {
			return cause.Errorf(ErrAborts, "measuring aborts needs GCC, on Linux: Clang's counters are not exact after an abort")
		}
		p.env = append(p.env, "COVPIPE_MEASURE_ABORTS=1")
	}
	p.sanitized = p.wantsCounters() && p.isSanitized()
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
	for _, scratch := range []*sandbox.Scratch{p.disk, p.memory} {
		if scratch != nil {
			err = errors.Join(err, scratch.Close())
		}
	}
	return err
}

// actual tells where covpipe finds the file that is run where a command names program.
func (p *Pool) actual(program string) string {
	return cmp.Or(p.config.Replace[program], p.program.Layer.Find(program))
}
