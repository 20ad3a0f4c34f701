package build

import (
	"debug/macho"
	"os"
	"path/filepath"
	"strings"
)

func readLinkage(path string) (linkage, error) {
	file, err := macho.Open(path)
	if err != nil {
		return linkage{}, err
	}
	defer file.Close()

	l := linkage{symbols: map[string]bool{}}
	if file.Symtab != nil {
		for _, s := range file.Symtab.Syms {
			l.symbols[strings.TrimPrefix(s.Name, "_")] = s.Sect != 0
		}
	}
	libraries, err := file.ImportedLibraries()
	for _, library := range libraries {
		l.libraries = append(l.libraries, filepath.Base(library))
	}
	return l, err
}

func readLoaded(path string) ([]byte, error) { return os.ReadFile(path) }

// isLinked reports whether a file is a program or a shared library.
func isLinked(path string) bool {
	file, err := macho.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Type != macho.TypeObj
}
