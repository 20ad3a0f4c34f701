package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/pipeline/stage"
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
}

// Run runs the chosen steps that are not fresh.
func Run(ctx context.Context, pipeline *stage.Pipeline, options Options) error {
	r := &run{plan: newPlan(pipeline), Options: options}
	err := r.start(ctx)
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w\nThe disk is full. Free some space and run again: finished work is kept", err)
	}
	return err
}

func (r *run) sharded() bool { return r.Shard != stage.Shard{} }

func (r *run) start(ctx context.Context) (err error) {
	if r.chosen, err = r.selected(r.Selection); err != nil {
		return err
	}
	if r.sharded() {
		if r.chosen, err = r.forShard(r.chosen, r.Shard); err != nil {
			return err
		}
	}
	if !r.store.exists() {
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
	// The compiler of a killed run may still be writing there. The next run tries again.
	if err := r.store.sweep(); err != nil {
		zerolog.Ctx(ctx).Warn().Msgf("cannot remove what an earlier run left: %v", err)
	}
	if err := r.advance(ctx, r.chosen, r.Force); err != nil {
		return err
	}
	if err := r.withdraw(ctx); err != nil {
		return err
	}
	return r.conclude()
}

// conclude gives the user what the results hold for them, the same whether they
// are new or cached. A rejection also counts against the steps that stand on it.
func (r *run) conclude() error {
	var rejections []string
	ancestors := r.ancestors(r.chosen...)
	for _, s := range r.steps {
		chosen := slices.Contains(r.chosen, s)
		if s.result == nil || !chosen && !slices.Contains(ancestors, s) {
			continue
		}
		if s.result.Rejection != "" {
			rejections = append(rejections, s.result.Rejection)
		}
		if !chosen {
			continue
		}
		if _, err := io.WriteString(r.Stdout, s.result.Stdout); err != nil {
			return err
		}
	}
	if rejections != nil {
		return RejectedError{rejections}
	}
	return nil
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
	turn, err := r.store.awaitTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	// --force is for the slice alone: a new build would replace the one that other shards are running.
	last := len(r.chosen) - 1
	if err := errors.Join(r.advance(ctx, r.chosen[:last], false), turn.Close()); err != nil {
		return err
	}
	s := r.chosen[last]
	return r.logged(ctx, s, func(ctx context.Context) (string, error) {
		return fmt.Sprintf("shard %d/%d done", r.Shard.Index, r.Shard.Of), r.executeBare(ctx, s)
	})
}

func (r *run) advance(ctx context.Context, steps []*step, force bool) error {
	for _, s := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.checkInputs(s, nil); err != nil {
			return err
		}
		err := r.logged(ctx, s, func(ctx context.Context) (string, error) { return r.update(ctx, s, force) })
		if err != nil {
			return err
		}
	}
	return nil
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
	if s.work.Tidies {
		return "done", r.executeBare(ctx, s)
	}
	now, err := r.declaredBasis(ctx, s)
	if err != nil {
		return "", err
	}
	reasons := []string{"--force"}
	if !force {
		reasons = r.staleness(s, now)
	}
	if len(reasons) == 0 {
		return "fresh", r.publish(ctx, s)
	}
	level := zerolog.InfoLevel
	if s.damage != nil {
		level = zerolog.WarnLevel
	} else if s.result == nil || force {
		level = zerolog.DebugLevel
	}
	zerolog.Ctx(ctx).WithLevel(level).Msg("stale: " + strings.Join(reasons, "; "))
	if err := r.execute(ctx, s, now); err != nil {
		return "", err
	}
	if err := r.withdraw(ctx); err != nil {
		return "", err
	}
	return "done", r.publish(ctx, s)
}
