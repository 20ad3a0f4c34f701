//go:build !darwin

package build

import (
	"bytes"
	"debug/elf"
	"errors"
	"path/filepath"
	"strings"

	"covpipe/internal/pathname"
)

func readLinkage(path string) (linkage, error) {
	file, err := elf.Open(path)
	if err != nil {
		return linkage{}, err
	}
	defer file.Close()

	l := linkage{symbols: map[string]bool{}}
	for _, table := range []func() ([]elf.Symbol, error){file.Symbols, file.DynamicSymbols} {
		symbols, err := table()
		if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
			return linkage{}, err
		}
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_FILE {
				l.sources = append(l.sources, filepath.Base(s.Name))
			} else if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
				l.symbols[s.Name] = s.Section != elf.SHN_UNDEF
			}
		}
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, err := file.DynString(tag)
		if err != nil {
			return linkage{}, err
		}
		origin := filepath.Dir(pathname.Resolved(path))
		for _, folder := range filepath.SplitList(strings.Join(lists, ":")) {
			l.searchPath = append(l.searchPath, strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(folder))
		}
	}
	l.libraries, err = file.ImportedLibraries()
	return l, err
}

// readLoaded returns the code and data of a program or a shared library,
// without the debugging information that makes up most of its file.
func readLoaded(path string) ([]byte, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var loaded bytes.Buffer
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			if _, err := loaded.ReadFrom(segment.Open()); err != nil {
				return nil, err
			}
		}
	}
	return loaded.Bytes(), nil
}

// isLinked reports whether a file is a program or a shared library.
func isLinked(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Type == elf.ET_EXEC || file.Type == elf.ET_DYN
}
