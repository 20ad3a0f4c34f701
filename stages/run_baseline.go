package stages

import (
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cover/impact"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/run/measure"
)

// describeBuild begins the baseline of a session, with all that is known before the tests run.
func describeBuild(c *stage.Context, session *measure.Session) (*impact.Baseline, error) {
	program := session.Job().Program
	baseline, err := impact.Describe(c, program)
	if err != nil {
		return nil, err
	}
	baseline.Scope = session.Scope()
	if job := session.Job(); job.Settings.MayPersist(program, job.Suite) {
		baseline.Imprecise = "in persistent mode an input may rely on code that only an earlier one ran"
	}
	if program.Setup != "" {
		baseline.Setup = program.Setup + " " + session.SettingsID()
	}
	return baseline, nil
}

// inheritResults gives the session the last build's results of the tests that the edits since cannot affect.
func inheritResults(c *stage.Context, session *measure.Session, shard measure.Shard, now *impact.Baseline) error {
	if c.Previous == "" || c.Force || c.Disputed != "" {
		return nil
	}
	log := zerolog.Ctx(c)
	old, err := artifact.Baseline.Read(c.Previous)
	if err != nil {
		log.Info().Msgf("nothing is carried over: %v", err)
		return nil
	}
	if old.Scope == now.Scope {
		return nil
	}
	carrier, causes := impact.NewCarrier(old, now, session.Job().Suite.Form)
	if carrier == nil {
		log.Info().Msg("every test runs again: " + strings.Join(causes, "; "))
		return nil
	}
	return session.Inherit(c, old.Scope, shard, func(_ int, old measure.Stored) (measure.Run, bool) {
		if old.Stale != "" {
			return old.Run, false
		}
		return carrier.Carry(old.Run)
	})
}

// completeBaseline adds what is known once the tests have run.
func completeBaseline(c *stage.Context, b *impact.Baseline, session *measure.Session, found *measure.Findings) (err error) {
	job := session.Job()
	b.Files, err = impact.TakeInventory(c, job.Program, job.Suite, c.Own())
	if err != nil {
		return err
	}
	readers, err := session.Readers(found)
	if err != nil {
		return err
	}
	b.SetReaders(readers, c.Root, c.Own())
	return b.FindEarlyExits(job.Program, session.Results())
}
