package grow

import (
	"cmp"
	"math/bits"
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
)

// Budgets, in runs.
const (
	// solveBudget is for solving a comparison directly, which mostly succeeds or gives up far sooner.
	solveBudget = 120
	// The budget for climbing doubles with each attempt on a site, from the first to the last.
	firstClimb, lastClimb = 30, 240
	// briefBudget is for one move of a climb.
	briefBudget = 12
)

const (
	// After so many attempts on a site that came no closer, the search also starts from other runs, and then takes detours.
	restartAfter, detourAfter = 2, 4
	// An attempt has come closer if it leaves less than this share of the distance.
	closerShare = 0.99
)

// pursue makes one attempt to send a comparison the way that it has never gone.
func (sr *searcher) pursue() {
	sr.targets.open = slices.DeleteFunc(sr.targets.open, func(s *site) bool { return s.wanted() == nil })
	if len(sr.targets.open) == 0 {
		sr.explore()
		return
	}
	s := slices.MinFunc(sr.targets.open, func(a, b *site) int { return cmp.Compare(a.price(), b.price()) })
	wanted := s.wanted()
	o := objective{site: s.id, hit: anyHit, want: wanted[0]}
	if s.failures > 0 && sr.OneIn(2) {
		o.want = random.Pick(sr.Source, wanted)
	}
	before, from := s.closest[o.want].distance, s.closest[o.want].testRun
	if s.failures >= restartAfter && sr.OneIn(2) { // The closest run may be a dead end.
		from = s.sample
	}
	climbing := min(firstClimb<<min(s.attempts, bits.Len(lastClimb)), lastClimb)
	s.attempts++
	s.failures++
	s.pay(climbing) // Paying in advance keeps the other searchers from all choosing this site.

	if s.failures >= detourAfter && sr.OneIn(3) {
		sr.budget = climbing
		sr.detour(from, o)
	} else {
		if distance := o.distance(from); s.attempts > 1 {
			from = sr.trim(from, func(t *testRun) bool { return o.distance(t) <= distance })
			s.pay(trimBudget - sr.budget)
		}
		sr.budget = solveBudget
		from = sr.solve(from, o, nil)
		s.pay(solveBudget - sr.budget)
		sr.budget = climbing
		sr.climb(from, o, s)
	}
	s.pay(-min(sr.budget, climbing-1))
	if s.closest[o.want].distance < closerShare*before { // Progress earns another attempt soon.
		s.failures = 0
		s.pay(-s.spent / 2)
	}
}

// climb is hill climbing: it keeps each random move that does not widen the objective's gap. That finds counts, flags
// and states, which no single variable moves in a straight line. It ends early if another searcher settles the target.
func (sr *searcher) climb(t *testRun, o objective, target *site) *testRun {
	for !sr.exhausted() && target.wanted() != nil && o.distance(t) > 0 {
		budget := sr.budget
		next := sr.move(t, o)
		if next != nil && o.distance(next) <= o.distance(t) && next.cost() <= 2*t.cost() {
			t = next
		}
		sr.budget = min(sr.budget, budget-1) // A move that finds nothing to run must not be free.
	}
	return t
}

// move makes one change to a run that reaches the objective's comparison. It may return nil.
func (sr *searcher) move(t *testRun, o objective) *testRun {
	if !sr.OneIn(4) {
		if input, ok := sr.afterNextFavoured(t.input, sr.targets.sites[o.site]); ok {
			return sr.try(input, t, false)
		}
	}
	return random.Weighted(sr.Source, moves)(sr, t, o)
}

var moves = []random.Option[func(sr *searcher, t *testRun, o objective) *testRun]{
	{Weight: 9, Item: func(sr *searcher, t *testRun, o objective) *testRun { return sr.flip(t, o.index(t), &o) }},
	{Weight: 5, Item: func(sr *searcher, t *testRun, _ objective) *testRun { return sr.vary(t, sr.Mixer) }},
	{Weight: 3, Item: (*searcher).varyLikeliest},
	{Weight: 2, Item: (*searcher).varyByOperand},
	{Weight: 1, Item: (*searcher).restart},
}

// varyLikeliest changes the variable that is likeliest to move the gap.
func (sr *searcher) varyLikeliest(t *testRun, o objective) *testRun {
	ranked := sr.rankVariables(t, o.in(t), nil)
	if len(ranked) == 0 || !ranked[0].IsScalar() {
		return sr.vary(t, sr.Mixer)
	}
	return sr.try(t.input.With(ranked[0].Path, sr.VaryScalar(ranked[0].Value, random.Pick(sr.Source, ranked).Value)), t, false)
}

// varyByOperand uses the number that the program compares with, which is the likeliest literal to help.
func (sr *searcher) varyByOperand(t *testRun, o objective) *testRun {
	c := o.in(t)
	return sr.vary(t, sr.Focused(c.Left-c.Gap))
}

// restart solves the comparison again, from a random variation.
func (sr *searcher) restart(t *testRun, o objective) *testRun {
	return sr.solveBriefly(sr.repair(sr.vary(t, sr.Mixer), t, o, nil), o)
}

// afterNextFavoured puts the items of a favoured input's lists before an input's own, with another one at each call.
// For a program that reads commands, this tries the site in each of the states that the search has found.
// Each is tried twice: as it is, and ending in the input's own last item, which often names what a command acts on.
func (sr *searcher) afterNextFavoured(input value.Value, s *site) (_ value.Value, changed bool) {
	if s.joined >= 2*sr.corpus.trimmed {
		return input, false
	}
	earlier, alike := sr.corpus.favoured[s.joined/2].short.input, s.joined%2 == 1
	s.joined++
	for i, field := range input.Items {
		before := earlier.Items[i].Items
		if field.Type != value.List || len(before) == 0 {
			continue
		}
		items := slices.Concat(before, field.Items)
		if alike {
			items[len(before)-1] = items[len(items)-1]
		}
		input, changed = input.With(value.Path{i}, sr.Fit(field.Field, items)), true
	}
	return input, changed
}

// detour is for an objective that is no longer reached once its variable changes, and where repair does not help.
// It makes the change all the same, and then climbs toward each earlier comparison that now goes otherwise.
func (sr *searcher) detour(from *testRun, o objective) {
	c := o.in(from)
	step := o.aim(c) - c.Gap
	variables := sr.rankVariables(from, c, nil)
	// Of the changes that might close the gap, take the one that stays on the way for longest.
	t, furthest := from, -1
	for _, v := range variables[:min(len(variables), mostVariables)] {
		changed := sr.try(from.input.With(v.Path, sr.Shift(v.Value, step*random.Pick(sr.Source, []float64{1, 1, 1, -1}))), from, false)
		if missed, found := sr.criticalBranch(changed, from, o); found && o.in(changed) == nil && missed.index(from) > furthest {
			t, furthest = changed, missed.index(from)
		}
	}
	for o.in(t) == nil && !sr.exhausted() {
		missed, found := sr.criticalBranch(t, from, o)
		if !found {
			return
		}
		sr.budget--
		t = sr.climb(t, missed, sr.targets.sites[o.site])
	}
}

// solveBriefly leaves most of the budget for other moves.
func (sr *searcher) solveBriefly(t *testRun, o objective) *testRun {
	reserve := max(sr.budget-briefBudget, 0)
	sr.budget -= reserve
	defer func() { sr.budget += reserve }()
	return sr.solve(t, o, nil)
}
