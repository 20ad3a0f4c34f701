// Package variant builds a program again, without counters and with some of its files rewritten.
//
// It repeats the recorded commands of the first build in a shadow tree of the file system,
// so it works alike for every build system, and writes nothing outside its own folder.
package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
	"covpipe/internal/text"
)

// Spec says how a variant differs from the program, and where it is built.
type Spec struct {
	// Dir is the variant's own folder. A later build there compiles only what has changed, and replaces the programs.
	Dir string
	// Programs, if set, is a folder that gets the programs in place of Dir. Builds that differ in it leave each other's programs alone.
	Programs string
	// Base, if set, is the Dir of an earlier build, whose objects serve where they can. It is only read.
	Base string
	// Replace holds new contents by absolute path, for sources, headers, and files that do not exist.
	Replace map[string][]byte
	// Flags are for compiling every unit, and RewrittenFlags for those that read a replaced file.
	Flags, RewrittenFlags []string
	// Extra lists C sources and objects that go into every program and shared library. The sources do not get Flags.
	Extra []string
	// Jobs is how many compilers run at once; zero means one for each core.
	Jobs int
	// Progress may be nil, and may be called from many goroutines.
	Progress func(done, total int)
}

// Variant is a program that was built again.
type Variant struct {
	// Program has the variant's binaries and libraries, in the order of the original's.
	Program *build.Program
	// Replace maps each of the original's binaries and libraries to the variant's, for the sandbox to show in its place.
	Replace map[string]string
}

// Error holds the refusals of the compiler or of the linker, all of them.
type Error struct{ Failures []Failure }

// Failure is one refusal.
type Failure struct {
	// Step is for people, as in "compiling p.c".
	Step string
	// Output is all that the tool printed, in English, with the original files' paths. Relative ones start at Dir.
	Output, Dir string
}

// Error quotes the start of the first failure.
func (e *Error) Error() string {
	return e.Failures[0].Step + " failed:\n" + toolchain.FirstLines(e.Failures[0].Output)
}

// A builder is one run of Build.
type builder struct {
	Spec
	program *build.Program
	shadow  *shadow
	digests record.Digests
	// objects holds the variant's object for each unit, or nothing where the original's must serve.
	objects []string
	// rewritten says of each unit whether it reads a replaced file.
	rewritten []bool

	// extraMade holds the objects of Extra that this build has compiled.
	extraMade map[string]bool
	extraLock sync.Mutex
}

// Build makes a variant of a program. If the compiler or the linker refuses, the error is an *Error.
func Build(ctx context.Context, p *build.Program, s Spec) (*Variant, error) {
	programs := cmp.Or(s.Programs, s.Dir)
	if err := errors.Join(os.MkdirAll(filepath.Join(s.Dir, "obj"), 0o777), os.MkdirAll(programs, 0o777)); err != nil {
		return nil, err
	}
	s.Dir = pathname.Resolved(s.Dir)
	b := &builder{Spec: s, program: p, objects: make([]string, len(p.Units)), rewritten: make([]bool, len(p.Units))}
	b.extraMade = map[string]bool{}
	linked := lists.Map(p.Links, func(link record.Link) string { return p.Layer.Resolved(link.Output) })
	for _, path := range slices.Concat(p.Binaries, p.Libraries) {
		if !slices.Contains(linked, p.Layer.Resolved(path)) {
			return nil, b.unseen("linked", path)
		}
	}
	b.shadow = newShadow(filepath.Join(pathname.Resolved(programs), "root"), p, s.Replace)
	if err := b.shadow.create(); err != nil {
		return nil, err
	}
	var done atomic.Int64
	err := b.each(ctx, len(p.Units), func(i int) error {
		if s.Progress != nil {
			defer func() { s.Progress(int(done.Add(1)), len(p.Units)) }()
		}
		return b.compile(ctx, i)
	})
	if err != nil {
		return nil, err
	}
	if err := b.linkAll(ctx); err != nil {
		return nil, err
	}
	return b.result(), nil
}

// result describes the finished variant.
func (b *builder) result() *Variant {
	p := *b.program
	rebuilt := func(path string) string { return b.shadow.path(b.program.Layer.Resolved(path)) }
	v := &Variant{Program: &p, Replace: map[string]string{}}
	for _, path := range slices.Concat(p.Binaries, p.Libraries) {
		v.Replace[path], v.Replace[p.Layer.Resolved(path)] = rebuilt(path), rebuilt(path)
	}
	p.Binaries, p.Libraries, p.FuzzTargets = lists.Map(p.Binaries, rebuilt), lists.Map(p.Libraries, rebuilt), lists.Map(p.FuzzTargets, rebuilt)
	p.Objects, p.Units, p.Links, p.Layer = nil, nil, nil, sandbox.Layer{}
	return v
}

func (b *builder) unseen(verb, path string) error {
	return fmt.Errorf("covpipe did not see how %s was %s, so it cannot build it again; have the build make it anew, as after `make clean`",
		b.spell(path), verb)
}

func (b *builder) spell(path string) string {
	return text.Printable(pathname.Short(b.program.Root, path))
}

// each does n tasks on all workers. It goes on after a refusal, and returns them all as one Error.
func (b *builder) each(ctx context.Context, n int, task func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(b.Jobs, 0), runtime.GOMAXPROCS(0)))
	failures := make([][]Failure, n)
	for i := range n {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			err := task(i)
			if refusal, ok := errors.AsType[*Error](err); ok {
				failures[i] = refusal.Failures
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if all := slices.Concat(failures...); len(all) > 0 {
		return &Error{all}
	}
	return nil
}

// run calls a compiler in the shadow tree's copy of a folder. If it refuses, failure is completed and returned.
func (b *builder) run(ctx context.Context, failure Failure, env []string, words ...[]string) error {
	// A program that prints __TIME__ must not differ from its variants by that.
	env = append(b.shadow.redirect(env), "SOURCE_DATE_EPOCH=0", "CCACHE_DISABLE=1", "LC_ALL=C", "LANGUAGE=C")
	command := subprocess.Command{Words: slices.Concat(words...), Dir: b.shadow.path(failure.Dir), Env: subprocess.Environ(env...)}
	output, _, err := sandbox.RunTool(ctx, command, b.Dir, b.shadow.top)
	if exit, refused := errors.AsType[*exec.ExitError](err); refused {
		failure.Output = cmp.Or(strings.ReplaceAll(string(output), b.shadow.top+"/", "/"), exit.Error())
		return &Error{[]Failure{failure}}
	}
	return err
}
