package measure

import (
	"context"
	"iter"
	"sync"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// Accumulate runs each test once, as a fresh process, with the counters of all
// adding up under prefix. It calls visit, if given, in no set order, but never concurrently.
func Accumulate(ctx context.Context, p *build.Program, s Settings, form suite.Form,
	tests iter.Seq2[suite.Test, error], prefix string, jobs int, visit func(index int, o Observation),
) error {
	s.Mode, s.Repeat = Exec, 1
	var mu sync.Mutex
	config := Config{Program: p, Settings: s, Form: form, Transcript: form.HasVerdicts(), sum: prefix}
	return runSuite(ctx, config, tests, 0, jobs, nil, func(t *task, o Observation) error {
		mu.Lock()
		defer mu.Unlock()
		if visit != nil {
			visit(t.index, o)
		}
		return nil
	})
}
