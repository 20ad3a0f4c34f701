package impact

import (
	"cmp"
	"slices"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// Change is what the difference between two builds means for the tests that ran on the first. It serves one goroutine.
type Change struct {
	// Cause, if set, says why every test is concerned.
	Cause string

	old *Baseline
	// fates runs parallel to the Functions of each of the old Objects.
	fates [][]fate
	// whole says, for each old image, why all its tests are concerned. uncounted names a changed function
	// of it that a test may have left early.
	whole, uncounted []string
	// doubtsFailures says that a test which failed is concerned, whatever it entered.
	doubtsFailures bool
	// records is reused from one profile to the next.
	records []gcov.Record
}

// fate is what has become of a function.
type fate struct {
	// reason is empty unless it has changed.
	reason string
	// kept says that its counters mean the same at this place of the new build.
	kept             bool
	object, function uint64
}

// Compare finds what has changed since a build was measured.
func Compare(old *Baseline, now *Build, form suite.Form) *Change {
	switch {
	case old.Setup == "" || now.Setup == "":
		return &Change{Cause: "the code has changed, and covpipe has no record of how all of it was made"}
	case old.Setup != now.Setup:
		return &Change{Cause: "the compiler or an option of run-per-test has changed"}
	}
	c := compare(old, now)
	change := &Change{old: old, whole: c.whole, uncounted: make([]string, len(old.Images))}
	// A framework may catch a crash in a function that has counted nothing yet. A shell line often fails on purpose.
	change.doubtsFailures = form != suite.Shell && len(c.changed) > 0
	places := c.places()
	for _, o := range old.Objects {
		fates := make([]fate, len(o.Functions))
		for i, f := range o.Functions {
			var mayCall bool
			fates[i], mayCall = c.fateOf(f, &old.Units[o.Unit], places[f.Name])
			for _, image := range old.Units[o.Unit].Images {
				if mayCall {
					change.uncounted[image] = cmp.Or(change.uncounted[image], fates[i].reason)
				}
			}
		}
		change.fates = append(change.fates, fates)
	}
	if !slices.Contains(c.whole, "") {
		change.Cause = cmp.Or(c.whole...)
	}
	return change
}

type place struct{ object, function int }

// places finds the functions of the new build by name.
func (c *comparison) places() map[ID][]place {
	places := map[ID][]place{}
	for object, functions := range c.now.functions {
		for i, f := range functions {
			places[f.Name] = append(places[f.Name], place{object, i})
		}
	}
	return places
}

// fateOf looks for an old function in its own unit, and then for a global one in the same programs.
func (c *comparison) fateOf(old Function, in *Unit, places []place) (_ fate, mayCall bool) {
	unitAt := func(at place) *unit { return c.now.units[c.now.Objects[at.object].Unit] }
	i := slices.IndexFunc(places, func(at place) bool { return unitAt(at).Name == in.Name })
	if i < 0 && old.Global {
		i = slices.IndexFunc(places, func(at place) bool {
			return c.now.functions[at.object][at.function].Global && len(without(in.Images, c.imagesOf(unitAt(at)))) < len(in.Images)
		})
	}
	switch {
	case i < 0 && old.Case:
		return fate{reason: "a case whose body is gone, or has another number"}, true
	case i < 0:
		return fate{}, false // What called it has changed too.
	}
	at := places[i]
	f := c.now.functions[at.object][at.function]
	result, origin := fate{kept: f.Flow == old.Flow, object: uint64(at.object), function: uint64(at.function)}, c.changed[f.piece]
	switch {
	case f.piece != nil && f.piece.atStartup:
	case origin != nil && origin != f.piece:
		result.reason = f.String() + ", which uses " + origin.String()
	case origin != nil || !result.kept:
		result.reason = f.String()
	}
	return result, f.piece == nil || f.piece.Calls
}

// Concern is why a change can affect a test.
type Concern struct {
	// Reason is empty if it cannot. Entered counts the changed functions that the test entered.
	Reason  string
	Entered int
}

// Concern judges a test by its result on the old build. A nil Change stands for the same build.
func (c *Change) Concern(old measure.Stored) Concern {
	switch {
	case old.Stale != "":
		return Concern{Reason: "it reads " + old.Stale}
	case !old.Measured():
		return Concern{Reason: "it is unmeasured (" + old.Unmeasured.String() + ")"}
	case old.Partial:
		return Concern{Reason: "one of its processes was killed, so what that ran is not known"}
	case c == nil:
		return Concern{}
	case c.fates == nil:
		return Concern{Reason: c.Cause}
	}
	concern := Concern{Reason: c.Cause}
	for _, profile := range old.Profiles {
		concern = c.addProfile(concern, profile)
	}
	if concern.Reason == "" && old.Failed && c.doubtsFailures {
		concern.Reason = "it failed, perhaps in code that it left without a count"
	}
	return concern
}

func (c *Change) addProfile(concern Concern, profile gcov.Profile) Concern {
	units := make([]bool, len(c.old.Units))
	for record, err := range records(profile) {
		if err != nil || record.Object >= uint64(len(c.fates)) || record.Function >= uint64(len(c.fates[record.Object])) {
			return Concern{Reason: "its stored counters are damaged"}
		}
		units[c.old.Objects[record.Object].Unit] = true
		if reason := c.fates[record.Object][record.Function].reason; reason != "" {
			if concern.Entered++; concern.Reason == "" {
				concern.Reason = "it enters " + reason
			}
		}
	}
	leftEarly := len(c.old.LeftEarly) > 0 && c.old.LeftEarly[profileID(profile)]
	for image := 0; image < len(c.whole) && concern.Reason == ""; image++ {
		switch {
		case c.whole[image] != "" && c.ran(image, units, leftEarly):
			concern.Reason = c.whole[image]
		case leftEarly && c.uncounted[image] != "" && c.ran(image, units, true):
			concern.Reason = "it may have entered " + c.uncounted[image] + ", since it left some function without returning"
		}
	}
	return concern
}

// ran reports whether a test that entered these units may have run an image. One that left early may lack a witness.
func (c *Change) ran(image int, units []bool, leftEarly bool) bool {
	if !slices.Contains(units, true) {
		return true
	}
	if witnesses := c.old.Images[image].Witnesses; len(witnesses) > 0 && !leftEarly {
		return slices.ContainsFunc(witnesses, func(unit int) bool { return units[unit] })
	}
	for i, entered := range units {
		if entered && slices.Contains(c.old.Units[i].Images, image) {
			return true
		}
	}
	return false
}

// Carry turns the run of a test that has no Concern into its run on the new build.
func (c *Change) Carry(run measure.Run) measure.Run {
	old := run.Profiles
	run.Profiles = nil
	for _, profile := range old {
		run.Profiles = append(run.Profiles, c.carryProfile(profile))
	}
	slices.SortFunc(run.Profiles, slices.Compare)
	run.Profiles = slices.CompactFunc(run.Profiles, slices.Equal)
	return run
}

// carryProfile drops the counters of an initialiser that has another flow graph now.
func (c *Change) carryProfile(profile gcov.Profile) gcov.Profile {
	all := c.records[:0]
	for record := range records(profile) {
		if f := c.fates[record.Object][record.Function]; f.kept {
			record.Object, record.Function = f.object, f.function
			all = append(all, record)
		}
	}
	slices.SortFunc(all, func(a, b gcov.Record) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Function, b.Function))
	})
	c.records = all
	carried := make(gcov.Profile, 0, len(profile))
	for _, record := range all {
		carried = record.Append(carried)
	}
	return carried
}
