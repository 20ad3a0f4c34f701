// Package objfile reads what compilers and linkers make: objects, archives, programs and shared libraries.
package objfile

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"syscall"
)

// Linkage is what an object, a program or a shared library offers and needs.
type Linkage struct {
	// Symbols are the global ones: true if defined here, false if only used.
	Symbols map[string]bool
	// Libraries are the shared ones that it names.
	Libraries []string
	// SearchPath is where it asks for them to be looked up.
	SearchPath []string
	// Sources are the base names of the units that went in. A stripped file has none.
	Sources []string
}

var (
	threadStarter  = regexp.MustCompile(`^(pthread_create|thrd_create|clone|timer_create|dlopen)$|^_ZNSt6thread15_M_start_thread`)
	runtimeLibrary = regexp.MustCompile(`^(ld-.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|System))\.`)
	libraryName    = regexp.MustCompile(`\.(so(\.\d[\d.]*(-\w+)?)?|dylib)$`)
)

// HasSymbol reports whether the file defines or uses a symbol whose name matches.
func (l Linkage) HasSymbol(name *regexp.Regexp) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(l.Symbols)), name.MatchString)
}

// MayStartThreads errs towards yes, since any library but the language's own could call back from a thread.
func (l Linkage) MayStartThreads() bool {
	return l.HasSymbol(threadStarter) || slices.ContainsFunc(l.Libraries, func(name string) bool { return !runtimeLibrary.MatchString(name) })
}

// IsLibraryName reports whether a file is named like a shared library.
func IsLibraryName(path string) bool { return libraryName.MatchString(path) }

// IsProgram reports whether a file is a compiled program that may be run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && isExecutable(path)
}

// WriteExecutable writes a program or a script. No child may start meanwhile:
// one that inherited the open file would make it "busy" for exec.
func WriteExecutable(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, content, 0o777)
}
