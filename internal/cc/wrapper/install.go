// Package wrapper puts itself between a project's build and its compilers. It
// adds the coverage flags to each call, and leaves a record of what was done.
//
// A wrapper is a small script that starts covpipe again, with a variable set
// that makes it act as the compiler.
package wrapper

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/text"
)

// Settings say what the wrappers do.
type Settings struct {
	// Root is the project's folder, and Cache a folder of covpipe's that lasts from run to run.
	Root, Cache string
	// Site is what the project's paths start with, if the build is made in a copy.
	Site string
	// Records is where the wrappers leave what they did.
	Records record.Store
	// C and CXX are what the build gets as CC and CXX.
	C, CXX toolchain.Compiler
	// Replace makes those two run also where a Makefile calls gcc or clang by name.
	Replace bool
	// Flags and LinkFlags are the user's. They come after the build's own, and after covpipe's.
	Flags, LinkFlags flags.List
	// Conditions adds counters for the outcomes of conditions.
	Conditions bool
}

// Set is the installed wrappers. Each of them reads a copy of it.
type Set struct {
	Settings
	// Dir holds the scripts. Libraries is a folder that is last on the search path of all that they link.
	Dir, Libraries string
	Support        Support
	// Digest changes with anything that makes the wrappers compile in another way.
	Digest string
	// Installed is when the build began. It is by the file system's clock, so that it can be compared with the times of files.
	Installed time.Time
	// Commands maps the name of each wrapper to the compiler behind it.
	Commands map[string][]string
}

// Install writes the wrappers into the cache.
func Install(o Settings) (*Set, error) {
	if strings.ContainsRune(o.Cache, filepath.ListSeparator) {
		return nil, fmt.Errorf("PATH cannot hold %s, because of the colon in it; choose another workdir", o.Cache)
	}
	o.Flags, o.LinkFlags = o.Flags.Rooted(o.Root), o.LinkFlags.Rooted(o.Root)
	s := &Set{
		Settings: o, Dir: filepath.Join(o.Cache, "wrappers"), Libraries: filepath.Join(o.Cache, "libraries"),
		Digest:   record.Digest(o.Root, o.C.Identity(), o.CXX.Identity(), fmt.Sprintf("%q %q %t", o.Flags, o.LinkFlags, o.Conditions)),
		Commands: o.commands(),
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(s.Dir), os.MkdirAll(s.Dir, 0o777)); err != nil {
		return nil, err
	}
	s.Installed = record.Modified(s.Dir)
	if s.Support, err = InstallSupport(o.Cache); err != nil {
		return nil, err
	}
	settings := filepath.Join(s.Dir, ".settings")
	for _, name := range append(slices.Collect(maps.Keys(s.Commands)), launcher) {
		path := filepath.Join(s.Dir, name)
		script := fmt.Sprintf("#!/bin/sh\n%s=%s exec %s \"$@\"\n", variable, text.ShellWords(settings), text.ShellWords(self, name))
		// The script is dated back, because some Makefiles make every object depend on the compiler.
		if err := errors.Join(objfile.WriteExecutable(path, []byte(script)), backdate(path)); err != nil {
			return nil, err
		}
	}
	return s, record.Save(settings, s)
}

// launcher is the wrapper for a compiler that a build names by its path. It takes that path as its first argument.
const launcher = "covpipe-launch"

// Launcher is the path of the wrapper that goes in front of any compiler's command.
func (s *Set) Launcher() string { return filepath.Join(s.Dir, launcher) }

// Wraps reports whether a compiler's command goes through a wrapper.
func (s *Set) Wraps(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return s.Commands[word] != nil || filepath.Dir(word) == s.Dir })
}

// Names gives the names of the wrappers of C and CXX. They follow the family, since builds tell GCC from Clang by name.
func (o Settings) Names() (cc, cxx string) {
	cc, cxx = "gcc", "g++"
	if o.C.Family == toolchain.Clang {
		cc = "clang"
	}
	if o.CXX.Family == toolchain.Clang {
		cxx = "clang++"
	}
	return cc, cxx
}

// compilerFile matches gcc-12 and x86_64-linux-gnu-g++, but not gcc-ar or clang-format.
var compilerFile = regexp.MustCompile(`^([\w.-]+-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[\d.]+)?$|^c[89]9$`)

func (o Settings) commands() map[string][]string {
	commands := map[string][]string{}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder) // PATH may name folders that do not exist.
		for _, entry := range entries {
			if name := entry.Name(); compilerFile.MatchString(name) {
				commands[name] = []string{name}
			}
		}
	}
	cc, cxx := o.Names()
	cNames, cxxNames := []string{cc, "cc"}, []string{cxx, "c++"}
	if o.Replace {
		cNames, cxxNames = append(cNames, "gcc", "clang"), append(cxxNames, "g++", "clang++")
	}
	for i := range cNames {
		commands[cNames[i]], commands[cxxNames[i]] = o.C.Command, o.CXX.Command
	}
	return commands
}

// Env holds the variables that make a build go through the wrappers.
func (s *Set) Env() []string {
	// Bare names survive a Makefile's unquoted $(CC), whatever the project's path.
	cc, cxx := s.Names()
	return []string{
		"PATH=" + s.Dir + string(filepath.ListSeparator) + os.Getenv("PATH"), "CC=" + cc, "CXX=" + cxx,
		// These reach a compiler that a CMake project names by its path, from CMake 3.21 on.
		"CMAKE_C_COMPILER_LAUNCHER=" + s.Launcher(), "CMAKE_CXX_COMPILER_LAUNCHER=" + s.Launcher(),
		"CMAKE_C_LINKER_LAUNCHER=" + s.Launcher(), "CMAKE_CXX_LINKER_LAUNCHER=" + s.Launcher(),
		// A cache in front of a wrapper would hand out objects without counters.
		"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1",
	}
}

// leavePath takes the wrappers off PATH. Tools such as ccache and mpicc look for a compiler there.
func (s *Set) leavePath() error {
	rest := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return folder == s.Dir })
	return os.Setenv("PATH", strings.Join(rest, string(filepath.ListSeparator)))
}
