package impact

import (
	"cmp"
	"slices"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// Carrier turns runs of an earlier build into the runs that the next build would give.
type Carrier struct {
	effect *effect
	// moved gives, by the number of an old function, its place in its object of the next build.
	// That is -1 unless it has the same name and flow graph there.
	moved []int
	// records is reused from one profile to the next, so a Carrier serves one goroutine.
	records []gcov.Record
}

// NewCarrier compares two builds. If a difference concerns all tests, it returns the causes instead.
func NewCarrier(old, now *Baseline, form suite.Form) (*Carrier, []string) {
	e := newEffect(old, form)
	if old.Setup == "" || old.Setup != now.Setup {
		e.concernAll("more than the sources changed")
	}
	if !slices.EqualFunc(old.Sources, now.Sources, func(a, b Source) bool { return a.Path == b.Path }) {
		e.concernAll("the build reads other files")
	}
	for i := 0; i < len(old.Sources) && e.causes == nil; i++ {
		e.addChangedSource(&old.Sources[i], change{gone: now.Sources[i].Text == nil, text: now.Sources[i].Text})
	}
	if e.causes != nil {
		return nil, e.causes
	}
	return &Carrier{effect: e, moved: pairFunctions(old, now)}, nil
}

// pairFunctions relies on the two builds having the same objects in the same order, which equal setups ensure.
func pairFunctions(old, now *Baseline) []int {
	var moved []int
	for i, object := range old.Objects[:min(len(old.Objects), len(now.Objects))] {
		places := map[uint64]int{}
		for place, signature := range now.Objects[i].Signatures {
			places[signature] = place + 1
		}
		for _, signature := range object.Signatures {
			moved = append(moved, places[signature]-1)
		}
	}
	return moved
}

// Carry reports false for a run that may come out otherwise, and whose test must thus run again.
func (c *Carrier) Carry(run measure.Run) (measure.Run, bool) {
	if reason, err := c.effect.reason(run.Profiles); err != nil || reason != "" || run.Unmeasured != "" {
		return run, false
	}
	old := run.Profiles
	run.Profiles = nil
	for _, profile := range old {
		carried, ok := c.carryProfile(profile)
		if !ok {
			return run, false
		}
		run.Profiles = append(run.Profiles, carried)
	}
	slices.SortFunc(run.Profiles, slices.Compare)
	return run, true
}

func (c *Carrier) carryProfile(profile gcov.Profile) (gcov.Profile, bool) {
	all := c.records[:0]
	for record, err := range records(profile) {
		function := c.effect.baseline.number(record)
		if err != nil || function < 0 || function >= len(c.moved) || c.moved[function] < 0 {
			return nil, false
		}
		record.Function = uint64(c.moved[function])
		all = append(all, record)
	}
	slices.SortFunc(all, func(a, b gcov.Record) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Function, b.Function))
	})
	c.records = all
	carried := make(gcov.Profile, 0, len(profile))
	for _, record := range all {
		carried = record.Append(carried)
	}
	return carried, true
}
