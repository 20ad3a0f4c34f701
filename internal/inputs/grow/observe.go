package grow

import (
	"covpipe/internal/run/sancov"
)

// observe takes in the trace of a run.
func (s *search) observe(t *testRun) {
	s.runs++
	if t.Finished() {
		s.result.Finished++
		if s.extremes != nil {
			s.extremes.observe(t)
		}
		if s.quickest == nil || t.Steps < s.quickest.Steps {
			s.quickest = t
		}
	}
	if t.TimedOut {
		s.timeouts++
	}
	s.addTableCases(t)
	isNew, flags := s.observeComparisons(t)
	s.corpus.observe(t, isNew, flags)
}

// observeComparisons reports whether a comparison in the program's own code had a relation for the first time.
// It returns those among them that may have set a flag, which no edge shows.
func (s *search) observeComparisons(t *testRun) (isNew bool, flags []objective) {
	for i := range t.Comparisons {
		c := &t.Comparisons[i]
		site := s.siteOf(c)
		site.left.add(c.Left)
		site.right.add(c.Left - c.Gap)
		if t.Finished() {
			r, hit := relationOf(c), uint64(1)<<c.Hit
			isNew = isNew || !site.instruction.library && (!site.seen[r] || r == equal && site.equalHits&hit == 0 && !site.equality)
			if !site.instruction.library && !site.equality && site.outcomes.some && !site.outcomes.several && !site.seen[r] {
				flags = append(flags, objective{c.Site, anyHit, r})
			}
			site.seen[r], site.next[r] = true, c.Next
			if r == equal {
				site.equalHits |= hit
			}
			site.outcomes.add(c.Next)
			site.instruction.outcomes.add(c.Next)
		}
		if !site.outcomes.several {
			s.noteApproach(site, t, c)
		}
	}
	return isNew, flags
}

// sampleAge is about how many later runs reach a site before its sample is replaced.
const sampleAge = 16

func (s *search) noteApproach(site *site, t *testRun, c *sancov.Comparison) {
	for r, best := range site.closest {
		a := approachOf(t, c, relation(r))
		if best.testRun == nil || a.distance < best.distance || a.distance == best.distance && t.Steps <= best.Steps {
			site.closest[r] = a
		}
	}
	if c.Hit == 0 {
		site.arrivals++
	}
	if site.sample == nil || c.Hit == 0 && s.OneIn(min(site.arrivals, sampleAge)*t.cost()) {
		site.sample = t
	}
}

func (s *search) siteOf(c *sancov.Comparison) *site {
	known := s.targets.sites[c.Site]
	if known != nil {
		return known
	}
	p := s.targets.instructions[instructionKey{c.PC, c.Part}]
	if p == nil {
		p = &instruction{library: c.Kind != sancov.Letter && s.program.IsLibrary(c.PC), influence: map[string]*odds{}}
		s.targets.instructions[instructionKey{c.PC, c.Part}] = p
	}
	known = &site{id: c.Site, instruction: p, equality: c.Kind == sancov.Case || c.Kind == sancov.Letter, helpful: map[objective]*odds{}}
	known.laterLetter = c.Kind == sancov.Letter && c.Part > 0
	s.targets.sites[c.Site] = known
	s.targets.open = append(s.targets.open, known)
	return known
}
