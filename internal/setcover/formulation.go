package setcover

import (
	"slices"

	"covpipe/internal/setcover/model"
)

// formulation is a way to state the residual as a model. Its models share their goals, and so their prices.
type formulation struct {
	template     model.Model
	cost, weight func(test int) int64
}

func (r *residual) formulation(template model.Model, cost, weight func(test int) int64) formulation {
	template.Goals = slices.Clone(r.goals)
	return formulation{template: template, cost: cost, weight: weight}
}

func (f formulation) test(test int) model.Test {
	return model.Test{ID: int32(test), Cost: f.cost(test), Weight: f.weight(test)}
}

// mostGoals has as its value the number of the suite's goals that are lost within the limit.
func (r *residual) mostGoals() formulation {
	return r.formulation(model.Model{Partial: true, Limit: r.kept.room()}, free, r.problem.weight)
}

// lightestCover has as its value the weight of a pick that keeps every goal.
func (r *residual) lightestCover() formulation {
	return r.formulation(model.Model{Base: r.kept.weight, Limit: model.NoLimit}, r.problem.weight, free)
}

// cheapestCover has as its value the cost of a pick that keeps every goal within the limit.
func (r *residual) cheapestCover() formulation {
	return r.formulation(model.Model{Base: r.kept.Cost, Limit: r.kept.room()}, r.problem.cost, r.problem.weight)
}

func free(int) int64 { return 0 }

// model holds the listed tests.
func (r *residual) model(f formulation) *model.Model {
	m := f.template
	m.Tests = make([]model.Test, len(r.tests))
	for i, test := range r.tests {
		m.Tests[i] = f.test(test)
	}
	return m.Link(r.goalsOf)
}
