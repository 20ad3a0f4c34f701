package setcover

import (
	"cmp"
	"slices"

	"covpipe/internal/setcover/local"
	"covpipe/internal/setcover/model"
	"covpipe/internal/setcover/relax"
)

const pricingRounds = 8

var pricingEffort = relax.Effort{Steps: 250, Patience: 5, Stride: 0.1}

// widen lists more tests, if some are left out: at best all of them.
func (s *solver) widen(form form) {
	if !s.rest.whole {
		s.generateColumns(form)
		s.rest.listAll(s.ctx)
	}
}

// generateColumns finds the prices that suit the shortlist. They show which
// other tests belong on it, and give a bound that holds for all tests.
func (s *solver) generateColumns(form form) {
	r, meter := s.rest, model.NewMeter(s.ctx)
	for round := 0; round < pricingRounds && s.best.value() != s.bound && !meter.Stopped(); round++ {
		m := r.model(form)
		relax.Guess(m)
		found := model.Solution{Value: s.translate(s.best.value())}
		result := relax.Solve(m, found.Value, pricingEffort, meter)
		if local.Round(m, result.Shares, &found, meter); found.IDs != nil {
			s.consider(found.IDs)
		}
		listedBound := result.Bound()
		bargains := r.price(form, result, meter)
		if meter.Stopped() {
			return
		}
		s.tighten(s.translate(result.Bound()))
		s.report()
		if r.extend(s.ctx, bargains, r.room/4) != nil || result.Bound() == listedBound {
			return
		}
	}
}

// price makes the result answer for the tests that are not listed too, and
// returns those that are worth more than they cost, best first.
func (r *remainder) price(form form, result *relax.Result, meter *model.Meter) []offer {
	type bargain struct {
		offer
		reduced float64
	}
	prices := make([]float64, len(r.renumber))
	for goal, number := range r.renumber {
		if number >= 0 {
			prices[goal] = form.frame.Goals[number].Price
		}
	}
	var bargains []bargain
	for i := 0; i < len(r.offers) && !meter.Stopped(); i++ {
		test := int(r.offers[i].test)
		if r.listed[test] {
			continue
		}
		if reduced := result.Admit(form.test(test), r.problem.Matrix.row(test).worth(prices)); reduced < 0 {
			bargains = append(bargains, bargain{r.offers[i], reduced})
		}
	}
	slices.SortFunc(bargains, func(a, b bargain) int { return cmp.Or(cmp.Compare(a.reduced, b.reduced), int(a.test)-int(b.test)) })
	offers := make([]offer, len(bargains))
	for i, b := range bargains {
		offers[i] = b.offer
	}
	return offers
}
