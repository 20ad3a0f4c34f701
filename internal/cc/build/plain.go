package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"covpipe/internal/pathname"
)

// Plain builds p's recipe without counters, in dir, and returns the binary.
// replace maps original sources and headers, by absolute path, to their
// stand-ins. A compiler's refusal is a *CompileError.
func Plain(ctx context.Context, p *Program, dir string, replace map[string]string) (string, error) {
	return Variant(ctx, p, "", dir, replace)
}

// Variant is Plain, but compiles only the units that read a replaced file. The
// rest come from original, a folder where Plain built p with nothing replaced.
func Variant(ctx context.Context, p *Program, original, dir string, replace map[string]string) (string, error) {
	if p.Recipe == nil {
		return "", errors.New("only a program built from instrument.sources can be built again with other files")
	}
	b, err := newBuilder(Job{Root: p.Root, Dir: dir, Jobs: 1}, p.Compiler, *p.Recipe)
	if err != nil {
		return "", err
	}
	view := newOverlay(filepath.Join(dir, "overlay"), p, replace)
	defer os.RemoveAll(view.top)
	if err := view.create(); err != nil {
		return "", err
	}
	// A program that prints __TIME__ must not differ from its variants by that.
	b.env = append(view.environment(), "SOURCE_DATE_EPOCH=0")
	flags := view.redirect(b.flags)
	err = b.compileAll(ctx, func(u unit) error {
		if original != "" && !slices.ContainsFunc(p.Includes[u.source], view.replaces) {
			return os.Symlink(filepath.Join(original, pathname.Short(dir, u.object)), u.object)
		}
		u.source = view.spell(u.source)
		return b.compile(ctx, view.path(p.Root), u, flags)
	})
	if err != nil {
		return "", err
	}
	return b.link(ctx)
}
