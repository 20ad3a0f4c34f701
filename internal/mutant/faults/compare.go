package faults

import (
	"context"
	"fmt"

	"github.com/bits-and-blooms/bitset"
	"github.com/rs/zerolog"

	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
)

// manyHangs is how many timeouts on one version earn the user an explanation of the wait.
const manyHangs = 4

// A comparison holds what the original did on each test.
type comparison struct {
	Job
	expected []measure.Behaviour

	done, total int
}

func (c *comparison) learn(ctx context.Context, original string) error {
	c.expected = make([]measure.Behaviour, c.Suite.Len)
	return c.run(ctx, original, func(test int, b measure.Behaviour) { c.expected[test] = b })
}

// differences returns the tests on which a binary behaves otherwise than the
// original. Each gets the whole timeout, since only that tells slow from hung.
func (c *comparison) differences(ctx context.Context, binary, name string) (*bitset.BitSet, error) {
	differing, hangs := bitset.New(uint(c.Suite.Len)), 0
	err := c.run(ctx, binary, func(test int, b measure.Behaviour) {
		want := c.expected[test]
		if b.Output == want.Output && (c.OutputOnly || b.Ending == want.Ending) {
			return
		}
		differing.Set(uint(test))
		if b.Ending.Kind != process.TimedOut {
			return
		}
		hangs++
		if hangs == manyHangs {
			zerolog.Ctx(ctx).Warn().Msgf("%s keeps hanging, and each such test takes %v; a lower timeout shortens the wait", name, c.Settings.Timeout)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", name, err)
	}
	return differing, nil
}

func (c *comparison) run(ctx context.Context, binary string, visit func(test int, b measure.Behaviour)) error {
	return measure.Observe(ctx, c.Program, binary, c.Settings, c.Suite.Form, c.Suite.Tests, c.workers(), func(test int, b measure.Behaviour) {
		visit(test, b)
		c.done++
		if c.Progress != nil {
			c.Progress(c.done, c.total)
		}
	})
}
