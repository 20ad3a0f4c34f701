package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
)

// FromSources compiles and links a recipe with counters, in job.Dir.
func FromSources(ctx context.Context, job Job, r Recipe) (*Result, error) {
	if err := checkFlags(r.Flags, r.LinkFlags); err != nil {
		return nil, err
	}
	compiler, err := r.findCompiler(ctx, job.Root)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(job, compiler, r)
	if err != nil {
		return nil, err
	}
	program, err := job.newProgram(ctx, compiler)
	if err != nil {
		return nil, err
	}
	binary, err := b.instrumentExactly(ctx)
	if err != nil {
		return nil, err
	}
	program.Recipe, program.Binaries = &r, []string{binary}
	return b.describe(program)
}

// instrumentExactly uses atomic counters only for a program that may start
// threads: plain ones race, but atomic ones make a tight loop far slower. The
// sources give a good guess, and the linked program the answer.
func (b *builder) instrumentExactly(ctx context.Context) (string, error) {
	if b.mentionsThreads() {
		return b.instrument(ctx, atomicCounters)
	}
	binary, err := b.instrument(ctx)
	if err != nil {
		return "", err
	}
	l, err := readLinkage(binary)
	if err != nil || !l.mayStartThreads() {
		return binary, err
	}
	return b.instrument(ctx, atomicCounters)
}

const atomicCounters = "-fprofile-update=atomic"

var threadHeader = regexp.MustCompile(`<(pthread\.h|threads\.h|omp\.h|thread|future)>`)

func (b *builder) mentionsThreads() bool {
	return slices.ContainsFunc(slices.Concat(b.flags, b.linkFlags), func(o option) bool {
		return o[0] != "-lm" && o[0] != "-lstdc++" && o.isAny("-pthread", "-fopenmp", "-fsanitize=", "-l")
	}) || slices.ContainsFunc(b.units, func(u unit) bool {
		code, err := os.ReadFile(pathname.Abs(b.Root, u.source))
		return err == nil && threadHeader.Match(code)
	})
}

// instrument puts defaults before the user's flags, which may overrule them.
func (b *builder) instrument(ctx context.Context, defaults ...string) (string, error) {
	flags := slices.Concat(parseOptions(defaults), b.flags)
	if b.compiler.Family == toolchain.GCC {
		forkFlags, err := writeForkHeader(filepath.Join(b.Dir, "include"))
		if err != nil {
			return "", err
		}
		flags = append(flags, parseOptions(forkFlags)...)
	}
	err := b.compileAll(ctx, func(u unit) error {
		return b.compile(ctx, b.Root, u, flags, "--coverage", "-frandom-seed="+stem(u.object),
			"-MD", "-MT", "object", "-MF", withExt(u.object, ".d"))
	})
	if err != nil {
		return "", err
	}
	return b.link(ctx, "--coverage")
}

// describe completes the program with what the compiler left beside the objects.
func (b *builder) describe(p *Program) (*Result, error) {
	read := namedFiles(b.Root, slices.Concat(b.flags, b.linkFlags))
	p.Includes = map[string][]string{}
	for _, u := range b.units {
		files := []string{pathname.Abs(b.Root, u.source)}
		if u.language != assembler {
			rules, err := os.ReadFile(withExt(u.object, ".d"))
			if err != nil {
				return nil, fmt.Errorf("the compiler did not list the headers of %s: %w", u.source, err)
			}
			included := slices.Concat(parseRules(string(rules), b.Root)...)
			files = append(files, slices.DeleteFunc(included, func(file string) bool { return pathname.Within(file, b.Dir) || !pathname.IsFile(file) })...)
		}
		read = append(read, files...)
		p.Includes[u.source] = slices.DeleteFunc(sortedSet(files), p.isSystem)
		if notes := withExt(u.object, ".gcno"); u.language.measured() && pathname.IsFile(notes) {
			p.Objects = append(p.Objects, Object{Notes: notes, Counters: withExt(u.object, ".gcda"), Dir: b.Root})
		}
	}
	if len(p.Objects) == 0 {
		return nil, fmt.Errorf("%s wrote no coverage notes; check instrument.flags", strings.Join(p.Compiler.Command, " "))
	}
	return &Result{Program: p, Read: sortedSet(read), Absent: b.rivals(p)}, nil
}

// rivals lists where a new file could be included in place of one of the program's headers.
func (b *builder) rivals(p *Program) []string {
	var folders []string
	for _, u := range b.units {
		folders = append(folders, filepath.Dir(pathname.Abs(b.Root, u.source)))
	}
	for _, flag := range b.flags {
		for _, name := range []string{"-I", "-iquote", "-isystem"} {
			if folder, ok := flag.value(name); ok {
				folders = append(folders, pathname.Abs(b.Root, folder))
			}
		}
	}
	folders = sortedSet(folders)
	var names, rivals []string
	for _, file := range p.Files() {
		for _, folder := range folders {
			if languageOf(file) == header && pathname.Within(file, folder) {
				names = append(names, pathname.Short(folder, file))
			}
		}
	}
	for _, name := range sortedSet(names) {
		for _, folder := range folders {
			if path := filepath.Join(folder, name); !pathname.IsFile(path) {
				rivals = append(rivals, path)
			}
		}
	}
	return rivals
}
