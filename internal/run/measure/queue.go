package measure

import (
	"context"
	"errors"
	"iter"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/suite"
)

// runSuite runs tests on several workers of a new pool. It leaves out those that skip,
// if set, names. count is how many remain, or zero if that is unknown. All workers call report at once.
func runSuite(ctx context.Context, config Config, tests iter.Seq2[suite.Test, error], count, jobs int,
	skip func(index int) bool, report func(*task, Observation) error,
) error {
	p, err := NewPool(ctx, config)
	if err != nil {
		return err
	}
	next, stop := iter.Pull2(tests)
	defer stop()
	q := &queue{pool: p, next: next, skip: skip, jobs: jobs, left: count}
	group, ctx := errgroup.WithContext(ctx)
	for range max(jobs, 1) {
		group.Go(func() error { return q.work(ctx, report) })
	}
	return errors.Join(group.Wait(), p.Close())
}

// queue deals a stream of tests out to workers.
type queue struct {
	pool *Pool
	skip func(index int) bool
	jobs int

	mu    sync.Mutex
	next  func() (suite.Test, error, bool)
	index int
	left  int
}

func (q *queue) work(ctx context.Context, report func(*task, Observation) error) error {
	w, err := q.pool.NewWorker()
	if err != nil {
		return err
	}
	for size := 1; ; {
		batch, err := q.take(ctx, size, w.batch.bytes)
		if err != nil || len(batch) == 0 {
			return err
		}
		began := time.Now()
		err = w.runBatch(ctx, batch, func(index int, o Observation) error {
			return report(&batch[sort.Search(len(batch), func(i int) bool { return batch[i].index >= index })], o)
		})
		if err != nil {
			return err
		}
		if !q.pool.config.Form.HasVerdicts() {
			// The next batch is as large as fits the executor's time at this pace, but grows only eightfold.
			fit := int(w.batch.time * time.Duration(len(batch)) / max(time.Since(began), 1))
			size = max(min(fit, 8*size, w.batch.tests), 1)
		}
	}
}

// take returns the next few tasks, or none at the end.
func (q *queue) take(ctx context.Context, most, mostBytes int) ([]task, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.left > 0 {
		// The last batches are smaller, so that the workers end together. Each costs a start, though.
		const shrinksBy = 16
		most = min(most, max(q.left/(q.jobs+1), most/shrinksBy, 1))
	}
	batch := make([]task, 0, most)
	for size := 0; len(batch) < most && size < mostBytes; q.index++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		test, err, ok := q.next()
		if err != nil {
			return nil, err
		}
		if !ok {
			break
		}
		if q.skip == nil || !q.skip(q.index) {
			batch = append(batch, task{Task: Task{Test: test}, index: q.index})
			size += len(test.Name) + max(len(test.Stdin), int(test.Size))
		}
	}
	q.left -= len(batch)
	return batch, q.pool.enrol(ctx, batch)
}
