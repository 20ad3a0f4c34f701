package stages

import (
	"errors"
	"fmt"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/cover/impact"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/mutate"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/suite"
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
		table, tests, err := o.narrow(measured().Suite, from.tests())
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

// narrow keeps the changed lines, and the tests that run one of them.
func (o *mutatingOptions) narrow(cov coverage.Suite, all suite.Suite) (*coverage.Table, suite.Suite, error) {
	table, isChanged := *cov.Table, make([]bool, len(cov.Table.Lines))
	table.Lines = nil
	for i, line := range cov.Table.Lines {
		if isChanged[i] = o.changed(impact.LineAt(cov.Table, i)); isChanged[i] {
			table.Lines = append(table.Lines, line)
		}
	}
	var reaches []bool
	for m, err := range cov.Measurements {
		if err != nil {
			return nil, all, err
		}
		reaches = append(reaches, slices.ContainsFunc(m.Runs, func(run coverage.Counts) bool {
			return slices.ContainsFunc(run.Lines, func(line coverage.Hit) bool { return isChanged[line.Index] })
		}))
	}
	var indexes []int
	for test, class := range cov.Class {
		if reaches[class] {
			indexes = append(indexes, test)
		}
	}
	tests, err := all.Pick(indexes)
	return &table, suite.Of(all.Form, tests), err
}
