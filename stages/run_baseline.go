package stages

import (
	"cmp"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cover/impact"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/run/measure"
	"covpipe/stage"
)

// A comparison is today's build beside the one that was last measured.
type comparison struct {
	now *impact.Build
	// old is nil without a measurement, and change is nil if that is of this very build.
	old    *impact.Baseline
	change *impact.Change
}

// describeBuild begins the baseline of a session, with all that is known before the tests run.
func describeBuild(c *stage.Context, session *measure.Session) (k comparison, err error) {
	if c.Previous != "" {
		if k.old, err = artifact.Baseline.Read(c.Previous); err != nil {
			k.old = nil
			zerolog.Ctx(c).Debug().Msgf("the last measurement cannot be compared with: %v", err)
		}
	}
	c.Status("reading the compiled code")
	job := session.Job()
	if k.now, err = impact.Describe(c, job.Program, c.Store, k.old); err != nil {
		return k, err
	}
	k.now.Scope = session.Scope()
	if k.now.Setup != "" {
		k.now.Setup += " " + session.SettingsID()
	}
	return k, nil
}

// judge visits each test that the last measurement has a result of. With carry, the session gets those that still hold.
func (k *comparison) judge(c *stage.Context, session *measure.Session, shard measure.Shard, carry bool,
	visit func(test int, old measure.Stored, concern impact.Concern),
) error {
	if k.old.Scope != k.now.Scope {
		k.change = impact.Compare(k.old, k.now, session.Job().Suite.Form)
	}
	return session.Inherit(c, k.old.Scope, shard, func(test int, old measure.Stored) (measure.Run, bool) {
		concern := k.change.Concern(old)
		visit(test, old, concern)
		if !carry || k.change == nil || concern.Reason != "" {
			return old.Run, false
		}
		return k.change.Carry(old.Run), true
	})
}

// prepare gives the session the results that an edit cannot affect, if that is wanted, and returns the new baseline.
func (o *runOptions) prepare(c *stage.Context, session *measure.Session, shard measure.Shard) (*impact.Build, error) {
	k, err := describeBuild(c, session)
	if err != nil || !o.Incremental || c.Force {
		return k.now, err
	}
	risks := risks{}
	if k.old != nil && (k.old.Scope != k.now.Scope || o.tester != nil) {
		err = k.judge(c, session, shard, true, func(test int, old measure.Stored, concern impact.Concern) {
			if o.tester != nil && (concern.Reason != "" || old.Fails()) {
				risks[test] = risk{old.Fails(), concern.Entered, old.Time}
			}
		})
	}
	if k.change != nil && k.change.Cause != "" {
		zerolog.Ctx(c).Info().Msg("every test runs again: " + k.change.Cause)
	}
	if err != nil || o.tester == nil {
		return k.now, err
	}
	return k.now, risks.order(c, session)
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

// order has every test that failed run again. They come first, then new tests, then those that enter most of the change.
func (r risks) order(c *stage.Context, session *measure.Session) error {
	err := session.Inherit(c, session.Scope(), measure.Shard{}, func(test int, stored measure.Stored) (measure.Run, bool) {
		if stored.Fails() {
			r[test] = risk{failed: true, time: stored.Time}
			session.RunAgain(test)
		}
		return stored.Run, false
	})
	var missing []int
	for test := range session.Job().Suite.Len {
		if !session.Has(test) {
			missing = append(missing, test)
		}
	}
	rank := func(test int) int {
		switch risk, known := r[test]; {
		case risk.failed:
			return 0
		case !known:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(missing, func(a, b int) int {
		return cmp.Or(rank(a)-rank(b), r[b].entered-r[a].entered, cmp.Compare(r[a].time, r[b].time))
	})
	const mostOrdered = 10_000
	session.RunFirst(missing[:min(len(missing), mostOrdered)])
	return err
}
