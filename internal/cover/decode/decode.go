// Package decode turns a suite's runs into measurements, on all cores.
package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/text"
)

// ErrNoneMeasured says that every test was unmeasured.
var ErrNoneMeasured = errors.New("no test was measured")

// batchBytes bounds the counters that are decoded at once, and so the memory that they grow to.
const batchBytes = 128 << 10

// Runs yields a measurement for each run, in order, which is valid until the next. It may end with ErrNoneMeasured.
func Runs(ctx context.Context, d *coverage.Decoder, runs iter.Seq2[measure.Run, error], jobs int) iter.Seq2[coverage.Measurement, error] {
	return func(yield func(coverage.Measurement, error) bool) {
		reasons := map[string]bool{}
		yieldAll := func(measurements []coverage.Measurement) bool {
			for _, m := range measurements {
				reasons[m.Unmeasured.String()] = true
				if !yield(m, nil) {
					return false
				}
			}
			return true
		}
		// One batch is decoded while the last is yielded, and the two lists take turns.
		var decoded, next []coverage.Measurement
		for batch, err := range batches(runs, jobs) {
			next = slices.Grow(next[:0], len(batch))[:len(batch)]
			decoding := startDecoding(d, next, batch, jobs)
			wanted := yieldAll(decoded)
			err = cmp.Or(decoding.Wait(), err, ctx.Err())
			if !wanted {
				return
			}
			if err != nil {
				yield(coverage.Measurement{}, err)
				return
			}
			decoded, next = next, decoded
		}
		if yieldAll(decoded) && !reasons[""] {
			yield(coverage.Measurement{}, fmt.Errorf("%w (%s)", ErrNoneMeasured, text.Some(slices.Sorted(maps.Keys(reasons)), 5)))
		}
	}
}

func batches(runs iter.Seq2[measure.Run, error], least int) iter.Seq2[[]measure.Run, error] {
	return func(yield func([]measure.Run, error) bool) {
		var batch []measure.Run
		size := 0
		for run, err := range runs {
			if err != nil {
				yield(nil, err)
				return
			}
			batch = append(batch, run)
			for _, profile := range run.Profiles {
				size += len(profile)
			}
			if size >= batchBytes && len(batch) >= least {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		yield(batch, nil)
	}
}

func startDecoding(d *coverage.Decoder, measurements []coverage.Measurement, runs []measure.Run, jobs int) *errgroup.Group {
	group := new(errgroup.Group)
	for job := range jobs {
		group.Go(func() (err error) {
			for i := len(runs) * job / jobs; i < len(runs)*(job+1)/jobs && err == nil; i++ {
				err = decodeOne(d, &measurements[i], runs[i])
			}
			return err
		})
	}
	return group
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
