package measure

import (
	"context"

	"covpipe/internal/run/process"
)

// execExecutor starts each test as a fresh process. It runs any program, and the others are checked against it.
var execExecutor = &executor{
	mode: Exec, title: "fresh processes", batch: smallBatches,
	start: func(ctx context.Context, w *Worker, _, _ string) (instance, error) { return w.launch(ctx) },
}

func (w *Worker) launch(ctx context.Context) (*serverInstance, error) {
	return w.serve(ctx, nil, func(setup process.Setup) (*process.Server, error) { return process.Launch(ctx, w.pool.tools, setup) })
}
