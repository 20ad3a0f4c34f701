package faults

import (
	"context"
	"time"

	"github.com/bits-and-blooms/bitset"
	"github.com/rs/zerolog"

	"covpipe/internal/measure"
	"covpipe/internal/text"
)

// A version that loops for ever must not cost the whole timeout on every test.
// So a test that the original finishes within quickLimit gets only overdueLimit
// at first. Overdue tests then get the whole timeout after all, unless there
// are many and a sample of them all use it up: only then are the rest taken to
// hang too. A version never counts as found on the short limit alone.
const (
	quickLimit   = 25 * time.Millisecond
	overdueLimit = 20 * quickLimit
	manyOverdue  = 16
	hangSample   = 4
)

// timedOut is what measure.Observe reports of a test that it had to stop.
var timedOut = measure.Behaviour{Ending: "timeout"}

// learn runs the original for the first time.
func (c *comparison) learn(ctx context.Context, original string) (err error) {
	keep := func(test uint, b measure.Behaviour) {
		c.expected[test] = b
		c.advance()
	}
	slow := c.noTests().Complement()
	if c.Settings.Timeout > overdueLimit {
		if slow, err = c.runBriefly(ctx, original, slow, quickLimit, keep); err != nil {
			return err
		}
	}
	c.quick = slow.Complement()
	return c.run(ctx, original, slow, c.Settings.Timeout, keep)
}

// runBriefly visits the tests that end within the limit, and returns the others.
func (c *comparison) runBriefly(ctx context.Context, binary string, tests *bitset.BitSet, limit time.Duration, visit visitor) (*bitset.BitSet, error) {
	overdue := c.noTests()
	return overdue, c.run(ctx, binary, tests, limit, func(test uint, b measure.Behaviour) {
		if b == timedOut {
			overdue.Set(test)
		} else {
			visit(test, b)
		}
	})
}

// differences returns the tests on which a version behaves otherwise than the original.
func (c *comparison) differences(ctx context.Context, v compiled) (*bitset.BitSet, error) {
	differing := c.noTests()
	note := c.noting(differing)
	overdue, err := c.runBriefly(ctx, v.binary, c.quick, overdueLimit, note)
	if err == nil && overdue.Count() > manyOverdue {
		err = c.settleHangs(ctx, v, overdue, note)
	}
	if err != nil {
		return nil, err
	}
	return differing, c.run(ctx, v.binary, overdue.Union(c.quick.Complement()), c.Settings.Timeout, note)
}

// settleHangs visits a sample of the overdue tests, or all if the sample
// hangs, and takes those that it visits out of the set.
func (c *comparison) settleHangs(ctx context.Context, v compiled, overdue *bitset.BitSet, visit visitor) error {
	tests := overdue.AsSlice(make([]uint, overdue.Count()))
	sample := c.noTests()
	for i := range hangSample {
		sample.Set(tests[i*(len(tests)-1)/(hangSample-1)])
	}
	overdue.InPlaceDifference(sample)
	allHang := true
	err := c.run(ctx, v.binary, sample, c.Settings.Timeout, func(test uint, b measure.Behaviour) {
		allHang = allHang && b == timedOut
		visit(test, b)
	})
	if err != nil || !allHang {
		return err
	}
	zerolog.Ctx(ctx).Info().Msgf("version %s hangs: %d tests used up the timeout, so %s that ran for %v count as timed out too",
		v.name, hangSample, text.Count(int(overdue.Count()), "other"), overdueLimit)
	for test := range overdue.EachSet() {
		visit(test, timedOut)
	}
	overdue.ClearAll()
	return nil
}
