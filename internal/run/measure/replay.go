package measure

import (
	"context"
	"iter"
	"path/filepath"
	"sync"
	"sync/atomic"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// Accumulate runs each test once, as a fresh process, with the counters of all
// adding up under prefix.
func Accumulate(ctx context.Context, p *build.Program, s Settings, form suite.Form,
	tests iter.Seq2[suite.Test, error], prefix string, jobs int, progress func(done int),
) error {
	s.Mode, s.Repeat = Exec, 1
	var done atomic.Int64
	h := &harness{commands: newCommands(p, s), form: form, jobs: jobs, prefix: prefix}
	h.report = func(int, verdict) error {
		if progress != nil {
			progress(int(done.Add(1)))
		}
		return nil
	}
	return h.run(ctx, tests)
}

// Observe runs each test once with binary in place of the build's first, under
// that one's name. It calls visit in no set order, but never concurrently.
func Observe(ctx context.Context, p *build.Program, binary string, s Settings, form suite.Form,
	tests iter.Seq2[suite.Test, error], jobs int, visit func(index int, b Behaviour),
) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	s.Repeat = 1
	var mu sync.Mutex
	h := &harness{commands: newCommands(p, s), form: form, jobs: jobs, standIn: binary}
	h.report = func(index int, v verdict) error {
		mu.Lock()
		defer mu.Unlock()
		visit(index, v.Behaviour)
		return nil
	}
	return h.run(ctx, tests)
}
