// Package decode turns a suite's runs into measurements, on all cores.
package decode

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/text"
)

// ErrNoneMeasured says that every test was unmeasured.
var ErrNoneMeasured = errors.New("no test was measured")

// Runs yields a measurement for each run, in order, which is valid until the next. It may end with ErrNoneMeasured.
func Runs(ctx context.Context, d *coverage.Decoder, runs iter.Seq2[measure.Run, error], jobs int) iter.Seq2[coverage.Measurement, error] {
	return func(yield func(coverage.Measurement, error) bool) {
		reasons := map[string]bool{}
		for m, err := range inParallel(ctx, runs, jobs, func(m *coverage.Measurement, run measure.Run) error { return decodeOne(d, m, run) }) {
			reasons[m.Unmeasured.String()] = true
			if !yield(m, err) || err != nil {
				return
			}
		}
		if !reasons[""] {
			yield(coverage.Measurement{}, fmt.Errorf("%w (%s)", ErrNoneMeasured, text.Some(slices.Sorted(maps.Keys(reasons)), 5)))
		}
	}
}

func decodeOne(d *coverage.Decoder, m *coverage.Measurement, run measure.Run) error {
	counts := slices.Grow(m.Runs[:0], len(run.Profiles))[:len(run.Profiles)]
	*m = coverage.Measurement{Unmeasured: run.Unmeasured, Failed: run.Failed, Partial: run.Partial, Status: run.Status, Runs: counts}
	for i, profile := range run.Profiles {
		err := d.DecodeInto(&counts[i], profile)
		if errors.Is(err, coverage.ErrNegativeCount) {
			m.Unmeasured, m.Runs = unmeasured.NegativeCount, nil
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
