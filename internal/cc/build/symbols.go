package build

import (
	"regexp"
	"slices"
)

// linkage is what an object or a program offers and needs.
type linkage struct {
	// symbols are the global ones: true if defined here, false if only used.
	symbols map[string]bool
	// libraries are the shared ones that it names.
	libraries []string
	// searchPath is where it asks for them to be looked up.
	searchPath []string
	// sources are the base names of the units that went in, unless it is stripped.
	sources []string
}

var (
	threadStarter  = regexp.MustCompile(`^(pthread_create|thrd_create|clone|timer_create|dlopen)$|^_ZNSt6thread15_M_start_thread`)
	runtimeLibrary = regexp.MustCompile(`^(ld-.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|System))\.`)
)

// mayStartThreads errs towards yes: any library but the language's own could call back from a thread.
func (l linkage) mayStartThreads() bool {
	for name := range l.symbols {
		if threadStarter.MatchString(name) {
			return true
		}
	}
	return slices.ContainsFunc(l.libraries, func(name string) bool { return !runtimeLibrary.MatchString(name) })
}
