// Package counters works out where a program keeps its coverage counters, so
// that they can be read from its memory instead of from .gcda files.
//
// The symbol table says where the counters are, but not which is which, and the
// tables that do say so differ with every compiler. So the program is run once
// with a different mark in each counter. The place at which a mark appears in
// the .gcda files is the place of its counter. The C side is counters.c in package csrc.
package counters

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Module is a program or a shared library with counters. Its addresses count from where it is loaded.
type Module struct {
	// size and date identify its file, in and outside a sandbox.
	size, date uint64
	// runtime is the address of the coverage runtime's list of objects.
	runtime uint64
	// arrays are the counters of one kind of one function each.
	arrays []array
}

type array struct{ address, count uint64 }

// ReadModule reads the symbol table of a program or a shared library.
func ReadModule(path string) (Module, error) {
	file, err := elf.Open(path)
	if err != nil {
		return Module{}, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return Module{}, fmt.Errorf("%s is stripped of its symbols", filepath.Base(path))
	} else if err != nil {
		return Module{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Module{}, err
	}
	m := Module{size: uint64(info.Size()), date: uint64(info.ModTime().UnixNano())}
	for _, s := range symbols {
		switch {
		case s.Section == elf.SHN_UNDEF:
		case s.Name == "__gcov_root" || s.Name == "writeout_fn_list":
			m.runtime = s.Value
		case isCounterArray(s.Name):
			m.arrays = append(m.arrays, array{s.Value, s.Size / 8})
		}
	}
	if m.runtime == 0 && len(m.arrays) > 0 {
		return Module{}, fmt.Errorf("%s has a coverage runtime that covpipe does not know", filepath.Base(path))
	}
	return m, nil
}

// isCounterArray knows GCC's names for arcs and for conditions, and Clang's for arcs.
func isCounterArray(name string) bool {
	return strings.HasPrefix(name, "__gcov0.") || strings.HasPrefix(name, "__gcov8.") || strings.HasPrefix(name, "__llvm_gcov_ctr")
}
