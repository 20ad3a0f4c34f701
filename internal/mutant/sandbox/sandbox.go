// Package sandbox runs tests so that what they write or delete does not reach the user's project.
//
// Where the system allows, the project's folders are covered with overlays, and tests find all
// files under their own paths. Elsewhere, tests run in a copy of those folders.
// Neither way holds back a program that sets out to do harm.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
)

// Plan says which folders are protected, and how.
type Plan struct {
	folders []string
	// store is covpipe's own folder, of which a copy needs only the build tree.
	store string
	// copies is set where overlays cannot be had.
	copies bool
}

// NewPlan finds the folders that hold the program's sources, its tests and their inputs, and tries an overlay on them.
func NewPlan(ctx context.Context, config measure.Config, tests []suite.Test, store string) (*Plan, error) {
	p := &Plan{folders: foldersOf(config, tests), store: store}
	err := p.tryOverlay(ctx, config)
	if errors.Is(err, process.ErrUnprotected) {
		p.copies = true
		zerolog.Ctx(ctx).Warn().Msgf("%v, so mutants run in a copy of the project; "+
			"an absolute path in the code or in a script still leads them to the real files", err)
		return p, nil
	}
	return p, err
}

func temporary() string { return pathname.Resolved(os.TempDir()) }

// covered lists the folders for Config.Protect. The temporary files are an exception, since an overlay would hide later writes there.
func (p *Plan) covered() []string {
	if pathname.Within(temporary(), p.folders...) {
		return append(slices.Clip(p.folders), temporary())
	}
	return p.folders
}

func (p *Plan) tryOverlay(ctx context.Context, config measure.Config) error {
	// An overlay would hide what is mounted below it.
	mounts, _ := os.ReadFile("/proc/self/mounts") // Only Linux has this file, or overlays.
	for _, folder := range p.folders {
		if strings.Contains(string(mounts), " "+strings.ReplaceAll(folder, " ", `\040`)+"/") || folder == temporary() {
			return fmt.Errorf("%w on %s, which holds another file system or the temporary files", process.ErrUnprotected, folder)
		}
	}
	config.Protect, config.Form = p.covered(), suite.Commands
	config.Settings = measure.Settings{Mode: measure.Exec}
	pool, err := measure.NewPool(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	worker, err := pool.NewWorker()
	if err == nil {
		_, err = worker.RunOne(ctx, measure.Task{Test: suite.Test{Command: suite.Command{Program: "/bin/sh", Args: []string{"-c", ":"}}}})
	}
	return err
}

// Runner runs tests on one build, one at a time, in a view of the project that no other Runner shares.
type Runner struct {
	pool   *measure.Pool
	worker *measure.Worker
	copy   *projectCopy // nil under an overlay
}

// NewRunner returns a runner, which must be closed.
func (p *Plan) NewRunner(ctx context.Context, config measure.Config) (r *Runner, err error) {
	r = &Runner{}
	if p.copies {
		r.copy, err = newProjectCopy(p, &config)
	} else {
		config.Protect = p.covered()
	}
	if err == nil {
		r.pool, err = measure.NewPool(ctx, config)
	}
	if err == nil {
		r.worker, err = r.pool.NewWorker()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Run runs tasks in order. After an error, the runner needs a Reset.
func (r *Runner) Run(ctx context.Context, tasks ...measure.Task) ([]measure.Observation, error) {
	if r.copy != nil {
		tasks = lists.Map(tasks, r.copy.relocate)
	}
	seen := make([]measure.Observation, len(tasks))
	return seen, r.worker.Run(ctx, tasks, func(i int, o measure.Observation) error {
		seen[i] = o
		return nil
	})
}

// Reset undoes all that tests have done to the project.
func (r *Runner) Reset() error {
	r.worker.Close()
	if r.copy != nil {
		return r.copy.restore()
	}
	return nil
}

// Close ends the runner's processes and removes its files.
func (r *Runner) Close() (err error) {
	if r.pool != nil {
		err = r.pool.Close()
	}
	if r.copy != nil {
		err = errors.Join(err, r.copy.scratch.Close())
	}
	return err
}
