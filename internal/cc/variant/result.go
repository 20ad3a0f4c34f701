package variant

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/csrc"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// redirector is the library that the dynamic linker asks which file to load.
var redirector = csrc.Target{Name: "redirect", Files: []string{"redirect.c"}, Library: true}

// result describes the finished variant.
func (b *builder) result(ctx context.Context) (*Variant, error) {
	p := *b.program
	originals := slices.Concat(p.Binaries, p.Libraries)
	rebuilt := func(path string) string { return b.overlay.path(pathname.Resolved(path)) }
	var pairs []string
	// The longest path goes first, since one may be the start of another.
	for _, path := range slices.SortedFunc(slices.Values(originals), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, path, rebuilt(path))
	}
	v := &Variant{Program: &p, Replacer: strings.NewReplacer(pairs...)}
	p.Binaries, p.Libraries, p.FuzzTargets = lists.Map(p.Binaries, rebuilt), lists.Map(p.Libraries, rebuilt), lists.Map(p.FuzzTargets, rebuilt)
	p.Objects, p.Units, p.Links = nil, nil, nil
	for i, object := range b.objects {
		if notes := pathname.WithExt(object, ".gcno"); b.Coverage && pathname.IsFile(notes) {
			dir := b.overlay.path(b.program.Units[i].Dir)
			p.Objects = append(p.Objects, build.Object{Notes: notes, Counters: objfile.CountersOf(notes), Dir: dir})
		}
	}
	// An object that was not compiled again still has counters, which must not land in the project.
	if slices.Contains(b.objects, "") && !b.Coverage {
		v.Env = []string{"GCOV_PREFIX=" + filepath.Join(b.Dir, "counters")}
	}
	return v, b.redirectLoader(ctx, v)
}

// redirectLoader sets the variables that make the dynamic linker load the variant in place of the original.
func (b *builder) redirectLoader(ctx context.Context, v *Variant) error {
	const limit = "only a test that names it directly, or finds it on PATH, runs the changed code"
	if runtime.GOOS != "linux" {
		v.Warnings = append(v.Warnings, "on this system a program cannot be redirected: "+limit)
		return nil
	}
	for _, binary := range b.program.Binaries {
		if linkage, err := objfile.ReadLinkage(binary); err == nil && !slices.Contains(linkage.Libraries, "libc.so.6") {
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s is not linked with the shared GNU C library: %s", b.spell(binary), limit))
		}
	}
	library, err := csrc.NewToolkit(b.program.Compiler.Command, b.program.Compiler.Identity(), b.Dir).Build(ctx, redirector)
	if err != nil {
		return err
	}
	v.Env = append(v.Env, "LD_AUDIT="+library, "COVPIPE_VARIANT="+b.overlay.top)
	return nil
}

var programStarter = regexp.MustCompile(`^(f?exec[lv]\w*|system|popen|posix_spawnp?|dlm?open)$`)

// EnvFor returns Env, which slows every fork, only if tests need it. They do not if they run
// the variant's binaries directly, and none of those can load or start a part of the original.
func (v *Variant) EnvFor(direct bool) []string {
	startsOthers := func(binary string) bool {
		linkage, err := objfile.ReadLinkage(binary)
		return err != nil || linkage.HasSymbol(programStarter)
	}
	if !direct || len(v.Program.Libraries) > 0 || slices.ContainsFunc(v.Program.Binaries, startsOthers) {
		return v.Env
	}
	return nil
}
