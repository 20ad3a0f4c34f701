package measure

import (
	"context"
	"path/filepath"

	"github.com/rs/zerolog"

	"covpipe/internal/run/process"
)

// forkExecutor loads a program once, stops it before its own code, and runs each test in a copy of it.
var forkExecutor = &executor{
	mode: Fork, title: "the fork server", batch: smallBatches,
	check: func(p *Pool, program string) error { return process.Preloadable(p.actual(program)) },
	start: startForkServer,
}

func startForkServer(ctx context.Context, w *Worker, program, dir string) (instance, error) {
	p := w.pool
	start := func(counters *counterMap) (*serverInstance, error) {
		return w.serve(ctx, counters, func(setup process.Setup) (*process.Server, error) {
			return process.Fork(ctx, p.tools, program, dir, setup)
		})
	}
	if !p.config.Counters {
		return start(nil)
	}
	counters, err := p.counterMap(Fork, program, func(marking *counterMap, visit func(*process.Outcome) error) error {
		s, err := start(marking)
		if err != nil {
			return err
		}
		defer s.close()
		limits := process.Limits{Timeout: p.Timeout}
		return s.runOnce(process.Request{Path: program, Argv: []string{program}, Dir: dir, Limits: limits}, visit)
	})
	if err != nil {
		zerolog.Ctx(ctx).Debug().Msgf("reading the counters of %s from files: %v", filepath.Base(program), err)
		return start(nil)
	}
	zerolog.Ctx(ctx).Debug().Msgf("reading the counters of %s from memory", filepath.Base(program))
	return start(counters)
}
