package build

import (
	"debug/macho"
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
