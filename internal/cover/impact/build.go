package impact

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
)

// Build is the compiled code of a program, as pieces that refer to each other.
type Build struct {
	Baseline

	program *build.Program
	paths   *strings.Replacer
	units   []*unit
	// functions runs parallel to the Functions of each of Objects.
	functions [][]*function
	// By a global name, definitions lists the pieces that have it and users those that refer to it.
	definitions map[string][]*piece
	users       map[string][]use
	// prebuilt lists, by image, the inputs of the links that have code which the build did not compile.
	// needs holds the symbols that such code uses, by input, once they are asked for.
	prebuilt map[int][]string
	needs    map[string]map[string]bool
}

// Describe reads the objects of a build. The folder store is covpipe's own, and earlier, if not nil, is the last build.
func Describe(ctx context.Context, program *build.Program, store string, earlier *Baseline) (*Build, error) {
	b := &Build{
		program: program, definitions: map[string][]*piece{}, users: map[string][]use{}, prebuilt: map[int][]string{},
		needs: map[string]map[string]bool{}, functions: make([][]*function, len(program.Objects)),
	}
	b.markFolders(store, earlier)
	b.readSources(store)
	if program.Setup != "" {
		b.Setup = program.Compiler.Identity()
	}
	b.listUnits()

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, u := range b.units {
		group.Go(func() error { return cmp.Or(ctx.Err(), b.readUnit(u)) })
	}
	if err := cmp.Or(group.Wait(), b.readImages()); err != nil {
		return nil, err
	}
	for _, u := range b.units {
		b.connect(u)
	}
	b.findStartup()
	for _, u := range b.units {
		b.Units = append(b.Units, *u.Unit)
	}
	return b, nil
}

// Complete adds to the baseline what is known once the tests have run. Each test's run must then be given to add.
func (b *Build) Complete(ctx context.Context) (add func(measure.Run), err error) {
	b.Blobs = readBlobs(ctx, b.program.Root)
	exits, err := b.findExits()
	return func(run measure.Run) {
		b.Failing = b.Failing || run.Fails()
		b.noteEarlyExits(exits, run)
	}, err
}

// markFolders prepares to take the project's place out of names, flags and strings such as __FILE__.
func (b *Build) markFolders(store string, earlier *Baseline) {
	b.Folders = map[string]string{}
	if earlier != nil {
		maps.Copy(b.Folders, earlier.Folders)
	}
	maps.Copy(b.Folders, map[string]string{store: "<workdir>", pathname.Resolved(store): "<workdir>", b.program.Root: "."})
	for _, origin := range b.program.Origins {
		b.Folders[origin] = "."
	}
	if site := b.program.Layer.Site; site != "" {
		b.Folders[site+b.program.Root] = "."
	}
	var pairs []string
	for _, folder := range slices.SortedFunc(maps.Keys(b.Folders), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, folder+"/", b.Folders[folder]+"/", folder+"\x00", b.Folders[folder]+"\x00")
	}
	b.paths = strings.NewReplacer(pairs...)
}

// portable spells a path, or a word that ends in one, as it is in every copy of the project.
func (b *Build) portable(word string) string {
	return strings.TrimPrefix(strings.TrimSuffix(b.paths.Replace(word+"\x00"), "\x00"), "./")
}

// readSources leaves out what the build generated in the store, and a file that has changed since it was compiled.
func (b *Build) readSources(store string) {
	b.Sources = map[string][]byte{}
	for _, path := range b.program.Files() {
		text, err := os.ReadFile(b.program.Layer.Find(path))
		if err == nil && !pathname.Within(path, store) && record.DigestBytes(text) == b.program.Digests[path] {
			b.Sources[pathname.Rel(b.program.Root, path)] = text
		}
	}
}

// A use is a reference, as seen from its target.
type use struct {
	by   *piece
	call bool
}

// connect enters a unit's pieces among the definitions and the users.
func (b *Build) connect(u *unit) {
	for _, p := range u.pieces {
		for _, symbol := range p.Symbols {
			if symbol.Global {
				b.definitions[symbol.Name] = append(b.definitions[symbol.Name], p)
			}
		}
		for _, r := range p.References {
			if r.Global != "" {
				b.users[r.Global] = append(b.users[r.Global], use{p, r.Call})
			} else {
				u.pieces[r.Local].localUsers = append(u.pieces[r.Local].localUsers, use{p, r.Call})
			}
		}
	}
}

// usersOf yields the references to a piece from the programs that hold it, other than its own.
func (b *Build) usersOf(p *piece) iter.Seq[use] {
	return func(yield func(use) bool) {
		uses := [][]use{p.localUsers}
		for _, symbol := range p.Symbols {
			if symbol.Global {
				uses = append(uses, b.users[symbol.Name])
			}
		}
		for _, list := range uses {
			for _, u := range list {
				if u.by != p && u.by.unit.meets(p.unit) && !yield(u) {
					return
				}
			}
		}
	}
}

// targets lists the pieces that a reference may lead to. It is empty for what the build has not compiled.
func (b *Build) targets(from *piece, r objfile.Reference) []*piece {
	if r.Global == "" {
		return from.unit.pieces[r.Local : r.Local+1]
	}
	return slices.DeleteFunc(slices.Clone(b.definitions[r.Global]), func(p *piece) bool { return !p.unit.meets(from.unit) })
}
