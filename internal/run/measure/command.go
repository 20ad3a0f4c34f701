package measure

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// fileMark stands for the test's file in Settings.Args.
const fileMark = "@@"

// stdinPath replaces a scratch file where its name must not vary.
const stdinPath = "/dev/stdin"

// commands turns tests into the commands that run them.
type commands struct {
	Settings
	program *build.Program
	dir     string // Settings.Dir, absolute
	hasMark bool
}

func newCommands(p *build.Program, s Settings) commands {
	hasMark := slices.ContainsFunc(s.Args, func(arg string) bool { return strings.Contains(arg, fileMark) })
	s.Repeat, s.Mode = max(s.Repeat, 1), cmp.Or(s.Mode, Auto)
	return commands{Settings: s, program: p, dir: pathname.Abs(p.Root, s.Dir), hasMark: hasMark}
}

func (c commands) check(form suite.Form) error {
	if !pathname.IsDir(c.program.Layer.Find(c.dir)) {
		return cause.Errorf(ErrNoDir, "there is no folder %s", c.dir)
	}
	if c.hasMark && !form.IsFile() {
		return cause.Errorf(ErrArgs, "%q stands for the test's file, but only lines, records and files have one, not %s", fileMark, form)
	}
	if hasNUL(c.Args) {
		return cause.Errorf(ErrArgs, "an argument cannot hold a NUL byte")
	}
	return nil
}

func hasNUL(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.ContainsRune(word, 0) })
}

// binary returns the program that a test starts.
func (c commands) binary(t suite.Test) (string, error) {
	switch {
	case t.Program != "":
		return t.Program, nil
	case t.Binary < len(c.program.Binaries):
		return c.program.Binaries[t.Binary], nil
	default:
		return "", cause.Errorf(ErrNoBinary, "the build has no binary to run %q with", t.Name)
	}
}

// folder returns where a command runs, unless it is isolated.
func (c commands) folder(command suite.Command) string { return pathname.Abs(c.dir, command.Dir) }

// isolates reports whether a command gets an empty folder. One that names its own folder keeps it.
func (c commands) isolates(command suite.Command) bool { return c.Isolate && command.Dir == "" }

func (c commands) corpusFile(t suite.Test) string { return pathname.Abs(c.program.Root, t.File) }

// stdinFile returns the user's file that is a test's standard input, if there is one.
func (c commands) stdinFile(t suite.Test) string {
	switch {
	case t.StdinFile != "":
		return pathname.Abs(c.dir, t.StdinFile)
	case t.File != "" && !c.hasMark:
		return c.corpusFile(t)
	}
	return ""
}

// arguments returns the arguments of a test that names no program, with file for the mark.
// If the test is isolated, each path of something that exists is made absolute.
func (c commands) arguments(t suite.Test, file string) []string {
	args := slices.Concat(c.Args, runner.AfterShared(c.Args, t.Args))
	for i, arg := range args {
		if i < len(c.Args) && strings.Contains(arg, fileMark) {
			args[i] = strings.ReplaceAll(arg, fileMark, file)
		} else if c.isolates(t.Command) {
			args[i] = c.makeAbsolute(arg)
		}
	}
	return args
}

// makeAbsolute takes as a path all of an argument, or else an option's value.
func (c commands) makeAbsolute(arg string) string {
	_, value, _ := strings.Cut(arg, "=")
	for _, path := range []string{arg, value} {
		full := c.dir + "/" + path // Cleaning would drop a final slash, which may matter to the program.
		if _, err := os.Stat(c.program.Layer.Find(full)); err == nil && !filepath.IsAbs(path) && filepath.Clean(path) != "." {
			return strings.TrimSuffix(arg, path) + full
		}
	}
	return arg
}

// environment is what tests inherit, but for where their counters go.
func (c commands) environment(form suite.Form) []string {
	added := append([]string{"PWD=" + c.dir}, c.Env...)
	inherited := os.Environ()
	// A runner may put the programs' folders first on PATH, and so on the user's own too.
	if i := slices.IndexFunc(added, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") }); i >= 0 {
		inherited = process.MergeEnv(inherited, added[i])
		added = slices.Delete(added, i, i+1)
	}
	return withoutGcov(process.MergeEnv(runner.For(form).Environ(inherited, c.program.Binaries), added...))
}

// withoutGcov drops the variables that would send counters astray.
func withoutGcov(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, "GCOV_") })
}
