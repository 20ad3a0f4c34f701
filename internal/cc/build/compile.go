package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/csrc"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
	"covpipe/internal/trace"
)

// compileChanged brings the objects in a folder up to date, and sets b.units.
// Of several failures it reports the first in the list of units, so that the message does not depend on timing.
func (b *sourceBuild) compileChanged(ctx context.Context, folder string, units []record.Unit) error {
	if err := keepOnly(folder, units); err != nil {
		return err
	}
	var (
		group  errgroup.Group
		done   atomic.Int64
		failed atomic.Bool
	)
	group.SetLimit(b.workers())
	b.units, b.traces = make([]*record.Compiled, len(units)), make([]trace.Trace, len(units))
	failures := make([]error, len(units))
	for i, u := range units {
		if failed.Load() || ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			var made lastCompile
			made, failures[i] = b.compile(ctx, u)
			b.units[i], b.traces[i] = &made.Compiled, made.Read
			if failures[i] != nil {
				failed.Store(true)
			} else if b.Progress != nil {
				b.Progress(int(done.Add(1)), len(units))
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err(), cmp.Or(failures...))
}

// keepOnly makes the folder, and removes from it what belongs to none of the units.
func keepOnly(folder string, units []record.Unit) error {
	wanted := map[string]bool{}
	for _, u := range units {
		wanted[stem(u.Object)] = true
	}
	return cmp.Or(os.MkdirAll(folder, 0o777), pathname.RemoveEntries(folder, func(name string) bool { return !wanted[stem(name)] }))
}

// A lastCompile is the record of a unit, with all that the compiler read or looked for in vain.
type lastCompile struct {
	record.Compiled
	Read trace.Trace
}

// compile gives the record of a unit, which is the old one if nothing has changed.
func (b *sourceBuild) compile(ctx context.Context, u record.Unit) (made lastCompile, err error) {
	saved, rules, notes := pathname.WithExt(u.Object, ".last"), pathname.WithExt(u.Object, ".d"), pathname.WithExt(u.Object, ".gcno")
	settings := record.Digest(fmt.Sprintf("%q", [][]string{u.Compiler, u.Flags, u.Coverage, u.Env}), u.Dir, u.Object,
		b.program.Compiler.Identity(), csrc.Digest())
	old := record.Load[lastCompile](saved)
	if !b.Force && old != nil && old.Settings == settings && old.Digest == record.DigestFile(u.Object) &&
		old.NotesDigest == record.DigestFile(notes) && b.tracker.Holds(old.Read) &&
		slices.EqualFunc(old.Files, old.Contents, func(file, content string) bool { return b.digests.Of(file) == content }) {
		return *old, nil
	}
	if err := errors.Join(os.RemoveAll(rules), os.RemoveAll(notes)); err != nil {
		return made, err
	}
	log, err := b.invoke(ctx, "compiling "+u.Source,
		slices.Concat(u.Coverage, u.Flags, []string{"-MD", "-MT", "object", "-MF", rules, "-c", u.Source, "-o", u.Object}))
	if err != nil {
		return made, err
	}
	u.Digest = record.DigestFile(u.Object)
	made.Compiled = record.Compiled{Unit: u, Settings: settings, Build: b.began, Notes: notes, NotesDigest: record.DigestFile(notes)}
	made.Read = b.tracker.OfBuild(log)
	rule, _ := os.ReadFile(rules) // An assembler writes none.
	made.SetFiles(string(rule), b.began, b.digests.Of)
	return made, record.Save(saved, made)
}

// A lastLink is the program that the last link made.
type lastLink struct {
	Key, Digest string
	Program     []byte
}

// linkChanged reuses the last program if its objects are the same. If the user's flags
// bring in a library or a file, only the linker knows what it reads, so it always runs.
func (b *sourceBuild) linkChanged(ctx context.Context, link record.Link) error {
	parts := slices.Concat(link.Compiler, link.Flags, link.Env, []string{b.program.Compiler.Identity()})
	for _, u := range b.units {
		parts = append(parts, u.Digest)
	}
	readsMore := b.has(flags.LinkerInput) || slices.ContainsFunc(userFlags(slices.Concat(b.Flags, b.LinkFlags)), func(o flags.Option) bool {
		return o[0] != "-lm" && (o.Is("-specs", "--specs") || o.IsForLinker())
	})
	key, path := record.Digest(parts...), filepath.Join(b.Cache, "last-link")
	last := record.Load[lastLink](path)
	if last != nil && last.Key == key && last.Digest == record.DigestBytes(last.Program) && !readsMore && !b.Force {
		return objfile.WriteExecutable(link.Output, last.Program)
	}
	if _, err := b.invoke(ctx, "linking", slices.Concat(link.Flags, []string{"-o", link.Output})); err != nil {
		return err
	}
	if err := objfile.ProtectCounters(link.Output); err != nil || readsMore {
		return err
	}
	program, err := os.ReadFile(link.Output)
	return cmp.Or(err, record.Save(path, lastLink{key, record.DigestBytes(program), program}))
}

// invoke runs the compiler, whose last argument is its output. If it fails,
// the error quotes the start of its output, where the first error is.
func (b *sourceBuild) invoke(ctx context.Context, step string, args []string) (sandbox.Log, error) {
	compile := subprocess.Command{
		Words: slices.Concat(b.program.Compiler.Command, args), Dir: b.Root, Env: subprocess.Environ("CCACHE_DISABLE=1"),
	}
	output, log, err := sandbox.RunTool(ctx, compile, b.Cache, filepath.Dir(args[len(args)-1]))
	if exit, refused := errors.AsType[*exec.ExitError](err); refused {
		return nil, explain(fmt.Errorf("%s failed:\n%s", step, cmp.Or(toolchain.FirstLines(string(output)), exit.Error())), output)
	}
	return log, err
}
