//go:build !darwin

package build

import (
	"debug/elf"
	"errors"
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
			if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
				l.symbols[s.Name] = s.Section != elf.SHN_UNDEF
			}
		}
	}
	l.libraries, err = file.ImportedLibraries()
	return l, err
}
