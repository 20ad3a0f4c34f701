package sancov

import (
	"cmp"
	"debug/elf"
	"regexp"
	"slices"
)

// libraryCode lists, in order, the functions of the C++ library that were compiled into a program.
type libraryCode []span

type span struct{ start, end PC }

// libraryName matches the mangled names in the namespaces std and __gnu_cxx, and the function that sets up a file's globals.
var libraryName = regexp.MustCompile(`^_Z+N?[KRO]*(S[tabsiod]|9__gnu_cxx)|^_Z\d+__static_initialization`)

// stringEquality matches == and != of std::string. They count as the program's own code, since they compare the lengths.
var stringEquality = regexp.MustCompile(`^_ZSt(eq|ne)Ic`)

// findLibraryCode reads a program's symbols. Without any, all code counts as the program's own, which only slows a search.
func findLibraryCode(binary string) (code libraryCode) {
	file, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, _ := file.Symbols()
	var anchor, data uint64
	for _, symbol := range symbols {
		switch symbol.Name {
		case "__sanitizer_cov_trace_pc":
			anchor = symbol.Value
		case "covpipe_record":
			data = symbol.Value
		}
	}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && libraryName.MatchString(symbol.Name) && !stringEquality.MatchString(symbol.Name) {
			start := PC(symbol.Value - anchor + (data-anchor)<<32) // as pc_of in sancov.c
			code = append(code, span{start, start + PC(symbol.Size)})
		}
	}
	slices.SortFunc(code, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return code
}

func (code libraryCode) holds(p PC) bool {
	after, _ := slices.BinarySearchFunc(code, p, func(s span, p PC) int { return cmp.Compare(s.start, p) })
	return after > 0 && p <= code[after-1].end
}
