package engine

import (
	"context"
	"slices"

	"covpipe/internal/pipeline/spec"
)

// State is how one step stands.
type State struct {
	Stage string
	// Always marks a step that is done on every run.
	Always bool
	// Rechecked marks a step that a run checks by doing its work, and so may find stale where Status does not.
	Rechecked bool
	// Stale says why the step would run, and is empty if it is fresh.
	Stale []string
}

// Status says what a run would do. It writes nothing.
func Status(ctx context.Context, pipeline *spec.Pipeline) []State {
	p := newPlan(pipeline)
	p.loadResults()
	var states []State
	var pending []*step
	for _, s := range p.steps {
		state := State{Stage: s.name(), Always: s.cleans(), Rechecked: s.work.Always}
		switch {
		case state.Always:
		case p.steps[0].wipes():
			state.Stale = []string{"`" + p.steps[0].name() + "` removes its result"}
		default:
			state.Stale = p.whyWouldRun(ctx, s, pending)
		}
		if len(state.Stale) > 0 {
			pending = append(pending, s)
		}
		states = append(states, state)
	}
	return states
}

// whyWouldRun says why a step would run after the steps in pending have run.
func (p *plan) whyWouldRun(ctx context.Context, s *step, pending []*step) []string {
	now, err := p.declaredBasis(ctx, s)
	if err != nil {
		return []string{err.Error()}
	}
	if reasons := p.staleness(s, now); len(reasons) > 0 {
		return reasons
	}
	for _, parent := range slices.Backward(pending) {
		if slices.Contains(p.parents(s), parent) {
			return []string{"follows " + parent.name()}
		}
	}
	return nil
}
