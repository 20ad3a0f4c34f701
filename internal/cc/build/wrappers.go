package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// compilers are what CC and CXX stand for in a project's build.
type compilers struct {
	c, cxx toolchain.Compiler
	// named is set if the pipeline file chose them. They then replace whichever
	// of gcc and clang a Makefile calls.
	named bool
}

func (p Project) findCompilers(ctx context.Context, root string) (compilers, error) {
	cc := cmp.Or(p.Compiler, p.cmakeVariable("CMAKE_C_COMPILER"))
	cxx := cmp.Or(p.Compiler, p.cmakeVariable("CMAKE_CXX_COMPILER"))
	if cc == "" && cxx == "" {
		cc, cxx = variable("CC"), variable("CXX")
	}
	found := compilers{named: p.Compiler != ""}
	var err error
	if found.c, err = findDriver(ctx, cmp.Or(cc, cxx, "gcc"), root, langC); err != nil {
		return found, err
	}
	found.cxx, err = findDriver(ctx, cmp.Or(cxx, cc, "gcc"), root, langCXX)
	return found, err
}

// usualNames are those of the compilers' wrappers. Builds tell the families apart by them.
func (c compilers) usualNames() (cc, cxx string) {
	cc, cxx = "gcc", "g++"
	if c.c.Family == toolchain.Clang {
		cc = "clang"
	}
	if c.cxx.Family == toolchain.Clang {
		cxx = "clang++"
	}
	return cc, cxx
}

// compilerFile matches gcc-12 and x86_64-linux-gnu-g++, but not gcc-ar or clang-format.
var compilerFile = regexp.MustCompile(`^([\w.-]+-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[\d.]+)?$|^c[89]9$`)

// commands maps the name of each wrapper to the compiler behind it.
func (c compilers) commands() map[string][]string {
	commands := map[string][]string{}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder) // PATH may name folders that do not exist
		for _, entry := range entries {
			if name := entry.Name(); compilerFile.MatchString(name) {
				commands[name] = []string{name}
			}
		}
	}
	cNames, cxxNames := []string{"cc"}, []string{"c++"}
	if c.named {
		cNames, cxxNames = append(cNames, "gcc", "clang"), append(cxxNames, "g++", "clang++")
	}
	cc, cxx := c.usualNames()
	for _, name := range append(cNames, cc) {
		commands[name] = c.c.Command
	}
	for _, name := range append(cxxNames, cxx) {
		commands[name] = c.cxx.Command
	}
	return commands
}

// wrappers stand in for the compilers. Each adds the coverage flags, and leaves
// a record of every unit that it compiles.
type wrappers struct {
	compilers
	// dir holds the scripts, records what they leave, and strays the counters of
	// programs that the build itself runs.
	dir, records, strays string
	// libraries is last on the search path of all that they link.
	libraries string
	// settings changes with anything that makes the wrappers compile otherwise.
	settings string
	// installed is by the file system's clock, so that it compares with the times of objects.
	installed time.Time
}

func installWrappers(job Job, p Project, c compilers) (*wrappers, error) {
	if strings.ContainsRune(job.Cache, filepath.ListSeparator) {
		return nil, fmt.Errorf("PATH cannot hold %s, because of the colon in it; choose another workdir", job.Cache)
	}
	w := &wrappers{
		compilers: c,
		dir:       filepath.Join(job.Cache, "wrappers"),
		records:   filepath.Join(job.Cache, "records-v1"),
		strays:    filepath.Join(job.Cache, "strays"),
		libraries: filepath.Join(job.Cache, "libraries"),
	}
	forkFlags, err := writeForkHeader(filepath.Join(job.Cache, "include"))
	if err != nil {
		return nil, err
	}
	flags, linkFlags := rooted(job.Root, parseOptions(p.Flags)), rooted(job.Root, parseOptions(p.LinkFlags))
	cFlags := text.ShellWords(wordsOf(flags, func(o option) bool { return o.suits(langC) })...)
	cxxFlags := text.ShellWords(wordsOf(flags, func(o option) bool { return o.suits(langCXX) })...)
	libraries := wordsOf(flags, func(o option) bool { return !o.suits(langC) && !o.suits(langCXX) })
	libraries = append(libraries, slices.Concat(linkFlags...)...)
	w.settings = digest(job.Root, identity(c.c, job.Root), identity(c.cxx, job.Root), cFlags, cxxFlags, text.ShellWords(libraries...))
	variables := map[string]string{
		"c_flags": cFlags, "cxx_flags": cxxFlags, "link_flags": text.ShellWords(libraries...),
		"fork_flags": text.ShellWords(forkFlags...), "wrappers": w.dir, "records": w.records, "settings": w.settings,
		"libraries": w.libraries,
	}
	if err := errors.Join(os.RemoveAll(w.dir), os.MkdirAll(w.records, 0o777)); err != nil {
		return nil, err
	}
	for name, words := range c.commands() {
		variables["compiler"] = text.ShellWords(words...)
		if err := writeScript(filepath.Join(w.dir, name), variables); err != nil {
			return nil, err
		}
	}
	w.installed = modified(w.dir)
	return w, nil
}

func writeScript(path string, variables map[string]string) error {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&script, "%s=%s\n", name, text.ShellWords(variables[name]))
	}
	if err := writeFile(path, script.String()+wrapperBody, 0o777); err != nil {
		return err
	}
	// Some Makefiles make every object depend on the compiler.
	return backdate(path)
}

// rooted makes the paths in options absolute, since a build changes folder as it likes.
func rooted(root string, options []option) []option {
	for i, o := range options {
		if !o.isAny("-") && pathname.IsFile(pathname.Abs(root, o[0])) {
			options[i] = option{pathname.Abs(root, o[0])}
		}
		for _, name := range append([]string{"-L"}, includeOptions...) {
			if path, ok := o.value(name); ok && !modified(pathname.Abs(root, path)).IsZero() {
				options[i] = option{name, pathname.Abs(root, path)}
			}
		}
	}
	return options
}

// environment makes a build go through the wrappers.
func (w *wrappers) environment() []string {
	// Bare names survive a Makefile's unquoted $(CC), whatever the project's path.
	cc, cxx := w.usualNames()
	env := []string{
		"PATH=" + w.dir + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"CC=" + cc, "CXX=" + cxx,
		"GCOV_PREFIX=" + w.strays, "GCOV_PREFIX_STRIP=0",
		// A cache in front of a wrapper would hand out objects without counters.
		"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1",
	}
	if variable("MAKELEVEL") != "" {
		// The options and variables of a make that started covpipe are not meant for this build.
		env = append(env, "MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=")
	}
	return env
}
