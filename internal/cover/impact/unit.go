package impact

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/ianlancetaylor/demangle"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite/runner"
)

type unit struct {
	*Unit
	compiled record.Unit
	// source is spelled from the root. object is the unit's place in the program's Objects, or -1.
	source string
	object int
	// optimised is the flag with which the compiler may have hidden calls, if there is one.
	optimised string
	pieces    []*piece
	// hasCases marks a unit that is written for a test framework.
	hasCases bool
	// startup is the piece that lists its static initialisers, if it has any.
	startup *piece
}

// meets reports whether one program has both units.
func (u *unit) meets(other *unit) bool {
	return u == other || slices.ContainsFunc(u.Images, func(image int) bool { return slices.Contains(other.Images, image) })
}

type piece struct {
	objfile.Piece
	unit       *unit
	localUsers []use
	// functions are those in it that have counters. Mostly a piece is one function.
	functions []*function
	// atStartup marks a function that only static initialisers call.
	atStartup bool
}

// counted reports whether counters show every run of the piece.
func (p *piece) counted() bool {
	starts := lists.SortedSet(lists.Map(p.Symbols, func(s objfile.Symbol) uint64 { return s.Offset }))
	return len(p.functions) > 0 && len(p.functions) >= len(starts)
}

func (p *piece) String() string {
	if len(p.functions) == 1 {
		return p.functions[0].String()
	}
	return fmt.Sprintf("%s (%s)", readable(p.Name), p.unit.source)
}

func readable(name string) string {
	return demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(8))
}

type function struct {
	Function
	summary gcov.Summary
	// files are the sources that its summary numbers.
	files []*source
	// piece is nil for a function that exists only inside its callers.
	piece *piece
}

func (f *function) source() *source { return f.files[f.summary.Start.File] }

func (f *function) String() string {
	return fmt.Sprintf("%s (%s:%d)", readable(f.summary.Name), f.source().path, f.summary.Start.Line)
}

// A source is a file that a unit's notes name.
type source struct {
	// path is spelled from the root, unless the file is the system's.
	path, absolute            string
	main, framework, isSystem bool
	text                      [][]byte
}

// lines is empty for a file that cannot be read.
func (s *source) lines() [][]byte {
	if s.text == nil {
		text, _ := os.ReadFile(s.absolute)
		s.text = bytes.Split(text, []byte("\n"))
	}
	return s.text
}

// sourceHash ends the name that stands for the object of a source which was linked in the same step.
var sourceHash = regexp.MustCompile(`-[0-9a-f]{16}\.o$`)

func (b *Build) listUnits() {
	uses, byCode := map[string]int{}, map[string]int{}
	for i, compiled := range b.program.Units {
		source := pathname.Abs(compiled.Dir, compiled.Source)
		u := &unit{Unit: &Unit{}, compiled: compiled, source: pathname.Short(b.program.Root, source), object: -1}
		u.Name = b.portable(source)
		if b.program.Recipe == nil {
			u.Name += " " + b.portable(sourceHash.ReplaceAllString(compiled.Object, ""))
		}
		uses[u.Name]++
		u.Name += " " + strconv.Itoa(uses[u.Name])
		if levels := flags.Parse(compiled.Flags...).Only("-O"); len(levels) > 0 && levels[len(levels)-1][0] != "-O0" {
			u.optimised = levels[len(levels)-1][0]
		}
		b.units, byCode[compiled.Code] = append(b.units, u), i
	}
	for i, o := range b.program.Objects {
		b.Objects = append(b.Objects, Object{Unit: -1})
		if index, known := byCode[o.Code]; known && o.Code != "" && b.units[index].object < 0 {
			b.Objects[i].Unit, b.units[index].object = index, i
		} else {
			b.Setup = ""
		}
	}
}

// readUnit touches nothing that belongs to another unit.
func (b *Build) readUnit(u *unit) error {
	for _, read := range b.readPieces(u.compiled) {
		p := &piece{Piece: read, unit: u}
		u.pieces = append(u.pieces, p)
		if p.Kind == objfile.Startup {
			u.startup = p
		}
	}
	if u.object >= 0 {
		if err := b.readFunctions(u); err != nil {
			return err
		}
	}
	for _, p := range u.pieces {
		u.Symbols = append(u.Symbols, p.symbols()...)
		u.hasCases = u.hasCases || p.isCase() || p.isFramework()
	}
	return nil
}

// symbols gives the names by which builds are compared.
func (p *piece) symbols() (symbols []Symbol) {
	for _, s := range p.Symbols {
		if s.Global {
			symbols = append(symbols, Symbol{Name: idOf(s.Name), Digest: ID(p.Digest + s.Offset), Kind: p.Kind, Global: true, Weak: s.Weak})
		}
	}
	if symbols == nil {
		return []Symbol{{Name: idOf(p.Name), Digest: ID(p.Digest), Kind: p.Kind}}
	}
	return symbols
}

// readPieces takes an object that is gone, or that is not ELF, for one piece that changes with its flags and its sources.
func (b *Build) readPieces(u record.Unit) []objfile.Piece {
	content, err := os.ReadFile(u.Code)
	if err == nil && (u.Digest == "" || u.Digest == record.DigestBytes(content)) {
		if pieces, err := objfile.ReadPieces(content, b.paths); err == nil {
			return pieces
		}
	}
	inputs := slices.Concat(lists.Map(u.Flags, b.portable), lists.Map(u.Files, func(file string) string { return b.program.Digests[file] }))
	return []objfile.Piece{{Name: "an object that covpipe cannot read", Kind: objfile.Placed, Digest: uint64(idOf(inputs...))}}
}

func (b *Build) readFunctions(u *unit) error {
	o := b.program.Objects[u.object]
	notes, err := gcov.ReadNotesFile(o.Notes)
	if err != nil {
		return err
	}
	files := lists.Map(notes.Files, func(name string) *source { return b.newSource(u, o.Dir, notes.Dir, name) })
	type named struct {
		*piece
		global bool
	}
	bySymbol, uses := map[string]named{}, map[string]int{}
	for _, p := range u.pieces {
		for _, symbol := range p.Symbols {
			bySymbol[symbol.Name] = named{p, symbol.Global}
		}
	}
	for _, summary := range notes.Summaries() {
		name, found := objfile.LastingName(summary.Name), bySymbol[summary.Name]
		uses[name]++
		f := &function{summary: summary, files: files, piece: found.piece, Function: Function{
			Name: idOf(name, strconv.Itoa(uses[name])), Flow: ID(summary.Signature), Global: found.global,
		}}
		f.Case = !f.source().isSystem && runner.IsCase(name)
		if f.piece != nil {
			f.piece.functions = append(f.piece.functions, f)
			if f.Case {
				f.piece.Digest ^= uint64(f.head())
			}
		}
		b.functions[u.object] = append(b.functions[u.object], f)
		b.Objects[u.object].Functions = append(b.Objects[u.object].Functions, f.Function)
	}
	return nil
}

func (b *Build) newSource(u *unit, dir, statedDir, name string) *source {
	if !filepath.IsAbs(statedDir) {
		statedDir = ""
	}
	path := b.program.Usual(pathname.Abs(cmp.Or(statedDir, dir), name))
	root := b.program.Root
	s := &source{
		path: pathname.Rel(root, path), absolute: b.program.Layer.Find(path),
		main: pathname.Short(root, path) == u.source, framework: runner.OwnsSource(path),
	}
	if s.isSystem = b.program.Digests[path] == "" && pathname.Within(path, b.program.SystemDirs...); s.isSystem {
		s.path = path
	}
	return s
}

// head identifies what declares a case. Catch2 and doctest number their bodies, so only this ties a body to its name and its tags.
func (f *function) head() ID {
	var head []byte
	lines := f.source().lines()
	for _, line := range lines[min(max(f.summary.Start.Line-1, 0), len(lines)):] {
		before, _, opens := bytes.Cut(line, []byte("{"))
		before, _, _ = bytes.Cut(before, []byte("//"))
		if head = append(head, bytes.Join(bytes.Fields(before), nil)...); opens {
			break
		}
	}
	return idOf(string(head))
}
