package measure

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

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
	// Transcript asks for what each test prints.
	Transcript bool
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
