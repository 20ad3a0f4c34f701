package measure

import (
	"context"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/run/process"
)

// withAbortHandler returns env with the handler preloaded. A test's children
// inherit it, so it also reaches a program that a script starts.
func withAbortHandler(ctx context.Context, p *build.Program, tools *csrc.Toolkit, env []string) ([]string, error) {
	if p.Compiler.Family != toolchain.GCC {
		return nil, cause.Errorf(ErrAborts, "measuring aborts needs GCC: Clang's counters are not exact after an abort")
	}
	for _, binary := range p.Binaries {
		if err := process.Preloadable(binary); err != nil {
			return nil, cause.Errorf(ErrAborts, "covpipe cannot load its handler for aborts into %s: %w", binary, err)
		}
	}
	library, err := tools.Build(ctx, csrc.Aborts)
	if err != nil {
		return nil, err
	}
	return process.Preload(env, library), nil
}
