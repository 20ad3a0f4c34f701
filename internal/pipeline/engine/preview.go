package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"

	"covpipe/internal/pipeline/spec"
)

// Preview does the work of the last chosen step, on what the chosen steps before it would make today.
// It keeps no result and publishes nothing, so only the stages' caches change.
func Preview(ctx context.Context, pipeline *spec.Pipeline, options Options) error {
	r := &run{plan: newPlan(pipeline), Options: options}
	chosen, err := r.selected(r.Selection)
	if err != nil {
		return err
	}
	lock, err := r.store.hold(false)
	if err != nil {
		return err
	}
	defer lock.Close()
	r.loadResults()
	if err := r.store.create(); err != nil {
		return err
	}
	for _, s := range chosen[:len(chosen)-1] {
		// The next run sweeps the folder away, if this one is killed.
		dir := r.store.path("results", fmt.Sprintf("%s-%d", s.name(), rand.Uint32()))
		defer os.RemoveAll(dir)
		if err := r.logged(ctx, s, func(ctx context.Context) (string, error) { return r.preview(ctx, s, dir) }); err != nil {
			return err
		}
	}
	last := chosen[len(chosen)-1]
	return r.executeWithoutResult(ctx, last, last.work.Run)
}

func (r *run) preview(ctx context.Context, s *step, dir string) (string, error) {
	now, err := r.declaredBasis(ctx, s)
	if err != nil || !s.work.Always && len(r.staleness(s, now)) == 0 {
		return "fresh", err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return "", err
	}
	s.result, err = (&execution{run: r, step: s, dir: dir, basis: now}).makeResult(ctx)
	return "done", err
}
