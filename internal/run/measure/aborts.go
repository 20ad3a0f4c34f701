package measure

import (
	"context"
	"errors"
	"fmt"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/run/process"
)

// checkAborts says why the counters of an abort cannot be kept, if they cannot.
func checkAborts(p *build.Program) error {
	if p.Compiler.Family != toolchain.GCC {
		return errors.New("run-per-test.measure-aborts needs GCC: Clang's counters are not exact after an abort")
	}
	for _, binary := range p.Binaries {
		if err := process.Preloadable(binary); err != nil {
			return fmt.Errorf("run-per-test.measure-aborts cannot load its handler into %s: %w", binary, err)
		}
	}
	return nil
}

// withAbortHandler returns env with the handler preloaded. A test's children
// inherit it, so it also reaches a program that a script starts.
func withAbortHandler(ctx context.Context, tools *csrc.Toolkit, env []string) ([]string, error) {
	library, err := tools.Build(ctx, csrc.Aborts)
	if err != nil {
		return nil, err
	}
	return process.Preload(env, library), nil
}
