package flags

import (
	"path/filepath"
	"strings"
)

// Language is what a file holds. Those that are compiled are spelled as -x takes them.
type Language string

// The languages.
const (
	Unknown      Language = ""
	C            Language = "c"
	CXX          Language = "c++"
	Assembler    Language = "assembler"
	AssemblerCPP Language = "assembler-with-cpp"
	Header       Language = "header"
	LinkerInput  Language = "object"
)

// LanguageOf tells a file's language by the extension of its name.
func LanguageOf(path string) Language {
	ext := filepath.Ext(path)
	// To a compiler, these two differ from .c and .s.
	switch ext {
	case ".C":
		return CXX
	case ".S":
		return AssemblerCPP
	}
	switch strings.ToLower(ext) {
	case ".c":
		return C
	case ".cc", ".cp", ".cpp", ".cxx", ".c++":
		return CXX
	case ".s":
		return Assembler
	case ".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp":
		return Header
	case ".o", ".a", ".so", ".dylib":
		return LinkerInput
	}
	return Unknown
}

// Measured reports whether the compiler puts counters into code of this language.
func (l Language) Measured() bool { return l == C || l == CXX }
