package objfile

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/lists"
)

// Piece is a function or a variable of an object that was compiled with flags.Sections.
// What has no lasting name, such as a string or a table of jumps, is part of the pieces that use it.
type Piece struct {
	// Name is unique in the object, and stays the same when other pieces come and go.
	Name    string
	Kind    Kind
	Symbols []Symbol
	// Digest covers its bytes and the names of what they refer to, but not where any of that lies.
	Digest     uint64
	References []Reference
	// HasState marks a function with a variable of its own, and Calls one that may call another.
	HasState, Calls bool
}

// Kind says what a piece is.
type Kind uint8

// The kinds of piece.
const (
	Function Kind = iota
	Constant
	Variable
	// Startup lists the functions that run before main and after it. An object has one at most.
	Startup
	// Placed is data in a section that the project has named, where code can find it without a reference.
	Placed
)

// Symbol is a name of a piece.
type Symbol struct {
	Name         string
	Global, Weak bool
	// Offset is equal for two names of one function.
	Offset uint64
}

// Reference is a use of a global symbol, or else of the piece with the index Local.
type Reference struct {
	Global string
	Local  int
	Call   bool
}

var (
	// instrumentation matches what compilers add for counters and sanitizers. It describes the whole object, and so changes with any edit.
	instrumentation = regexp.MustCompile(`^(__gcov[\d_]+\.|__llvm_(internal_)?gcov_|(_GLOBAL_)?_sub_[ID]_0\d+_\d|[amt]san\.module_)`)
	usualSection    = regexp.MustCompile(`^\.(text|l?(ro)?data|l?bss|tdata|tbss|gcc_except_table|eh_frame|sframe|note|ARM)\b`)
)

// LastingName drops the number that tells a symbol from others of its name.
// From the name of a unit's initialiser it drops the function or the file that this is called after.
func LastingName(name string) string {
	if strings.HasPrefix(name, "_GLOBAL__sub_") {
		return name[:min(len(name), len("_GLOBAL__sub_I"))]
	}
	if stem := strings.TrimRight(name, "0123456789"); stem != name && strings.HasSuffix(stem, ".") {
		return stem[:len(stem)-1]
	}
	return name
}

// A splitter turns the sections of an object into pieces.
type splitter struct {
	*object
	paths  *strings.Replacer
	pieces []Piece
	// pieceOf gives a section's place in pieces, or one of the roles below.
	pieceOf []int
	// starts lists, for each pool, the places that are referred to. handlers gives a function's table of exception handlers.
	starts   map[int][]int64
	handlers map[int]int

	// These belong to the piece that is being digested: its bytes so far, and the order in which it has met unnamed sections.
	content []byte
	met     map[int]int
}

// The roles of the sections that are no piece.
const (
	ignored = -1 - iota
	unnamed
	// A pool holds many constants, each known only by where it starts.
	pool
)

// ReadPieces splits an ELF object, and may change content. Its data is digested as paths rewrites it.
func ReadPieces(content []byte, paths *strings.Replacer) ([]Piece, error) {
	o, err := readObject(content)
	if err != nil {
		return nil, err
	}
	s := &splitter{object: o, paths: paths, pieceOf: make([]int, len(o.sections)), starts: map[int][]int64{}, handlers: map[int]int{}}
	var sectionOf, startup []int
	uses := map[string]int{}
	for i := range o.sections {
		if s.pieceOf[i] = s.role(&o.sections[i]); s.pieceOf[i] == 0 {
			piece := newPiece(&o.sections[i])
			if uses[piece.Name]++; uses[piece.Name] > 1 {
				piece.Name += "#" + strconv.Itoa(uses[piece.Name])
			}
			s.pieceOf[i], s.pieces, sectionOf = len(s.pieces), append(s.pieces, piece), append(sectionOf, i)
		}
	}
	for i := range o.sections {
		s.survey(&o.sections[i])
		if o.sections[i].isStartup() {
			startup = append(startup, i)
		}
	}
	for i, starts := range s.starts {
		s.starts[i] = lists.SortedSet(starts)
	}
	for i, section := range sectionOf {
		s.digest(&s.pieces[i], section)
	}
	s.addStartup(startup)
	for _, symbol := range o.symbols {
		if symbol.common {
			s.pieces = append(s.pieces, Piece{
				Name: symbol.name, Kind: Variable, Symbols: []Symbol{{Name: symbol.name, Global: true, Weak: true}}, Digest: symbol.size,
			})
		}
	}
	return s.pieces, nil
}

func (s *section) isStartup() bool {
	return s.isLoaded() && slices.ContainsFunc([]string{".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"},
		func(prefix string) bool { return strings.HasPrefix(s.Name, prefix) })
}

// role is zero for a section that is a piece.
func (s *splitter) role(of *section) int {
	isAdded := func(symbol *symbol) bool {
		return symbol.bind == elf.STB_LOCAL && instrumentation.MatchString(symbol.name)
	}
	isNamed := func(symbol *symbol) bool {
		return symbol.bind != elf.STB_LOCAL || LastingName(symbol.name) == symbol.name
	}
	switch {
	case !of.isLoaded(), of.isStartup(), len(of.symbols) > 0 && !slices.ContainsFunc(of.symbols, func(y *symbol) bool { return !isAdded(y) }):
		return ignored
	case of.isCode() && of.Size > 0, slices.ContainsFunc(of.symbols, isNamed), !usualSection.MatchString(of.Name):
		return 0
	case len(of.symbols) == 0 && len(of.relocations) == 0 && (of.Name == ".rodata" || of.Flags&elf.SHF_MERGE != 0) &&
		(s.isX86() || s.machine == elf.EM_AARCH64):
		return pool
	}
	return unnamed
}

func newPiece(of *section) Piece {
	piece := Piece{Name: of.Name, Kind: Constant}
	for _, symbol := range of.symbols {
		global := symbol.bind != elf.STB_LOCAL
		piece.Symbols = append(piece.Symbols, Symbol{symbol.name, global, global && symbol.bind != elf.STB_GLOBAL, symbol.value})
	}
	if len(piece.Symbols) > 0 {
		piece.Name = LastingName(slices.MinFunc(piece.Symbols, func(a, b Symbol) int { return strings.Compare(a.Name, b.Name) }).Name)
	}
	switch {
	case of.isCode():
		piece.Kind = Function
	case !usualSection.MatchString(of.Name):
		piece.Kind = Placed
	case of.isWritten() && !strings.HasPrefix(piece.Name, "DW.ref."):
		piece.Kind = Variable
	}
	return piece
}

// isWritten leaves out the constants that only the loader writes to.
func (s *section) isWritten() bool {
	return s.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(s.Name, ".data.rel.ro")
}

// survey notes what a section's relocations say of other sections.
func (s *splitter) survey(from *section) {
	function := 0
	for _, r := range from.relocations {
		switch target := r.target.section; {
		case s.pieceOf[target] == pool:
			s.starts[target] = append(s.starts[target], s.offset(from, r))
		case from.Name != ".eh_frame":
		case s.sections[target].isCode():
			function = target
		case strings.HasPrefix(s.sections[target].Name, ".gcc_except_table"):
			s.handlers[function] = target // Each entry names its function first.
		}
	}
}

func (s *splitter) addStartup(sections []int) {
	piece := Piece{Name: ".init_array", Kind: Startup}
	s.digest(&piece, slices.DeleteFunc(sections, func(i int) bool {
		return !slices.ContainsFunc(s.sections[i].relocations, func(r relocation) bool {
			return r.target.bind != elf.STB_LOCAL || s.pieceOf[r.target.section] != ignored
		})
	})...)
	if len(piece.References) > 0 {
		s.pieces = append(s.pieces, piece)
	}
}

func (s *splitter) digest(piece *Piece, sections ...int) {
	s.content, s.met = s.content[:0], map[int]int{}
	for _, i := range sections {
		if piece.Kind == Startup {
			s.addText(s.sections[i].Name) // It holds the priority.
		}
		s.addSection(piece, i)
		if symbols := s.sections[i].symbols; len(symbols) > 0 && symbols[0].bind == elf.STB_GLOBAL {
			s.addNumbers(int64(symbols[0].visibility))
		}
		if table, ok := s.handlers[i]; ok {
			s.addSection(piece, table)
		}
		piece.Calls = piece.Calls || piece.Kind == Function && s.mayCallPointer(&s.sections[i])
	}
	sum := sha256.Sum256(s.content)
	piece.Digest = binary.LittleEndian.Uint64(sum[:])
}

func (s *splitter) addSection(piece *Piece, index int) {
	from := &s.sections[index]
	switch {
	case from.isCode():
		s.addText(string(from.data))
	case from.Type == elf.SHT_NOBITS:
		s.addNumbers(int64(from.Size))
	default:
		s.addText(s.paths.Replace(string(from.data)))
	}
	for _, r := range from.relocations {
		s.addNumbers(int64(r.offset), int64(r.kind))
		s.addTarget(piece, from, r)
	}
}

func (s *splitter) addTarget(piece *Piece, from *section, r relocation) {
	index, call := r.target.section, s.isCall(from, r)
	piece.Calls = piece.Calls || call
	switch role := s.pieceOf[index]; {
	case r.target.bind != elf.STB_LOCAL:
		s.addText(r.target.name)
		s.addNumbers(r.addend)
		piece.References = append(piece.References, Reference{Global: r.target.name, Call: call})
		return
	case role == pool:
		s.addText(s.paths.Replace(string(s.constantAt(index, s.offset(from, r)))))
		return
	case role == unnamed:
		order, known := s.met[index]
		if !known {
			order = len(s.met)
			s.met[index] = order
			piece.HasState = piece.HasState || s.sections[index].isWritten() && len(s.sections[index].symbols) > 0
			s.addSection(piece, index)
		}
		s.addNumbers(int64(order))
	case role != ignored:
		s.addText(s.pieces[role].Name)
		piece.References = append(piece.References, Reference{Local: role, Call: call})
	}
	s.addNumbers(int64(r.target.value) + r.addend)
}

// constantAt ends at the next place that is referred to. A string goes on to its end, since other code may use its tail.
func (s *splitter) constantAt(index int, start int64) []byte {
	of, starts := &s.sections[index], s.starts[index]
	if start < 0 || start > int64(len(of.data)) {
		return of.data
	}
	past := start + 1
	if of.Flags&elf.SHF_MERGE == 0 || of.Flags&elf.SHF_STRINGS != 0 {
		past += int64(max(bytes.IndexByte(of.data[start:], 0), 0))
	}
	end := int64(len(of.data))
	if next, _ := slices.BinarySearch(starts, past); next < len(starts) {
		end = min(starts[next], end)
	}
	return bytes.TrimRight(of.data[start:end], "\x00") // The zeros may be padding.
}

func (s *splitter) addText(text string) {
	s.content = append(binary.AppendUvarint(s.content, uint64(len(text))), text...)
}

func (s *splitter) addNumbers(numbers ...int64) {
	for _, n := range numbers {
		s.content = binary.AppendVarint(s.content, n)
	}
}
