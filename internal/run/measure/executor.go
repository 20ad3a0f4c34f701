package measure

import (
	"context"
	"time"

	"covpipe/internal/cause"
)

// executors lists the ways to start a test, the fastest first. An executor is one file and one line here.
func executors() []*executor { return []*executor{persistentExecutor, forkExecutor, execExecutor} }

// An executor is a way to start tests.
type executor struct {
	mode Mode
	// title names it in messages.
	title string
	batch batchLimits
	// check says why it cannot run one of the build's binaries, if it cannot. execExecutor needs none.
	check func(p *Pool, program string) error
	// start readies it, in one worker, for the tests that run program in dir.
	start func(ctx context.Context, w *Worker, program, dir string) (instance, error)
}

// batchLimits bound what a worker takes at once. Quick tests go in batches, which saves waking the server
// and covpipe for each. Slow ones go singly, so that no worker sits on tests that another could run.
type batchLimits struct {
	tests, bytes int
	time         time.Duration
}

var smallBatches = batchLimits{tests: 128, bytes: 1 << 20, time: 40 * time.Millisecond}

// An instance is an executor that has been started.
type instance interface {
	// run reports each task as it ends. After an error the instance can only be closed.
	run(ctx context.Context, tasks []task, report reporter) error
	close()
}

func (e *executor) unusable(program string, reason error) error {
	return cause.Errorf(ErrMode, "cannot use %s for %s: %w", e.title, program, reason)
}
