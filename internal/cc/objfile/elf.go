//go:build !darwin

package objfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// ReadLinkage reads the symbols of an object, a program or a shared library.
func ReadLinkage(path string) (Linkage, error) {
	file, err := elf.Open(path)
	if err != nil {
		return Linkage{}, err
	}
	defer file.Close()

	l := Linkage{Symbols: map[string]bool{}}
	for _, table := range []func() ([]elf.Symbol, error){file.Symbols, file.DynamicSymbols} {
		symbols, err := table()
		if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
			return Linkage{}, err
		}
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_FILE {
				l.Sources = append(l.Sources, filepath.Base(s.Name))
			} else if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
				l.Symbols[s.Name] = s.Section != elf.SHN_UNDEF
			}
		}
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, err := file.DynString(tag)
		if err != nil {
			return Linkage{}, err
		}
		origin := filepath.Dir(pathname.Resolved(path))
		for _, folder := range filepath.SplitList(strings.Join(lists, ":")) {
			l.SearchPath = append(l.SearchPath, strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(folder))
		}
	}
	l.Libraries, err = file.ImportedLibraries()
	return l, err
}

// readLoaded returns the code and data of a program or a shared library. It leaves out the
// debugging information, which makes up most of the file, and the build id, which covers that.
func readLoaded(path string) ([]byte, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var loaded bytes.Buffer
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOBITS && section.Type != elf.SHT_NOTE {
			if _, err := loaded.ReadFrom(section.Open()); err != nil {
				return nil, err
			}
		}
	}
	return loaded.Bytes(), nil
}

// IsLinked reports whether a file is a program or a shared library.
func IsLinked(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Type == elf.ET_EXEC || file.Type == elf.ET_DYN
}

// isExecutable tells a program from a shared library. A position-independent one has a library's type, and names its loader.
func isExecutable(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	flags, _ := file.DynValue(elf.DT_FLAGS_1) // A file without them is no static PIE.
	return file.Type == elf.ET_EXEC || len(flags) > 0 && flags[0]&uint64(elf.DF_1_PIE) != 0 ||
		slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) && !IsLibraryName(path)
}
