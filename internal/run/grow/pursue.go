package grow

import (
	"cmp"
	"slices"

	"covpipe/internal/suite/inputs/csource"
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

// pursue makes one attempt to send a comparison the way that it has never gone.
func (l *lane) pursue() {
	l.targets.open = slices.DeleteFunc(l.targets.open, func(s *site) bool { return s.wanted() == nil })
	if len(l.targets.open) == 0 {
		l.explore()
		return
	}
	s := slices.MinFunc(l.targets.open, func(a, b *site) int { return cmp.Compare(a.price(), b.price()) })
	wanted := s.wanted()
	g := goal{site: s.id, hit: anyHit, want: wanted[0]}
	if s.failures > 0 && l.oneIn(2) {
		g.want = pick(&l.mutator, wanted)
	}
	before, from := s.closest[g.want].distance, s.closest[g.want].trial
	if s.failures > 1 && l.oneIn(2) { // The closest trial may be a dead end.
		from = s.sample
	}
	climbing := min(firstClimb<<min(s.attempts, 8), lastClimb)
	s.attempts++
	s.failures++
	s.pay(climbing) // Paying in advance keeps the other lanes from all choosing this site.

	if s.failures > 3 && l.oneIn(3) {
		l.budget = climbing
		l.detour(from, g)
	} else {
		if distance := g.distance(from); s.attempts > 1 {
			from = l.trim(from, func(t *trial) bool { return g.distance(t) <= distance })
			s.pay(trimBudget - l.budget)
		}
		l.budget = solveBudget
		from = l.solve(from, g, nil)
		s.pay(solveBudget - l.budget)
		l.budget = climbing
		l.climb(from, g, s)
	}
	s.pay(-min(l.budget, climbing-1))
	if s.closest[g.want].distance < 0.99*before { // Progress earns another attempt soon.
		s.failures = 0
		s.pay(-s.spent / 2)
	}
}

// climb changes a trial in many ways, and keeps each change that does not widen the goal's gap. That finds counts, flags
// and states, which no single variable moves in a straight line. It ends early if another lane settles the target.
func (l *lane) climb(t *trial, g goal, target *site) *trial {
	for !l.exhausted() && target.wanted() != nil && g.distance(t) > 0 {
		budget := l.budget
		next := l.move(t, g)
		if next != nil && g.distance(next) <= g.distance(t) && next.cost() <= 2*t.cost() {
			t = next
		}
		l.budget = min(l.budget, budget-1) // A move that finds nothing to run must not be free.
	}
	return t
}

// move makes one change to a trial that reaches the goal's comparison. It may return nil.
func (l *lane) move(t *trial, g goal) *trial {
	if l.oneIn(3) {
		if input, ok := l.afterNextFinder(t.input, l.targets.sites[g.site]); ok {
			return l.try(input, t, false)
		}
	}
	c := g.in(t)
	switch n := l.IntN(20); {
	case n < 9:
		return l.flip(t, g.index(t), &g)
	case n == 9:
		return l.solveBriefly(l.repair(l.vary(t, &l.mutator), t, g, nil), g)
	case n < 13:
		if ranked := l.rankVariables(t, c, nil); len(ranked) > 0 && ranked[0].shape.isScalar() {
			v := ranked[0]
			return l.try(t.input.with(v.path, l.changeScalar(v.value, pick(&l.mutator, ranked).value)), t, false)
		}
	case n < 15: // The number that the program compares with is the likeliest literal to help.
		focused, operand := l.mutator, c.Left-c.Gap
		focused.hints.Numbers = []csource.Number{{Int: csource.Truncate(operand), Real: operand}}
		return l.vary(t, &focused)
	}
	return l.vary(t, &l.mutator)
}

// afterNextFinder puts the items of a finder's lists before an input's own, with another finder at each call.
// For a program that reads commands, this tries the site in each of the states that the search has found.
func (l *lane) afterNextFinder(input value, s *site) (_ value, changed bool) {
	if s.joined >= l.corpus.trimmed {
		return input, false
	}
	finder := l.corpus.finders[s.joined].short.input
	s.joined++
	for i, field := range input.items {
		if field.shape.kind == list {
			input, changed = input.with(path{i}, l.fit(field.shape, slices.Concat(finder.items[i].items, field.items))), true
		}
	}
	return input, changed
}

// detour is for a goal that is no longer reached once its variable changes, and where repair does not help.
// It makes the change all the same, and then climbs toward each earlier comparison that now goes otherwise.
func (l *lane) detour(from *trial, g goal) {
	c := g.in(from)
	step := g.aim(c) - c.Gap
	variables := l.rankVariables(from, c, nil)
	// Of the changes that might close the gap, take the one that stays on the way for longest.
	t, furthest := from, -1
	for _, v := range variables[:min(len(variables), 12)] {
		changed := l.try(from.input.with(v.path, l.shift(v.value, step*pick(&l.mutator, []float64{1, 1, 1, -1}))), from, false)
		if missed, found := l.missedTurn(changed, from, g); found && g.in(changed) == nil && missed.index(from) > furthest {
			t, furthest = changed, missed.index(from)
		}
	}
	for g.in(t) == nil && !l.exhausted() {
		missed, found := l.missedTurn(t, from, g)
		if !found {
			return
		}
		l.budget--
		t = l.climb(t, missed, l.targets.sites[g.site])
	}
}

// solveBriefly leaves most of the budget for other moves.
func (l *lane) solveBriefly(t *trial, g goal) *trial {
	reserve := max(l.budget-briefBudget, 0)
	l.budget -= reserve
	defer func() { l.budget += reserve }()
	return l.solve(t, g, nil)
}
