package build

import (
	"path/filepath"
	"strings"
)

// A language is what a file holds. Those that are compiled are spelled as -x takes them.
type language string

const (
	unknown      language = ""
	langC        language = "c"
	langCXX      language = "c++"
	assembler    language = "assembler"
	assemblerCPP language = "assembler-with-cpp"
	header       language = "header"
	linkerInput  language = "object"
)

func languageOf(path string) language {
	ext := filepath.Ext(path)
	switch ext { // where the compilers mind the case
	case ".C":
		return langCXX
	case ".S":
		return assemblerCPP
	}
	switch strings.ToLower(ext) {
	case ".c":
		return langC
	case ".cc", ".cp", ".cpp", ".cxx", ".c++":
		return langCXX
	case ".s":
		return assembler
	case ".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp":
		return header
	case ".o", ".a", ".so", ".dylib":
		return linkerInput
	}
	return unknown
}

// measured reports whether the compiler puts counters into such a file's code.
func (l language) measured() bool { return l == langC || l == langCXX }
