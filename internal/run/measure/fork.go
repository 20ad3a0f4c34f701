package measure

import (
	"context"

	"covpipe/internal/run/process"
)

// forkExecutor loads a program once, stops it before its own code, and runs each test in a copy of it.
var forkExecutor = &executor{
	mode: Fork, title: "the fork server", batchSize: 32,
	check: func(p *Pool, program string) error { return process.Preloadable(p.actual(program)) },
	start: func(ctx context.Context, w *Worker, program, dir string) (instance, error) {
		return w.serve(func(setup process.Setup) (*process.Server, error) {
			return process.Fork(ctx, w.pool.tools, w.pool.actual(program), program, dir, setup)
		})
	},
}
