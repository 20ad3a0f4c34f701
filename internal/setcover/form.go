package setcover

import (
	"slices"

	"covpipe/internal/setcover/model"
)

// form is a way to state the remainder as a model. Its models share their goals, and so their prices.
type form struct {
	frame        model.Model
	cost, weight func(test int) int64
}

func (r *remainder) form(frame model.Model, cost, weight func(test int) int64) form {
	frame.Goals = slices.Clone(r.goals)
	return form{frame: frame, cost: cost, weight: weight}
}

func (f form) test(test int) model.Test {
	return model.Test{ID: int32(test), Cost: f.cost(test), Weight: f.weight(test)}
}

// mostGoals has as its value the number of the suite's goals that are lost within the limit.
func (r *remainder) mostGoals() form {
	return r.form(model.Model{Partial: true, Limit: r.kept.room()}, free, r.problem.weight)
}

// lightestCover has as its value the weight of a pick that keeps every goal.
func (r *remainder) lightestCover() form {
	return r.form(model.Model{Base: r.kept.weight, Limit: model.NoLimit}, r.problem.weight, free)
}

// cheapestCover has as its value the cost of a pick that keeps every goal within the limit.
func (r *remainder) cheapestCover() form {
	return r.form(model.Model{Base: r.kept.Cost, Limit: r.kept.room()}, r.problem.cost, r.problem.weight)
}

func free(int) int64 { return 0 }

// model holds the listed tests.
func (r *remainder) model(f form) *model.Model {
	m := f.frame
	m.Tests = make([]model.Test, len(r.tests))
	for i, test := range r.tests {
		m.Tests[i] = f.test(test)
	}
	return m.Link(r.goalsOf)
}
