package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/sandbox"
	"covpipe/stage"
)

// Options say how to run a pipeline.
type Options struct {
	Selection
	Force bool
	Jobs  int
	Shard stage.Shard
	// Delegated marks a shard that was started by the run that holds the workdir.
	Delegated bool

	// Command is how the user would run the whole pipeline, for messages.
	Command string
	// ShardCommand gives the command that runs a delegated shard of a stage.
	ShardCommand func(stage string) []string

	Stdout io.Writer
	// Terminal says that a person reads Stdout. A program that does so gets the same bytes from a new result as from a cached one.
	Terminal bool
	// Meter starts showing the progress of a stage.
	Meter func(stage string) Meter
}

// Meter shows the progress of one step.
type Meter interface {
	Progress(done, total int)
	Status(text string)
	Close()
}

type run struct {
	*plan
	Options
	chosen []*step
	// besideShards says that other shards are running the build on disk, which must then stay as it is.
	besideShards bool
}

// Run runs the chosen steps that are not fresh.
func Run(ctx context.Context, pipeline *spec.Pipeline, options Options) error {
	r := &run{plan: newPlan(pipeline), Options: options}
	err := r.start(ctx)
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w\nThe disk is full. Free some space and run again: finished work is kept", err)
	}
	return err
}

func (r *run) sharded() bool { return r.Shard != stage.Shard{} }

func (r *run) start(ctx context.Context) (err error) {
	r.chosen, err = r.selected(r.Selection)
	if err != nil {
		return err
	}
	if r.sharded() {
		r.chosen, err = forShard(r.chosen, r.Shard, r.Until)
		if err != nil {
			return err
		}
	}
	if !pathname.IsDir(r.store.path()) {
		// A refusal must not leave a new workdir behind.
		if err := r.checkSelection(ctx); err != nil {
			return err
		}
	}
	if !r.Delegated || !r.sharded() {
		lock, err := r.store.hold(r.sharded())
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	if r.sharded() {
		return r.runShard(ctx)
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	// A failure is only a warning, since the compiler of a killed run may still be writing there. The next run tries again.
	sandbox.Sweep()
	if err := r.store.sweep(); err != nil {
		zerolog.Ctx(ctx).Warn().Msgf("cannot remove what an earlier run left: %v", err)
	}
	if err := r.advance(ctx, r.chosen, r.Force); err != nil {
		return err
	}
	if err := r.withdraw(ctx); err != nil {
		return err
	}
	return r.conclude(ctx)
}

func (r *run) prepare(ctx context.Context) error {
	r.loadResults()
	for _, s := range r.chosen {
		if err := r.checkReads(ctx, s); err != nil {
			return err
		}
	}
	if err := r.checkSelection(ctx); err != nil {
		return err
	}
	return r.store.create()
}

func (r *run) runShard(ctx context.Context) error {
	running, err := r.prepareShard(ctx)
	if err != nil {
		return err
	}
	defer running.Close()
	s := r.chosen[len(r.chosen)-1]
	return r.logged(ctx, s, func(ctx context.Context) (string, error) {
		err := r.executeWithoutResult(ctx, s, func(c *stage.Context) error { return s.work.RunShard(c, r.Shard) })
		return fmt.Sprintf("shard %d/%d done", r.Shard.Index, r.Shard.Of), err
	})
}

// prepareShard makes what the slice needs, one shard at a time, and counts this shard as running.
func (r *run) prepareShard(ctx context.Context) (running io.Closer, err error) {
	turn, err := r.store.awaitTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	running, r.besideShards, err = r.store.joinShards()
	if err != nil {
		return nil, err
	}
	err = r.prepare(ctx)
	if err == nil {
		// --force is for the slice alone: a new build would replace the one that other shards are running.
		err = r.advance(ctx, r.chosen[:len(r.chosen)-1], false)
	}
	if err != nil {
		return nil, errors.Join(err, running.Close())
	}
	return running, nil
}

// advance brings the steps up to date in order. It goes back to a step whose result a later one disputes.
func (r *run) advance(ctx context.Context, steps []*step, force bool) error {
	for i := 0; i < len(steps); {
		s := steps[i]
		if err := cmp.Or(ctx.Err(), r.checkInputs(s, nil)); err != nil {
			return err
		}
		err := r.logged(ctx, s, func(ctx context.Context) (string, error) { return r.update(ctx, s, force) })
		if err != nil {
			return err
		}
		i++
		if back := r.takeDispute(s, steps); back >= 0 {
			i = back
		}
	}
	return nil
}

// takeDispute marks the step whose result s found wrong, and returns its index, or -1.
func (r *run) takeDispute(s *step, steps []*step) int {
	if s.result == nil {
		return -1
	}
	for _, kind := range slices.Sorted(maps.Keys(s.result.Disputes)) {
		if i := slices.Index(steps, r.maker[kind]); i >= 0 && steps[i].disputed == "" {
			steps[i].disputed, steps[i].disputedIn = s.result.Disputes[kind], r.store.dir(s.result)
			return i
		}
	}
	return -1
}

// logged names the stage in all that do logs, and in its error.
func (r *run) logged(ctx context.Context, s *step, do func(context.Context) (outcome string, err error)) error {
	log := zerolog.Ctx(ctx).With().Str("stage", s.name()).Logger()
	began := time.Now()
	outcome, err := do(log.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("%s: %w", s.name(), err)
	}
	log.Info().Dur("took", time.Since(began)).Msg(outcome)
	return nil
}

// update brings one step up to date, and says whether it was "fresh" or is "done".
func (r *run) update(ctx context.Context, s *step, force bool) (string, error) {
	if s.cleans() {
		return "done", r.clean(ctx, s)
	}
	now, err := r.declaredBasis(ctx, s)
	if err != nil {
		return "", err
	}
	var reasons []string
	switch {
	case s.disputed != "":
		reasons = []string{s.disputed}
	case force:
		reasons = []string{"--force"}
	default:
		reasons = r.staleness(s, now)
	}
	if len(reasons) == 0 && (!s.work.Always || r.besideShards) {
		for _, message := range s.result.Warnings {
			zerolog.Ctx(ctx).Warn().Msg(message)
		}
		return "fresh", r.publish(ctx, s)
	}
	if len(reasons) > 0 {
		logStale(ctx, s, force, reasons)
	}
	before, outcome := s.result, "done"
	if err := r.execute(ctx, s, now); err != nil {
		return "", err
	}
	if len(reasons) == 0 && maps.Equal(before.Outputs, s.result.Outputs) {
		outcome = "fresh"
	} else {
		s.renewed = true
	}
	if err := r.withdraw(ctx); err != nil {
		return "", err
	}
	return outcome, r.publish(ctx, s)
}

func logStale(ctx context.Context, s *step, force bool, reasons []string) {
	level := zerolog.InfoLevel
	if s.damage != nil {
		level = zerolog.WarnLevel
	} else if s.result == nil || force {
		level = zerolog.DebugLevel
	}
	zerolog.Ctx(ctx).WithLevel(level).Msg("stale: " + strings.Join(reasons, "; "))
}

func (r *run) clean(ctx context.Context, s *step) error {
	if s.wipes() {
		if err := r.store.wipe(); err != nil {
			return err
		}
		r.loadResults()
	}
	return errors.Join(r.withdraw(ctx), r.executeWithoutResult(ctx, s, s.work.Run))
}
