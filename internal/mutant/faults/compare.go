package faults

import (
	"context"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"github.com/rs/zerolog"

	"covpipe/internal/cc/variant"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
)

// manyHangs is how many timeouts on one version earn the user an explanation of the wait.
const manyHangs = 4

// A comparison holds what the original did on each test.
type comparison struct {
	Job
	expected []behaviour

	done, total int
}

type behaviour struct {
	measure.Behaviour
	failed bool
}

func (c *comparison) differs(want, got behaviour) bool {
	if c.VerdictOnly {
		return got.failed && !want.failed
	}
	return got.Output != want.Output || !c.OutputOnly && got.Ending != want.Ending
}

// differences returns the tests on which a build behaves otherwise than the
// original. Each gets the whole timeout, since only that tells slow from hung.
func (c *comparison) differences(ctx context.Context, built *variant.Variant, name string) (*bitset.BitSet, error) {
	differing, hangs := bitset.New(uint(c.Suite.Len)), 0
	err := c.run(ctx, built, func(test int, b behaviour) {
		if !c.differs(c.expected[test], b) {
			return
		}
		differing.Set(uint(test))
		if b.Ending.Kind != process.TimedOut {
			return
		}
		hangs++
		if hangs == manyHangs {
			zerolog.Ctx(ctx).Warn().Msgf("%s keeps hanging, and each such test takes %v; a lower timeout shortens the wait",
				name, c.Settings.Timeout)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", name, err)
	}
	return differing, nil
}

func (c *comparison) run(ctx context.Context, built *variant.Variant, visit func(test int, b behaviour)) error {
	settings, form := c.Settings, c.Suite.Form
	settings.Env = slices.Concat(settings.Env, built.EnvFor(!form.HasVerdicts()))
	observe := func(test int, o measure.Observation) {
		visit(test, behaviour{o.Behaviour, o.Failed || !form.HasVerdicts() && o.Ending != process.Ending{Kind: process.Exited}})
		c.done++
		if c.Progress != nil {
			c.Progress(c.done, c.total)
		}
	}
	return measure.Observe(ctx, c.Program, built.Program.Binaries, settings, form, c.Suite.Tests, c.workers(), observe)
}
