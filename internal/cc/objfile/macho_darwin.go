package objfile

import (
	"debug/macho"
	"os"
	"path/filepath"
	"strings"
)

// ReadLinkage reads the symbols of an object, a program or a shared library.
func ReadLinkage(path string) (Linkage, error) {
	file, err := macho.Open(path)
	if err != nil {
		return Linkage{}, err
	}
	defer file.Close()

	l := Linkage{Symbols: map[string]bool{}}
	if file.Symtab != nil {
		for _, s := range file.Symtab.Syms {
			l.Symbols[strings.TrimPrefix(s.Name, "_")] = s.Sect != 0
		}
	}
	libraries, err := file.ImportedLibraries()
	for _, library := range libraries {
		l.Libraries = append(l.Libraries, filepath.Base(library))
	}
	return l, err
}

func readLoaded(path string) ([]byte, error) { return os.ReadFile(path) }

// IsLinked reports whether a file is a program or a shared library.
func IsLinked(path string) bool {
	file, err := macho.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Type != macho.TypeObj
}

func isExecutable(path string) bool {
	file, err := macho.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Type == macho.TypeExec
}
