package stages

import (
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/cover/impact"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/mutate"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// Mutating returns a pipeline for a preview, and the name of the step at its end that tests the mutants of the changed lines.
// That step has the options of the pipeline's mutate, and a cache of its own.
func Mutating(p *spec.Pipeline, changed impact.Changed, found *[]mutant.Mutant) (*spec.Pipeline, string) {
	options := &mutatingOptions{mutateOptions: mutateStage.Defaults().(*mutateOptions), changed: changed, found: found}
	for _, step := range p.Steps {
		if o, ok := step.Options.(*mutateOptions); ok {
			options.mutateOptions = o
		}
	}
	longer, last := *p, spec.Step{Stage: &stage.Stage{Name: "mutate-change"}, Options: options}
	longer.Steps = append(slices.Clip(p.Steps), last)
	return &longer, last.Stage.Name
}

type mutatingOptions struct {
	*mutateOptions
	changed impact.Changed
	found   *[]mutant.Mutant
}

func (o *mutatingOptions) Bind(p *stage.Ports) stage.Work {
	from, measured := needOriginal(p), stage.Need(p, artifact.Coverage)
	return stage.Work{Run: func(c *stage.Context) error {
		table, tests, err := o.changed.Narrow(measured().Suite, from.tests())
		if err != nil || tests.Len == 0 {
			return err
		}
		made := &artifact.Mutation{Options: o.options(tests.Form), ID: fmt.Sprint(c.Inputs, table.Lines), Cache: pathname.Rel(c.Store, c.Cache)}
		job := from.mutationJob(c, made, table)
		job.Suite, job.Deadline = tests, o.deadline()
		m, err := mutate.Prepare(c, job)
		if errors.Is(err, mutate.ErrNoMutants) {
			return nil
		} else if err != nil {
			return mutateAdvice.add(err)
		}
		result, err := m.Run(c, mutate.Search{})
		if err != nil {
			return mutateAdvice.add(runAdvice.add(err))
		}
		// The operators judge a statement as a whole, so some of its mutants may lie on other lines.
		*o.found = slices.DeleteFunc(result.Mutants, func(m mutant.Mutant) bool {
			return !o.changed(impact.Line{Path: m.Path, Number: m.Start.Line}) && !o.changed(impact.Line{Path: m.Path, Number: m.End.Line})
		})
		return m.Prune()
	}}
}
