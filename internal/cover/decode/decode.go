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

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/text"
)

// ErrNoneMeasured says that every test was unmeasured.
var ErrNoneMeasured = errors.New("no test was measured")

// These bound the counters and the runs that are decoded at once, and so the memory that they grow to.
const batchBytes, batchRuns = 256 << 10, 256

// Measurements are those of a suite's runs, in order. Each is valid until the next. They may end with ErrNoneMeasured.
type Measurements = iter.Seq2[coverage.Measurement, error]

// Counts fills in each measurement's Runs.
func Counts(ctx context.Context, d *coverage.Decoder, runs iter.Seq2[measure.Run, error], jobs int) Measurements {
	return each(ctx, runs, jobs, func(m *coverage.Measurement, profiles []gcov.Profile) error {
		return decodeAll(&m.Runs, profiles, d.DecodeInto)
	})
}

// Reach fills in each measurement's Reached.
func Reach(ctx context.Context, d *coverage.Decoder, runs iter.Seq2[measure.Run, error], jobs int) Measurements {
	return each(ctx, runs, jobs, func(m *coverage.Measurement, profiles []gcov.Profile) error {
		return decodeAll(&m.Reached, profiles, d.ReachInto)
	})
}

// decodeAll reuses the space of the list, and leaves it empty after an error.
func decodeAll[T any](list *[]T, profiles []gcov.Profile, decode func(*T, gcov.Profile) error) error {
	*list = lists.Resized(*list, len(profiles))
	for i, profile := range profiles {
		if err := decode(&(*list)[i], profile); err != nil {
			*list = nil
			return err
		}
	}
	return nil
}

type filler = func(*coverage.Measurement, []gcov.Profile) error

func each(ctx context.Context, runs iter.Seq2[measure.Run, error], jobs int, fill filler) Measurements {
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
			next = lists.Resized(next, len(batch))
			decoding := startDecoding(fill, next, batch, jobs)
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
			if (size >= batchBytes || len(batch) >= batchRuns) && len(batch) >= least {
				if !yield(batch, nil) {
					return
				}
				batch, size = make([]measure.Run, 0, len(batch)), 0
			}
		}
		yield(batch, nil)
	}
}

func startDecoding(fill filler, measurements []coverage.Measurement, runs []measure.Run, jobs int) *errgroup.Group {
	group := new(errgroup.Group)
	for job := range jobs {
		group.Go(func() (err error) {
			for i := len(runs) * job / jobs; i < len(runs)*(job+1)/jobs && err == nil; i++ {
				err = decodeOne(fill, &measurements[i], runs[i])
			}
			return err
		})
	}
	return group
}

func decodeOne(fill filler, m *coverage.Measurement, run measure.Run) error {
	m.Unmeasured, m.Failed, m.Partial, m.Status = run.Unmeasured, run.Failed, run.Partial, run.Status
	err := fill(m, run.Profiles)
	if errors.Is(err, coverage.ErrNegativeCount) {
		m.Unmeasured, err = unmeasured.NegativeCount, nil
	}
	return err
}
