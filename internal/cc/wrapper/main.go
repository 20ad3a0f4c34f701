package wrapper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// variable holds the path of a stored Set, in a process that a wrapper's script started.
const variable = "COVPIPE_WRAPPER"

// The work is done here and not in main, so that any program that can start a build can serve as its wrapper.
func init() {
	settings := os.Getenv(variable)
	if settings == "" {
		return
	}
	err := wrap(settings, os.Args[1], os.Args[2:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "covpipe, as %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
	os.Exit(0)
}

// wrap acts as the compiler of this name.
func wrap(settings, name string, args []string) error {
	s := record.Load[Set](settings)
	if s == nil {
		return fmt.Errorf("%s cannot be read; run covpipe again", settings)
	}
	dir, err := os.Getwd()
	if err := errors.Join(err, os.Unsetenv(variable), s.leavePath()); err != nil {
		return err
	}
	compiler, args := s.findCompiler(name, args)
	c := &call{Set: s, Call: flags.ParseCall(args), compiler: slices.Clone(compiler), dir: pathname.Resolved(dir)}
	if c.compiler[0], err = exec.LookPath(c.compiler[0]); err != nil {
		return err
	}
	language := languageOf(strings.Join(compiler, " "), c.Sources)
	c.own = s.Flags.For(language)
	if len(c.Sources) > 0 {
		c.own = append(c.own, s.Support.HeaderFlags(language)...)
	}
	switch {
	case !c.HasInput, !c.Links() && !c.compilesCode():
		return c.execCompiler(args)
	case c.isProbe() && c.Fuzzer:
		// A test for libFuzzer must succeed with covpipe's driver in its place.
		return c.try(nil, c.own.Words()).report()
	case c.isProbe():
		// A probe must see the headers that the build will see, but it gets no counters.
		return c.execCompiler(slices.Concat(args, c.own.Words()))
	}
	return c.instrument()
}

// findCompiler gives the real compiler behind a wrapper, and its arguments. The launcher gets the compiler as its first argument.
func (s *Set) findCompiler(name string, args []string) (compiler, rest []string) {
	if name != launcher {
		return s.Commands[name], args
	}
	for len(args) > 1 && (strings.HasSuffix(args[0], "ccache") || args[0] == s.Launcher()) {
		args = args[1:]
	}
	if s.Wraps(args[:1]) {
		return s.Commands[filepath.Base(args[0])], args[1:]
	}
	return args[:1], args[1:]
}

// languageOf says which of the user's flags suit a call.
func languageOf(compiler string, sources []flags.Source) flags.Language {
	language := flags.C
	if cxxDriver.MatchString(compiler) {
		language = flags.CXX
	}
	for _, source := range sources {
		if source.Stated == "c" || source.Stated == "c-header" {
			return flags.C
		} else if source.Language == flags.CXX || source.Stated == "c++-header" {
			language = flags.CXX
		}
	}
	return language
}

var (
	cxxDriver   = regexp.MustCompile(`\+\+[^/]*$`)
	probeSource = regexp.MustCompile(`^(-|/dev/null)$|(^|/)conftest\.|Compiler(Id|ABI)\.c`)
	probeOutput = regexp.MustCompile(`/CMakeFiles/(CMakeTmp|CMakeScratch)/|/meson-private/|^/dev/null$`)
	// probeFolder matches where build systems make the small projects with which they test a compiler.
	probeFolder = regexp.MustCompile(`/(CMakeFiles|meson-private)/`)
)

// isProbe reports whether the call only tests the compiler or the source, as configure's calls do.
func (c *call) isProbe() bool {
	return c.Options.Has("-E", "-M", "-MM", "-fsyntax-only", "-###") ||
		probeOutput.MatchString(pathname.Abs(c.dir, filepath.Join(c.Output, "."))) || probeFolder.MatchString(c.dir+"/") ||
		slices.ContainsFunc(c.Options, func(o flags.Option) bool { return (o[0] == "-" || !o.Is("-")) && probeSource.MatchString(o[0]) })
}

// execCompiler replaces this process by the real compiler.
func (c *call) execCompiler(args []string) error {
	return syscall.Exec(c.compiler[0], slices.Concat(c.compiler, args), os.Environ())
}
