package measure

import (
	"context"
	"iter"
	"sync"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// Accumulate runs each test once, as a fresh process, with the counters of all
// adding up under prefix. It calls visit, if given, as Observe does.
func Accumulate(ctx context.Context, p *build.Program, s Settings, form suite.Form,
	tests iter.Seq2[suite.Test, error], prefix string, jobs int, visit func(index int, o Observation),
) error {
	s.Mode = Exec
	return replay(ctx, Config{Program: p, Settings: s, Form: form, sum: prefix}, tests, jobs, visit)
}

// Observe runs each test once with binaries, by their absolute paths, in place of the build's,
// and under their names. It calls visit in no set order, but never concurrently.
func Observe(ctx context.Context, p *build.Program, binaries []string, s Settings, form suite.Form,
	tests iter.Seq2[suite.Test, error], jobs int, visit func(index int, o Observation),
) error {
	return replay(ctx, Config{Program: p, Settings: s, Form: form, Replacements: binaries, Output: true}, tests, jobs, visit)
}

func replay(ctx context.Context, config Config, tests iter.Seq2[suite.Test, error], jobs int, visit func(int, Observation)) error {
	config.Settings.Repeat = 1
	var mu sync.Mutex
	return runSuite(ctx, config, tests, jobs, nil, func(t *task, o Observation) error {
		mu.Lock()
		defer mu.Unlock()
		if visit != nil {
			visit(t.index, o)
		}
		return nil
	})
}
