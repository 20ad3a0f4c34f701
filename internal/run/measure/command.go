package measure

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// fileMark stands for the test's file in Settings.Args.
const fileMark = "@@"

// stdinPath stands in for a scratch file where its name must not vary.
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
	if !pathname.IsDir(c.dir) {
		return fmt.Errorf("run-per-test.dir: there is no folder %s", c.dir)
	}
	if c.hasMark && form != suite.Lines && form != suite.Files {
		return fmt.Errorf("run-per-test.args: %q stands for the test's file, but only lines and files have one, not %s", fileMark, form)
	}
	if hasNUL(c.Args) || hasNUL(c.Env) {
		return errors.New("run-per-test.args and run-per-test.env cannot hold a NUL byte")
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
		return "", fmt.Errorf("the build has no binary to run %q with; name it in instrument.binary", t.Name)
	}
}

// arguments returns a test's arguments, with file for the mark.
func (c commands) arguments(t suite.Test, file string) []string {
	args := slices.Concat(c.Args, t.Args)
	for i, arg := range args {
		if i < len(c.Args) && strings.Contains(arg, fileMark) {
			args[i] = strings.ReplaceAll(arg, fileMark, file)
		} else if c.Isolate {
			args[i] = c.anchor(arg)
		}
	}
	return args
}

// anchor makes absolute the path in an argument, if it names something in Dir.
func (c commands) anchor(arg string) string {
	for _, path := range pathsIn(arg) {
		if filepath.IsAbs(path) || filepath.Clean(path) == "." {
			continue
		}
		// Not cleaned: a final slash may matter to the program.
		full := c.dir + "/" + path
		if _, err := os.Stat(full); err == nil {
			return strings.TrimSuffix(arg, path) + full
		}
	}
	return arg
}

// pathsIn lists what may be a path in an argument: all of it, or an option's value.
func pathsIn(arg string) []string {
	if _, value, ok := strings.Cut(arg, "="); ok {
		return []string{arg, value}
	}
	return []string{arg}
}

// request runs a test that names no program. Its line is written to scratchFile,
// and the mark stands for that file by the name scratchName.
func (c commands) request(t suite.Test, scratchFile, scratchName string) process.Request {
	r := process.Request{Path: c.program.Binaries[t.Binary], Dir: c.dir, Input: t.Stdin, Limits: process.Limits{Timeout: c.Timeout, Memory: c.Memory}}
	file := scratchName
	switch {
	case t.StdinFile != "":
		r.Stdin = pathname.Abs(c.dir, t.StdinFile)
	case t.File != "":
		if file = pathname.Abs(c.program.Root, t.File); !c.hasMark {
			r.Stdin = file
		}
	case t.Stdin != "" && (!c.hasMark || scratchName == stdinPath):
		r.Stdin = scratchFile
	}
	r.Argv = append([]string{r.Path}, c.arguments(t, file)...)
	return r
}

// caseRequests run a test that names its program. What a fixture starts lives until the last of them.
func (c commands) caseRequests(t suite.Test) []process.Request {
	var requests []process.Request
	for _, step := range t.Steps() {
		dir := pathname.Abs(c.dir, step.Dir)
		requests = append(requests, process.Request{
			Path: step.Program, Argv: step.Argv(), Dir: dir, Env: append(withoutGcov(step.Env), "PWD="+dir),
			Limits: process.Limits{Timeout: cmp.Or(step.Timeout, c.Timeout), Memory: c.Memory}, Linger: true,
		})
	}
	requests[len(requests)-1].Linger = false
	return requests
}

// environment is what tests inherit, but for where their counters go.
func (c commands) environment(form suite.Form) []string {
	inherited := runner.For(form).Environ(os.Environ(), c.program.Binaries)
	return withoutGcov(process.MergeEnv(inherited, append([]string{"PWD=" + c.dir}, c.Env...)...))
}

// withoutGcov drops the variables that would send counters astray.
func withoutGcov(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, "GCOV_") })
}
