package functions

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
)

// symbol is how the preloaded library finds a function.
type symbol struct {
	// Image is the file name of the program or library. Source is set for a local symbol.
	Image, Name, Source string
}

// function is what the debugging information says of a function in the project's files.
type function struct {
	symbol
	// name lacks any class and namespace. file is absolute.
	name, file string
	line       int
	parameters int
	result     result
	// special is set for what cannot be a case, such as a constructor.
	special, isCXX bool
	// last is the last place in file that has code of this function.
	last position
}

type position struct{ line, column int }

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(p.line, q.line), cmp.Compare(p.column, q.column))
}

// result is the kind of value that a function returns.
type result int

const (
	otherResult result = iota
	noResult
	number
	boolean
	enumeration
	message // a pointer to characters
)

// imageReader reads the functions of a program or a shared library.
type imageReader struct {
	data *dwarf.Data
	// symbols holds the functions that have not been read yet, by their addresses.
	symbols map[uint64]symbol
	// isOwn reports whether a file, by its real path, is one of the project's.
	isOwn   func(string) bool
	program *build.Program
	// files holds the paths of the current unit's files, and "" for those that are not the project's.
	files []string
	paths map[string]string
}

func readImage(p *build.Program, path string, isOwn func(file string) bool) ([]*function, error) {
	file, err := elf.Open(p.Layer.Find(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := imageReader{program: p, isOwn: isOwn, paths: map[string]string{}}
	if r.symbols, err = functionSymbols(file, filepath.Base(p.Layer.Resolved(path))); err != nil {
		return nil, err
	}
	if r.data, err = file.DWARF(); err != nil {
		return nil, err
	}
	var all []*function
	for entries := r.data.Reader(); ; entries.SkipChildren() {
		unit, err := entries.Next()
		if unit == nil || err != nil {
			return all, err
		}
		functions, err := r.readUnit(unit)
		if err != nil {
			return nil, err
		}
		all = append(all, functions...)
	}
}

func functionSymbols(file *elf.File, image string) (map[uint64]symbol, error) {
	table, err := file.Symbols()
	symbols, source := map[uint64]symbol{}, ""
	for _, s := range table {
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_FILE:
			source = s.Name
		case kind != elf.STT_FUNC || s.Section == elf.SHN_UNDEF:
		case elf.ST_BIND(s.Info) == elf.STB_LOCAL:
			symbols[s.Value] = symbol{image, s.Name, source}
		default:
			symbols[s.Value] = symbol{image, s.Name, ""}
		}
	}
	return symbols, err
}

func (r *imageReader) readUnit(unit *dwarf.Entry) ([]*function, error) {
	lines, err := r.data.LineReader(unit)
	if lines == nil || err != nil {
		return nil, err
	}
	r.files = r.files[:0]
	for _, file := range lines.Files() {
		r.files = append(r.files, r.ownPath(unit, file))
	}
	name, _ := unit.Val(dwarf.AttrName).(string)
	var functions []*function
	var spans []span
	entries := r.data.Reader()
	entries.Seek(unit.Offset)
	for {
		entry, err := entries.Next()
		if err != nil {
			return nil, err
		} else if entry == nil || entry.Tag == dwarf.TagCompileUnit && entry.Offset != unit.Offset {
			break
		}
		if f, s := r.readFunction(entry); f != nil {
			f.isCXX = filepath.Ext(name) != ".c"
			functions, spans = append(functions, f), append(spans, s)
		}
	}
	r.findLastLines(unit, lines, spans)
	return functions, nil
}

func (r *imageReader) ownPath(unit *dwarf.Entry, file *dwarf.LineFile) string {
	if file == nil {
		return ""
	}
	dir, _ := unit.Val(dwarf.AttrCompDir).(string)
	path, known := r.paths[dir+"\x00"+file.Name]
	if !known {
		if path = pathname.Resolved(r.program.Usual(pathname.Abs(dir, file.Name))); !r.isOwn(path) {
			path = ""
		}
		r.paths[dir+"\x00"+file.Name] = path
	}
	return path
}

// span holds the addresses of a function's code.
type span struct {
	low, high uint64
	*function
}

// readFunction gives nil unless the entry is a function of the project's that has code.
func (r *imageReader) readFunction(entry *dwarf.Entry) (*function, span) {
	low, hasCode := entry.Val(dwarf.AttrLowpc).(uint64)
	if entry.Tag != dwarf.TagSubprogram || !hasCode || r.symbols[low].Name == "" {
		return nil, span{}
	}
	ranges, _ := r.data.Ranges(entry)
	file, hasFile := attribute[int64](r.data, entry, dwarf.AttrDeclFile)
	if len(ranges) == 0 || !hasFile || file < 0 || int(file) >= len(r.files) || r.files[file] == "" {
		return nil, span{}
	}
	f := &function{symbol: r.symbols[low], file: r.files[file], result: noResult, parameters: r.countParameters(entry)}
	delete(r.symbols, low) // Each unit describes the inline functions that they share.
	f.name, _ = attribute[string](r.data, entry, dwarf.AttrName)
	line, _ := attribute[int64](r.data, entry, dwarf.AttrDeclLine)
	f.line = int(line)
	if offset, ok := attribute[dwarf.Offset](r.data, entry, dwarf.AttrType); ok {
		typ, _ := r.data.Type(offset) // A type that Go cannot read is none that a case returns.
		f.result = resultOf(typ)
	}
	neverReturns, _ := attribute[bool](r.data, entry, dwarf.AttrNoreturn)
	f.special = neverReturns || f.name == "main" || f.name == "" || strings.HasPrefix(f.name, "operator") || isStructor(f.Name)
	return f, span{low, ranges[0][1], f}
}

// attribute looks in an entry, and then in the declarations that it completes.
func attribute[T int64 | string | bool | dwarf.Offset](data *dwarf.Data, entry *dwarf.Entry, name dwarf.Attr) (value T, found bool) {
	const longestChain = 4
	for i := 0; i < longestChain && entry != nil; i++ {
		if value, found = entry.Val(name).(T); found {
			break
		}
		earlier, ok := cmp.Or(entry.Val(dwarf.AttrSpecification), entry.Val(dwarf.AttrAbstractOrigin)).(dwarf.Offset)
		if !ok {
			break
		}
		entries := data.Reader()
		entries.Seek(earlier)
		entry, _ = entries.Next()
	}
	return value, found
}

// countParameters leaves out `this`.
func (r *imageReader) countParameters(entry *dwarf.Entry) (count int) {
	entries := r.data.Reader()
	entries.Seek(entry.Offset)
	_, _ = entries.Next() // the function itself, which has been read before
	for ; entry.Children; entries.SkipChildren() {
		child, _ := entries.Next()
		if child == nil || child.Tag == 0 {
			break
		}
		if child.Tag == dwarf.TagFormalParameter && child.Val(dwarf.AttrArtificial) == nil {
			count++
		}
	}
	return count
}

func resultOf(typ dwarf.Type) result {
	switch typ := plain(typ).(type) {
	case *dwarf.VoidType:
		return noResult
	case *dwarf.BoolType:
		return boolean
	case *dwarf.EnumType:
		return enumeration
	case *dwarf.IntType, *dwarf.UintType:
		return number
	case *dwarf.PtrType:
		switch plain(typ.Type).(type) {
		case *dwarf.CharType, *dwarf.UcharType:
			return message
		}
	}
	return otherResult
}

// plain strips typedefs and qualifiers.
func plain(typ dwarf.Type) dwarf.Type {
	switch typ := typ.(type) {
	case *dwarf.TypedefType:
		return plain(typ.Type)
	case *dwarf.QualType:
		return plain(typ.Type)
	}
	return typ
}

func (r *imageReader) findLastLines(unit *dwarf.Entry, lines *dwarf.LineReader, spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	paths := map[*dwarf.LineFile]string{}
	for row := (dwarf.LineEntry{}); len(spans) > 0 && lines.Next(&row) == nil; {
		i, _ := slices.BinarySearchFunc(spans, row.Address, func(s span, address uint64) int { return cmp.Compare(s.high-1, address) })
		if row.EndSequence || i == len(spans) || row.Address < spans[i].low {
			continue
		}
		if _, known := paths[row.File]; !known {
			paths[row.File] = r.ownPath(unit, row.File)
		}
		if at := (position{row.Line, row.Column}); paths[row.File] == spans[i].file && at.compare(spans[i].last) > 0 {
			spans[i].last = at
		}
	}
}
