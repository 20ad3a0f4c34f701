package impact

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// Increment is a session on today's build, beside the build that was last measured.
type Increment struct {
	*Build
	session *measure.Session
	// old is nil without a measurement, and change is nil if that is of this very build.
	old    *Baseline
	change *Change
}

// NewIncrement begins the baseline of a session, with all that is known before the tests run. The folder store is covpipe's own.
func NewIncrement(ctx context.Context, session *measure.Session, store string, old *Baseline) (*Increment, error) {
	now, err := Describe(ctx, session.Job().Program, store, old)
	if err != nil {
		return nil, err
	}
	now.Scope = session.Scope()
	if now.Setup != "" {
		now.Setup += " " + session.SettingsID()
	}
	return &Increment{Build: now, session: session, old: old}, nil
}

// judge visits each test that the last measurement has a result of. With carry, the session gets those that still hold.
func (in *Increment) judge(ctx context.Context, shard measure.Shard, carry bool, visit func(int, measure.Stored, Concern)) error {
	if in.old == nil {
		return nil
	}
	if in.old.Scope != in.Scope {
		in.change = Compare(in.old, in.Build, in.session.Job().Suite.Form)
		if carry && in.change.Cause != "" {
			zerolog.Ctx(ctx).Info().Msg("every test runs again: " + in.change.Cause)
		}
	}
	return in.session.Inherit(ctx, in.old.Scope, shard, func(test int, old measure.Stored) (measure.Run, bool) {
		concern := in.change.Concern(old)
		visit(test, old, concern)
		if !carry || in.change == nil || concern.Reason != "" {
			return old.Run, false
		}
		return in.change.Carry(old.Run), true
	})
}

// Carry gives the session the results that the change cannot affect.
func (in *Increment) Carry(ctx context.Context, shard measure.Shard) error {
	if in.old != nil && in.old.Scope == in.Scope {
		return nil
	}
	return in.judge(ctx, shard, true, func(int, measure.Stored, Concern) {})
}

// Answer is the tests that a change can affect.
type Answer struct {
	Tests []Affected
	// Total is the size of today's suite.
	Total int
	Form  suite.Form
	// Cause, if set, is why every test is named. It may be set beforehand.
	Cause   string
	Program *build.Program
	Build   *Build
}

// Affected is a test, and the reason why it is named.
type Affected struct {
	suite.Test
	Reason string
}

// Ask fills in the answer, and leaves the session as it is.
func (in *Increment) Ask(ctx context.Context, a *Answer) error {
	tests := in.session.Job().Suite
	reasons := slices.Repeat([]string{"it is new or changed"}, tests.Len)
	err := in.judge(ctx, measure.Shard{}, false, func(test int, _ measure.Stored, c Concern) { reasons[test] = c.Reason })
	if err != nil {
		return err
	}
	a.Total, a.Form, a.Program, a.Build = tests.Len, tests.Form, in.program, in.Build
	if in.change != nil {
		a.Cause = cmp.Or(a.Cause, in.change.Cause)
	}
	index := 0
	for test, err := range tests.Tests {
		if err != nil {
			return err
		}
		if reason := cmp.Or(reasons[index], a.Cause); reason != "" {
			a.Tests = append(a.Tests, Affected{test, reason})
		}
		index++
	}
	return nil
}

// A risk is what suggests that a test will fail.
type risk struct {
	failed bool
	// entered counts the changed functions that it entered.
	entered int
	time    time.Duration
}

// risks has no entry for a test that is new.
type risks map[int]risk

// Retest is Carry for one who waits for failures. Every test that failed runs again, and the riskiest tests run first.
func (in *Increment) Retest(ctx context.Context, shard measure.Shard) error {
	r := risks{}
	err := in.judge(ctx, shard, true, func(test int, old measure.Stored, concern Concern) {
		if concern.Reason != "" || old.Fails() {
			r[test] = risk{old.Fails(), concern.Entered, old.Time}
		}
	})
	if err != nil {
		return err
	}
	err = in.session.Inherit(ctx, in.Scope, measure.Shard{}, func(test int, stored measure.Stored) (measure.Run, bool) {
		if stored.Fails() {
			r[test] = risk{failed: true, time: stored.Time}
			in.session.RunAgain(test)
		}
		return stored.Run, false
	})
	var missing []int
	for test := range in.session.Job().Suite.Len {
		if !in.session.Has(test) {
			missing = append(missing, test)
		}
	}
	slices.SortStableFunc(missing, r.compare)
	const mostOrdered = 10_000
	in.session.RunFirst(missing[:min(len(missing), mostOrdered)])
	return err
}

// compare puts the tests that failed first, then new tests, then those that enter most of the change.
func (r risks) compare(a, b int) int {
	rank := func(test int) int {
		switch risk, known := r[test]; {
		case risk.failed:
			return 0
		case !known:
			return 1
		}
		return 2
	}
	return cmp.Or(rank(a)-rank(b), r[b].entered-r[a].entered, cmp.Compare(r[a].time, r[b].time))
}
