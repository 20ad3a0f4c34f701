package decode

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/run/measure"
)

// batchBytes bounds the counters that are decoded at once, and so the memory that they grow to.
const batchBytes = 128 << 10

// inParallel yields, in order, what fill makes of each run. fill gets an earlier value, whose space it may reuse.
func inParallel[T any](ctx context.Context, runs iter.Seq2[measure.Run, error], jobs int, fill func(*T, measure.Run) error,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		yieldAll := func(values []T) bool { return !slices.ContainsFunc(values, func(v T) bool { return !yield(v, nil) }) }
		// One batch is filled while the last is yielded, and the two lists take turns.
		var filled, next []T
		for batch, err := range batches(runs, jobs) {
			next = slices.Grow(next[:0], len(batch))[:len(batch)]
			filling := startFilling(next, batch, jobs, fill)
			wanted := yieldAll(filled)
			err = cmp.Or(filling.Wait(), err, ctx.Err())
			if !wanted {
				return
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			filled, next = next, filled
		}
		yieldAll(filled)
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
				batch, size = make([]measure.Run, 0, len(batch)), 0
			}
		}
		yield(batch, nil)
	}
}

func startFilling[T any](values []T, runs []measure.Run, jobs int, fill func(*T, measure.Run) error) *errgroup.Group {
	group := new(errgroup.Group)
	for job := range jobs {
		group.Go(func() (err error) {
			for i := len(runs) * job / jobs; i < len(runs)*(job+1)/jobs && err == nil; i++ {
				err = fill(&values[i], runs[i])
			}
			return err
		})
	}
	return group
}
