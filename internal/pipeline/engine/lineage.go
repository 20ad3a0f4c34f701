package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rs/zerolog"
)

// mismatch names an artifact that the step's result was made from, and that has since been replaced or removed.
func (p *plan) mismatch(s *step) string {
	inputs := s.result.Basis.Inputs
	for _, kind := range slices.Sorted(maps.Keys(inputs)) {
		if maker := p.maker[kind]; maker == nil || maker.result == nil || maker.result.Outputs[kind] != inputs[kind] {
			return kind
		}
	}
	return ""
}

// current reports whether the step has a result that agrees with all those above it.
func (p *plan) current(s *step) bool {
	return !slices.ContainsFunc(append(p.ancestors(s), s), func(a *step) bool { return a.result == nil || p.mismatch(a) != "" })
}

// checkInputs refuses to run a step on results that are missing, damaged or
// do not belong together. The results of those in pending are yet to be made.
func (r *run) checkInputs(s *step, pending []*step) error {
	for _, a := range r.ancestors(s) {
		if slices.Contains(pending, a) {
			continue
		}
		if problem := r.unusable(a, s, pending); problem != "" {
			mend := r.Command + " --until " + r.chosen[len(r.chosen)-1].name()
			if r.chosen[len(r.chosen)-1] == r.steps[len(r.steps)-1] {
				mend = r.Command
			}
			return usagef("`%s` needs the %s from `%s`, %s; mend that with `%s`", s.name(), a.ports.Makes[0], a.name(), problem, mend)
		}
	}
	return nil
}

func (r *run) unusable(a, reader *step, pending []*step) string {
	if a.result == nil && a.damage == nil {
		return "which has not run yet"
	}
	if a.result == nil || slices.Contains(r.parents(reader), a) {
		if err := r.verify(a); err != nil {
			return "but " + err.Error()
		}
	}
	if kind := r.mismatch(a); kind != "" {
		return "which does not belong with the " + kind + " on disk"
	}
	for _, parent := range r.parents(a) {
		if slices.Contains(pending, parent) {
			return "which would not belong with the new " + parent.ports.Makes[0]
		}
	}
	return ""
}

// checkSelection finds, before anything is written, whether the chosen steps can
// do without the others.
func (r *run) checkSelection(ctx context.Context) error {
	skipped := slices.DeleteFunc(r.ancestors(r.chosen...), func(s *step) bool { return slices.Contains(r.chosen, s) })
	if len(skipped) == 0 {
		return nil
	}
	var pending []*step
	for _, s := range r.chosen {
		if err := r.checkInputs(s, pending); err != nil {
			return err
		}
		// Facts take time to gather, so only the steps that others stand on are asked whether they would run.
		if slices.Contains(r.ancestors(r.chosen...), s) && len(r.whyWouldRun(ctx, s, pending)) > 0 {
			pending = append(pending, s)
		}
	}
	r.warnOfStale(ctx, skipped)
	return nil
}

func (r *run) warnOfStale(ctx context.Context, skipped []*step) {
	for _, s := range skipped {
		if changes := strings.Join(r.changesSince(ctx, s, s.result.Basis), "; "); changes != "" {
			warning := fmt.Sprintf("`%s` is stale (%s), and its %s is used as it is on disk", s.name(), changes, s.ports.Makes[0])
			zerolog.Ctx(ctx).Warn().Msg(warning)
			r.staleInputs = append(r.staleInputs, warning)
		}
	}
}
