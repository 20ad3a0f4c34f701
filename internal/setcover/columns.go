package setcover

import (
	"cmp"
	"slices"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

const pricingRounds = 8

var pricingEffort = relax.Effort{Steps: 250, Patience: 5, StepSize: 0.1}

// listMore lists more tests, if some are left out: at best all of them.
func (s *solver) listMore(f formulation) {
	if !s.rest.whole {
		s.generateColumns(f)
		s.rest.listAll(s.ctx)
	}
}

// generateColumns finds the prices that suit the shortlist. They show which
// other tests belong on it, and give a bound that holds for all tests.
func (s *solver) generateColumns(f formulation) {
	r, meter := s.rest, model.NewMeter(s.ctx)
	for round := 0; round < pricingRounds && s.best.value() != s.bound && !meter.Stopped(); round++ {
		m := r.model(f)
		relax.Guess(m)
		found := model.Solution{Value: s.modelValue(s.best.value())}
		result := relax.Solve(m, found.Value, pricingEffort, meter)
		local.Round(m, result.Shares, &found, meter)
		if found.IDs != nil {
			s.consider(found.IDs)
		}
		listedBound := result.Bound()
		profitable := r.price(f, result, meter)
		if meter.Stopped() {
			return
		}
		s.tighten(s.modelValue(result.Bound()))
		s.report()
		if r.extend(s.ctx, profitable, r.room/4) != nil || result.Bound() == listedBound {
			return
		}
	}
}

// price makes the result's bound hold for the tests that are not listed too, and
// returns those that are worth more than they cost, best first.
func (r *residual) price(f formulation, result *relax.Result, meter *model.Meter) []candidate {
	type priced struct {
		candidate
		reduced float64
	}
	prices := make([]float64, len(r.renumber))
	for goal, number := range r.renumber {
		if number >= 0 {
			prices[goal] = f.template.Goals[number].Price
		}
	}
	var profitable []priced
	for i := 0; i < len(r.candidates) && !meter.Stopped(); i++ {
		test := int(r.candidates[i].test)
		if r.listed[test] {
			continue
		}
		if reduced := result.Admit(f.test(test), r.problem.Matrix.row(test).totalPrice(prices)); reduced < 0 {
			profitable = append(profitable, priced{r.candidates[i], reduced})
		}
	}
	slices.SortFunc(profitable, func(a, b priced) int { return cmp.Or(cmp.Compare(a.reduced, b.reduced), int(a.test)-int(b.test)) })
	candidates := make([]candidate, len(profitable))
	for i, b := range profitable {
		candidates[i] = b.candidate
	}
	return candidates
}
