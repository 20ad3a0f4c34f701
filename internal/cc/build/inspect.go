package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// A foundUnit is a translation unit that a project's build instrumented.
type foundUnit struct {
	// counters is spelled as in the binary.
	counters string
	// data is the content of the notes file.
	data  []byte
	notes *gcov.Notes
	// record is nil if the user compiled the unit with --coverage.
	record *record
	dir    string
	// files are its source and headers.
	files []string
	// traceless is set if no image holds its counters' path.
	traceless bool
}

// hollow reports whether the unit holds only data.
func (u *foundUnit) hollow() bool { return u.notes.Counters() == 0 }

// An inspection works out what a build made.
type inspection struct {
	*projectBuild
	product
	records records
	images  []*image
	// units are keyed by their counters.
	units map[string]*foundUnit
}

func (b *projectBuild) inspect(ctx context.Context, made product) (*Result, error) {
	all, err := readRecords(b.wrappers.records)
	if err != nil {
		return nil, err
	}
	in := &inspection{projectBuild: b, product: made, records: all, units: map[string]*foundUnit{}}
	for _, step := range []func(context.Context) error{in.loadImages, in.loadUnits, in.checkComplete, in.checkOrigin} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	compiler, err := in.findCompiler(ctx)
	if err != nil {
		return nil, err
	}
	program, err := b.newProgram(ctx, compiler)
	if err != nil {
		return nil, err
	}
	if err := in.checkCurrent(program); err != nil {
		return nil, err
	}
	in.warnOfNewerRules(ctx)
	program.Tree, program.Binaries = in.tree, in.binaries
	if program.Objects, err = in.keepNotes(); err != nil {
		return nil, err
	}
	return in.result(program)
}

// loadImages also drops the programs without counters that the user did not name.
func (in *inspection) loadImages(ctx context.Context) error {
	l := loader{root: in.Root, libraries: in.libraries, links: in.wrappers.libraries, images: map[string]*image{}, astray: map[string][]string{}}
	var instrumented []string
	for _, binary := range in.binaries {
		images, err := l.load(binary)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if slices.ContainsFunc(images, func(m *image) bool { return len(m.counters) > 0 }) {
			instrumented = append(instrumented, binary)
			in.images = append(in.images, images...)
		} else if in.named {
			return in.uninstrumented(in.spell(binary) + " has no coverage counters")
		}
	}
	if instrumented == nil {
		return in.uninstrumented("no program of the build has coverage counters")
	}
	in.binaries = instrumented
	slices.SortFunc(in.images, func(a, b *image) int { return strings.Compare(a.path, b.path) })
	in.images = slices.Compact(in.images)
	return l.linkAstray(ctx, in.images)
}

func (in *inspection) loadUnits(ctx context.Context) error {
	for _, m := range in.images {
		for _, counters := range m.counters {
			u, err := in.loadUnit(counters)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			if !u.hollow() && slices.Contains(m.strangers, counters) {
				return in.leftover("%s does not belong to %s: its source was compiled again after linking, or twice under one name",
					in.spell(notesOf(counters)), in.spell(m.path))
			}
		}
	}
	return nil
}

func (in *inspection) loadUnit(counters string) (*foundUnit, error) {
	if u := in.units[counters]; u != nil {
		return u, nil
	}
	path := notesOf(counters)
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil, in.leftover("%s is missing, and coverage cannot be read without it", in.spell(path))
	} else if err != nil {
		return nil, err
	}
	notes, err := gcov.ReadNotes(data)
	if err != nil {
		return nil, in.leftover("%s: %v", in.spell(path), err)
	}
	u := &foundUnit{counters: counters, data: data, notes: notes, record: in.records.find(path)}
	if u.record != nil {
		u.dir, u.files = u.record.dir, u.record.files
	} else {
		u.dir = cmp.Or(notes.Dir, in.guessDir(u))
		for _, name := range notes.Files {
			u.files = append(u.files, pathname.Abs(u.dir, name))
		}
		u.files = in.withIncluded(u.files)
	}
	in.units[counters] = u
	return u, nil
}

// guessDir finds the nearest folder above the notes from which their names lead to files.
func (in *inspection) guessDir(u *foundUnit) string {
	for dir := filepath.Dir(u.counters); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !slices.ContainsFunc(u.notes.Files, func(name string) bool { return !pathname.IsFile(pathname.Abs(dir, name)) }) {
			return dir
		}
	}
	return in.Root
}

// sortedUnits has an order that does not depend on where the project or the tree is.
func (in *inspection) sortedUnits() []*foundUnit {
	place := func(u *foundUnit) string {
		if pathname.Within(u.counters, in.tree) {
			return pathname.Short(in.tree, u.counters)
		}
		return pathname.Rel(in.Root, u.counters)
	}
	return slices.SortedFunc(maps.Values(in.units), func(a, b *foundUnit) int {
		return cmp.Or(strings.Compare(place(a), place(b)), strings.Compare(a.counters, b.counters))
	})
}

// findCompiler finds the one that made the objects, which a Makefile may have chosen.
func (in *inspection) findCompiler(ctx context.Context) (toolchain.Compiler, error) {
	units := in.sortedUnits()
	first := units[0]
	var commands []string
	for _, u := range units {
		if u.notes.Release() != first.notes.Release() {
			return toolchain.Compiler{}, in.leftover("%s and %s come from different compilers, whose counters do not mix; set instrument.compiler",
				in.spell(notesOf(first.counters)), in.spell(notesOf(u.counters)))
		}
		if u.record != nil {
			commands = append(commands, u.record.compiler)
		}
	}
	if commands != nil {
		return toolchain.FindCompiler(ctx, commands[0], in.Root)
	}
	zerolog.Ctx(ctx).Warn().Msg("the objects have counters already and were not compiled again, so they keep their own flags; remove them to get -O0")
	return in.guessCompiler(ctx, first.notes)
}

func (in *inspection) guessCompiler(ctx context.Context, notes *gcov.Notes) (toolchain.Compiler, error) {
	byClang := notes.Dir == ""
	for _, command := range []string{text.ShellWords(in.wrappers.c.Command...), "gcc", "gcc-" + strconv.Itoa(notes.Release()), "clang"} {
		c, err := toolchain.FindCompiler(ctx, command, in.Root)
		if err == nil && (c.Family == toolchain.Clang) == byClang && (byClang || c.Major == notes.Release()) {
			return c, nil
		}
	}
	return toolchain.Compiler{}, cmp.Or(ctx.Err(), in.leftover("the objects come from a compiler that was not found; name it in instrument.compiler"))
}

// keepNotes copies the notes, since the next build overwrites them.
func (in *inspection) keepNotes() ([]Object, error) {
	var objects []Object
	for _, u := range in.sortedUnits() {
		if u.traceless {
			continue
		}
		path := filepath.Join(in.Dir, "notes", fmt.Sprintf("%d-%s.gcno", len(objects)+1, tameName(u.counters)))
		if err := writeFile(path, string(u.data), 0o666); err != nil {
			return nil, err
		}
		objects = append(objects, Object{Notes: path, Counters: filepath.Clean(u.counters), Dir: u.dir})
	}
	return objects, nil
}

func (in *inspection) result(p *Program) (*Result, error) {
	read, err := withMentioned(sortedSet(slices.Clone(in.inputs)))
	if err != nil {
		return nil, err
	}
	// A Makefile that runs covpipe mentions its output.
	ignored := slices.DeleteFunc(slices.Clone(in.Ignore), func(folder string) bool { return pathname.Within(in.Root, folder) })
	read = slices.DeleteFunc(read, func(path string) bool { return pathname.Within(path, ignored...) })
	read = append(read, namedFiles(in.Root, parseOptions(slices.Concat(in.Flags, in.LinkFlags)))...)
	// The facts know the default compiler, but not one that the Makefile chose.
	read = append(read, pathname.Resolved(p.Compiler.Command[0]))
	for _, u := range in.units {
		read = append(read, u.files...)
	}
	// What is generated in the cache follows from the rest.
	cache := []string{in.Cache, pathname.Resolved(in.Cache)}
	read = slices.DeleteFunc(sortedSet(read), func(path string) bool { return pathname.Within(path, cache...) || !pathname.IsFile(path) })

	made := slices.Clone(p.Binaries)
	for _, m := range in.images {
		made = append(made, m.path)
	}
	return &Result{Program: p, Read: read, Made: sortedSet(made), Identity: in.identity()}, nil
}

// identity goes by the compilers' arguments, and by the binaries' bytes where no wrapper saw those.
func (in *inspection) identity() string {
	anywhere := strings.NewReplacer(pathname.Resolved(in.Cache), "cache", in.Cache, "cache", in.Root, "root")
	var parts []string
	for _, u := range in.sortedUnits() {
		if u.record != nil {
			parts = append(parts, anywhere.Replace(u.record.arguments))
		}
	}
	if len(parts) < len(in.units) {
		for _, m := range in.images {
			parts = append(parts, contents{}.of(m.path))
		}
	}
	return digest(parts...)
}

// spell names a file in a message.
func (in *inspection) spell(path string) string {
	return text.Printable(pathname.Short(in.Root, filepath.Clean(path)))
}
