package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
)

// CompileError is a compiler's or a linker's refusal.
type CompileError struct {
	// Step is what failed, such as "compiling p.c".
	Step string
	// Output is the tool's own message.
	Output string
}

func (e *CompileError) Error() string { return e.Step + " failed:\n" + e.Output }

// A unit is a source and the object that it becomes.
type unit struct {
	source, object string
	language       language
}

// A builder turns a recipe into a program, with counters or without.
type builder struct {
	Job
	compiler toolchain.Compiler
	units    []unit
	// flags go to the compiler and the linker, linkFlags to the linker only.
	flags, linkFlags []option
	env              []string
}

var oddCharacters = regexp.MustCompile(`[^\w-]+`)

// tameName recalls a file in a name that no compiler or coverage runtime will interpret.
func tameName(path string) string {
	return fmt.Sprintf("%.60s", oddCharacters.ReplaceAllString(stem(path), "_"))
}

func newBuilder(job Job, compiler toolchain.Compiler, r Recipe) (*builder, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	b := &builder{Job: job, compiler: compiler, flags: parseOptions(r.Flags)}
	for _, source := range r.Sources {
		if !pathname.IsFile(pathname.Abs(job.Root, source)) {
			return nil, fmt.Errorf("the source %q does not exist in %s", source, job.Root)
		}
		switch l := languageOf(source); l {
		case header: // a glob such as src/* brings them along
		case linkerInput:
			b.linkFlags = append(b.linkFlags, option{operand(source)})
		default:
			name := fmt.Sprintf("%d-%s.o", len(b.units)+1, tameName(source))
			b.units = append(b.units, unit{source, filepath.Join(job.Dir, "obj", name), l})
		}
	}
	b.linkFlags = append(b.linkFlags, parseOptions(r.LinkFlags)...)
	if r.has(langCXX) && !strings.Contains(strings.Join(compiler.Command, " "), "++") {
		b.linkFlags = append(b.linkFlags, option{"-lstdc++"})
	}
	return b, errors.Join(os.MkdirAll(filepath.Join(job.Dir, "obj"), 0o777), os.MkdirAll(filepath.Join(job.Dir, "bin"), 0o777))
}

// Check refuses sources that, by their names, make no program.
func (r Recipe) Check() error {
	if i := slices.IndexFunc(r.Sources, func(source string) bool { return languageOf(source) == unknown }); i >= 0 {
		return fmt.Errorf("%q is not a C or C++ source: instrument.sources takes files that end in .c, .cc, .cpp or .cxx", r.Sources[i])
	}
	if !r.has(langC) && !r.has(langCXX) {
		return errors.New("instrument.sources names no C or C++ file to compile")
	}
	return nil
}

func (r Recipe) has(l language) bool {
	return slices.ContainsFunc(r.Sources, func(source string) bool { return languageOf(source) == l })
}

// operand keeps a file's name from being read as an option or a response file.
func operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}

// compileAll reports the failure of the earliest unit, whichever came first in time.
func (b *builder) compileAll(ctx context.Context, compile func(unit) error) error {
	var (
		group  errgroup.Group
		done   atomic.Int64
		failed atomic.Bool
	)
	group.SetLimit(b.workers())
	failures := make([]error, len(b.units))
	for i, u := range b.units {
		if failed.Load() || ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if failures[i] = compile(u); failures[i] != nil {
				failed.Store(true)
			} else if b.Progress != nil {
				b.Progress(int(done.Add(1)), len(b.units))
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err(), cmp.Or(failures...))
}

// compile runs in dir. The flags come after -O0 and -x, so that they can overrule both.
func (b *builder) compile(ctx context.Context, dir string, u unit, flags []option, extra ...string) error {
	return b.invoke(ctx, "compiling "+u.source, dir, slices.Concat(
		[]string{"-O0", "-x", string(u.language)},
		wordsOf(flags, func(o option) bool { return o.suits(u.language) }),
		extra,
		[]string{"-c", operand(u.source), "-o", u.object},
	))
}

// link returns the binary, which is named after the source that holds its entry point.
func (b *builder) link(ctx context.Context, extra ...string) (string, error) {
	var objects []string
	var main, fuzzTarget string
	for _, u := range b.units {
		objects = append(objects, u.object)
		l, err := readLinkage(u.object)
		if err != nil {
			return "", fmt.Errorf("the compiler made no usable object of %s; check instrument.flags: %w", u.source, err)
		}
		if l.symbols["main"] {
			main = u.source
		}
		if l.symbols["LLVMFuzzerTestOneInput"] {
			fuzzTarget = u.source
		}
	}
	if main == "" && fuzzTarget != "" {
		driver, err := b.compileFuzzDriver(ctx)
		if err != nil {
			return "", err
		}
		objects = append(objects, driver)
	}
	binary := filepath.Join(b.Dir, "bin", cmp.Or(stem(cmp.Or(main, fuzzTarget, b.units[0].source)), "a.out"))
	// Libraries must follow the objects, even those that were given as flags.
	flags := wordsOf(slices.Concat(b.flags, b.linkFlags), func(o option) bool { return !o.isAny("-x") })
	return binary, b.invoke(ctx, "linking", b.Root, slices.Concat(objects, flags, extra, []string{"-lm", "-o", binary}))
}

func (b *builder) compileFuzzDriver(ctx context.Context) (object string, err error) {
	// With no extension, it matches none of the user's globs.
	source := filepath.Join(b.Dir, "obj", "fuzz-driver")
	if err := writeFile(source, fuzzDriver, 0o666); err != nil {
		return "", err
	}
	target := slices.DeleteFunc(slices.Clone(b.flags), func(o option) bool {
		return !o.isAny("-m", "-target", "--target", "-arch", "--sysroot", "-isysroot", "-B")
	})
	return source + ".o", b.compile(ctx, b.Root, unit{source, source + ".o", langC}, target)
}

func (b *builder) invoke(ctx context.Context, step, dir string, args []string) error {
	if b.compiler.Family == toolchain.Clang {
		args = append(args, "-Qunused-arguments")
	}
	output, err := command{
		words: slices.Concat(b.compiler.Command, args),
		dir:   dir,
		env:   append([]string{"CCACHE_DISABLE=1"}, b.env...),
	}.run(ctx)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return &CompileError{Step: step, Output: cmp.Or(output.head(), err.Error())}
	}
	return err
}
