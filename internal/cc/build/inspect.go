package build

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// An inspection works out what a project's build made.
type inspection struct {
	*projectBuild
	product
	layer sandbox.Layer
	// known has only the fields that tell where files are.
	known    *Program
	allUnits []*record.Compiled
	allLinks []*record.Linked

	images []*objfile.Image
	// objects are keyed by their counters, as the images spell those.
	objects map[string]*foundObject
	// units are the compilations behind the images, and links are their links.
	units  []*record.Compiled
	links  []record.Link
	inputs linkInputs
}

// A foundObject is a translation unit whose counters are in an image.
type foundObject struct {
	counters, holder string
	// data is the content of the notes file.
	data  []byte
	notes *gcov.Notes
	// unit has no Compiler if no wrapper saw the compilation.
	unit *record.Compiled
}

func (b *projectBuild) inspect(ctx context.Context, made product) (*Result, error) {
	in := &inspection{projectBuild: b, product: made, layer: b.last.Layer, objects: map[string]*foundObject{}}
	in.allUnits, in.allLinks = b.records()
	origins := lists.Map(in.allUnits, func(u *record.Compiled) string { return u.Origin })
	in.known = &Program{Root: b.Root, Origins: slices.DeleteFunc(lists.SortedSet(origins), func(origin string) bool { return origin == "" })}
	for _, step := range []func(context.Context) error{in.loadImages, in.loadObjects, in.loadLinks, in.checkComplete} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	compiler, err := in.findCompiler(ctx)
	if err != nil {
		return nil, err
	}
	p, err := b.newProgram(ctx, compiler, b.wrappers.Support)
	if err != nil {
		return nil, err
	}
	if err := in.checkCurrent(p); err != nil {
		return nil, err
	}
	in.warnOfOptimised(ctx)
	p.Unlinked, p.Layer, p.Origins = in.unlinked(), in.layer, in.known.Origins
	p.System, p.Tree, p.Config, p.Binaries, p.Links = in.system, in.tree, in.config, in.binaries, in.links
	for _, image := range in.images {
		if len(image.Counters) > 0 && !objfile.IsProgram(in.find(image.Path)) {
			p.Libraries = append(p.Libraries, image.Path)
		}
	}
	for _, o := range in.sortedObjects() {
		object := Object{Counters: filepath.Clean(o.counters), Dir: o.unit.Dir, Holder: o.holder, Code: o.unit.Code}
		if err := b.addObject(p, o.counters, o.data, object); err != nil {
			return nil, err
		}
	}
	result, err := b.finish(p, in.units, in.inputs, in.images)
	result.Read = append(result.Read, b.filesIn(b.last.Read)...)
	p.Removed = map[string]string{}
	for _, file := range p.Files() {
		if kept := b.wrappers.Records.CopyOf(file); !in.isFile(file) && pathname.IsFile(kept) {
			p.Removed[file] = kept
		}
	}
	return result, err
}

// records gives what the wrappers have done, with the usual paths.
func (b *projectBuild) records() ([]*record.Compiled, []*record.Linked) {
	units, links := b.wrappers.Records.All()
	for _, u := range units {
		u.Respell(b.last.Layer.Usual)
		u.Code = b.last.Layer.Find(u.Code)
	}
	for _, link := range links {
		link.Respell(b.last.Layer.Usual)
	}
	return units, links
}

// find tells where covpipe can open a file that the build has named.
func (in *inspection) find(path string) string { return in.layer.Find(in.known.Usual(path)) }

func (in *inspection) isFile(path string) bool { return pathname.IsFile(in.find(path)) }

func (in *inspection) notesOf(counters string) string {
	return in.known.Usual(objfile.NotesOf(counters, in.find))
}

// loadImages reads the programs and the libraries that they use. A program without counters is an error if the user
// named it, and is dropped otherwise.
func (in *inspection) loadImages(ctx context.Context) error {
	l := newLoader(in)
	candidates := in.binaries
	if !in.named {
		candidates = slices.Concat(candidates, in.builtLibraries())
	}
	in.binaries = nil
	for _, path := range candidates {
		images, err := l.load(path)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if slices.ContainsFunc(images, func(m *objfile.Image) bool { return len(m.Counters) > 0 }) {
			in.images = append(in.images, images...)
			if objfile.IsProgram(in.find(path)) {
				in.binaries = append(in.binaries, path)
			}
		} else if in.named {
			return in.uninstrumented(in.spell(path) + " has no coverage counters")
		}
	}
	switch {
	case len(candidates) == 0:
		return ErrNoProgram
	case in.images == nil:
		return in.uninstrumented("no program of the build has coverage counters")
	}
	slices.SortFunc(in.images, func(a, b *objfile.Image) int { return strings.Compare(a.Path, b.Path) })
	in.images = slices.Compact(in.images)
	return l.linkUnreachable(ctx, in.images)
}

// builtLibraries lists the project's shared libraries that the wrappers linked.
func (in *inspection) builtLibraries() []string {
	return slices.DeleteFunc(slices.Clone(in.Libraries), func(path string) bool { return in.linkOf(in.layer.Resolved(path)) == nil })
}

func (in *inspection) loadObjects(ctx context.Context) error {
	byNotes := map[string][]*record.Compiled{}
	for _, u := range in.allUnits {
		key := in.layer.Resolved(u.Notes) + u.NotesDigest
		byNotes[key] = append(byNotes[key], u)
	}
	for _, image := range in.images {
		for _, counters := range image.Counters {
			path := in.notesOf(counters)
			if in.objects[counters] == nil {
				o, err := in.loadObject(counters)
				if err := cmp.Or(ctx.Err(), err); err != nil {
					return err
				}
				units := byNotes[in.layer.Resolved(path)+record.DigestBytes(o.data)]
				if units == nil {
					units = []*record.Compiled{in.guessUnit(o)}
				}
				o.unit, o.holder = units[0], image.Path
				in.objects[counters], in.units = o, append(in.units, units...)
			} else {
				in.objects[counters].holder = "" // Several images hold it.
			}
			if in.objects[counters].notes.Counters() > 0 && slices.Contains(image.Mismatched, counters) {
				return in.leftover("%s does not belong to %s: its source was compiled again after linking, or twice under one name",
					in.spell(path), in.spell(image.Path))
			}
		}
	}
	return nil
}

func (in *inspection) loadObject(counters string) (*foundObject, error) {
	path := in.notesOf(counters)
	data, err := os.ReadFile(in.find(path))
	if os.IsNotExist(err) {
		return nil, in.leftover("%s is missing, and coverage cannot be read without it", in.spell(path))
	} else if err != nil {
		return nil, err
	}
	notes, err := gcov.ReadNotes(data)
	if err != nil {
		return nil, in.leftover("%s: %v", in.spell(path), err)
	}
	return &foundObject{counters: counters, data: data, notes: notes}, nil
}

// guessUnit describes a compilation that no wrapper saw, by the files that its notes name.
func (in *inspection) guessUnit(o *foundObject) *record.Compiled {
	u := &record.Compiled{Notes: in.notesOf(o.counters)}
	u.Dir, u.Source = in.known.Usual(o.notes.Dir), pathname.Short(in.Root, in.known.Usual(o.counters))
	// Clang does not say where it ran. That was the nearest folder from which the names lead to files.
	for dir := filepath.Dir(u.Notes); u.Dir == ""; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			u.Dir = in.Root
		} else if !slices.ContainsFunc(o.notes.Files, func(name string) bool { return !in.isFile(pathname.Abs(dir, name)) }) {
			u.Dir = dir
		}
	}
	for _, name := range o.notes.Files {
		file := in.known.Usual(pathname.Abs(u.Dir, name))
		u.Files, u.Contents = append(u.Files, file), append(u.Contents, record.DigestFile(in.find(file)))
	}
	return u
}

// compare orders paths in a way that does not depend on where the project or the tree is.
func (in *inspection) compare(a, b string) int {
	place := func(path string) string {
		if path = in.known.Usual(path); pathname.Within(path, in.tree) {
			return pathname.Short(in.tree, path)
		}
		return pathname.Rel(in.Root, path)
	}
	return cmp.Or(strings.Compare(place(a), place(b)), strings.Compare(a, b))
}

func (in *inspection) sortedObjects() []*foundObject {
	return slices.SortedFunc(maps.Values(in.objects), func(a, b *foundObject) int { return in.compare(a.counters, b.counters) })
}

// findCompiler finds the one that made the objects, which a Makefile may have chosen.
func (in *inspection) findCompiler(ctx context.Context) (toolchain.Compiler, error) {
	objects := in.sortedObjects()
	first := objects[0]
	for _, o := range objects {
		if o.notes.Release() != first.notes.Release() {
			return toolchain.Compiler{}, cause.Errorf(toolchain.ErrCompiler, "%w", in.leftover(
				"%s and %s come from different compilers, whose counters do not mix", in.spell(first.unit.Notes), in.spell(o.unit.Notes)))
		}
	}
	if i := slices.IndexFunc(objects, func(o *foundObject) bool { return o.unit.Compiler != nil }); i >= 0 {
		return toolchain.FindCompiler(ctx, text.ShellWords(objects[i].unit.Compiler...), in.Root)
	}
	warning.Addf(ctx, "the objects have counters already, and did not go through covpipe's wrappers, so they keep their own flags; "+
		"to get -O0, have the build call its compiler by a bare name")
	// Only Clang's notes lack the folder that the compiler ran in.
	byClang, release := first.notes.Dir == "", first.notes.Release()
	for _, command := range []string{text.ShellWords(in.wrappers.C.Command...), "gcc", "gcc-" + strconv.Itoa(release), "clang"} {
		c, err := toolchain.FindCompiler(ctx, command, in.Root)
		if err == nil && (c.Family == toolchain.Clang) == byClang && (byClang || c.Major == release) {
			return c, nil
		}
	}
	notFound := cause.Errorf(toolchain.ErrCompiler, "the objects come from a compiler that was not found")
	return toolchain.Compiler{}, cmp.Or(ctx.Err(), notFound)
}

// spell names a file in a message.
func (in *inspection) spell(path string) string {
	return text.Printable(pathname.Short(in.Root, filepath.Clean(path)))
}
