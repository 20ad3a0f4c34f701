// Package runner holds all that covpipe knows of test frameworks: how to list their cases, how to judge a case that has
// ended, and how to make the framework run a pick. A runner is one file here and one line in All.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// The kinds of error that a user can mend with an option.
var (
	ErrNoDir         = errors.New("the folder does not exist")
	ErrFilter        = errors.New("the filter selects nothing")
	ErrBadCase       = errors.New("a case cannot be run")
	ErrNoBinary      = errors.New("the build names no test binary")
	ErrWrongBinary   = errors.New("a binary does not use the framework")
	ErrNeedsCMake    = errors.New("CTest needs a CMake build")
	ErrNeedsMeson    = errors.New("the build has no Meson build folder")
	ErrNeedsAutomake = errors.New("the build has no Makefile that automake wrote")
	ErrNotBuilt      = errors.New("a test was not built")
	ErrTestsAreOff   = errors.New("the build was configured without tests")
)

// All lists the runners.
var All = []*Runner{googleTest, catch2, doctest, ctestRunner, meson, automake, makeRunner, custom, shell, scripts}

// Runner is one way in which projects run their tests. Only Form and writePick must be set.
type Runner struct {
	Form suite.Form
	// HasPaths says that the tests which it lists hold absolute paths.
	HasPaths bool

	// list returns the enabled cases, each with the command that runs it. Suites that are loaded have none.
	list func(context.Context, *lister) ([]suite.Test, error)
	// library is set for a framework that is linked into the test programs.
	library *library
	// filterSyntax explains a Query's filter to a user whose filter selects nothing.
	filterSyntax string
	// programsOnPath puts the folders of the instrumented programs first on PATH.
	programsOnPath bool

	// reads is the output that judge and ranNothing need of every command.
	reads Output
	// judge gives a command's verdict. Without it, exit status 0 is a pass.
	judge func(e suite.Expect, status int, output []byte) Verdict
	// ranNothing matches the output of a command that selected no case.
	ranNothing *regexp.Regexp

	// writePick publishes a pick, and returns the shell commands that run it.
	writePick func(Pick) ([]string, error)

	// everyCase is the reduced.txt that selects all cases.
	everyCase string

	// sources matches the paths of the framework's own code. It goes by file names, since projects keep these files in
	// folders of any name. alias matches the framework's names within a path that a user wrote.
	sources, alias *regexp.Regexp
	// caseBody matches the mangled names of the functions that the framework makes of cases.
	caseBody *regexp.Regexp
	// sign is how a project's files show that it uses this runner.
	sign sign
}

// sign matches the path and the content of a file.
type sign struct{ path, content *regexp.Regexp }

// includes is the sign of C++ code that includes one of these headers.
func includes(headers string) sign {
	return sign{regexp.MustCompile(`\.(cc|cpp|cxx|C|h|hh|hpp)$`), regexp.MustCompile(`(?m)^\s*#\s*include\s*[<"](.*/)?(` + headers + `)[>"]`)}
}

// UsedBy reports whether a file of a project shows that the project uses this runner. Its path starts at the root.
func (r *Runner) UsedBy(path string, content []byte) bool {
	return r.sign.path != nil && r.sign.path.MatchString(path) && !OwnsSource(path) && r.sign.content.Match(content)
}

// Frameworks names the runners that can list a build's cases.
func Frameworks() []string {
	var forms []string
	for _, r := range All {
		if r.list != nil {
			forms = append(forms, string(r.Form))
		}
	}
	return forms
}

// For returns the runner of a suite's form. Suites of mere inputs get one that only writes a pick.
func For(form suite.Form) *Runner {
	for _, r := range All {
		if r.Form == form {
			return r
		}
	}
	return &Runner{Form: form, writePick: func(p Pick) ([]string, error) {
		return nil, suite.WriteReduced(p.Program.Root, form, p.Tests, p.Publish)
	}}
}

// IsLibrary reports whether the runner is a framework within the test programs, and so knows no other tests.
func (r *Runner) IsLibrary() bool { return r.library != nil }

// OwnsSource reports whether a source file is part of a test framework.
func OwnsSource(path string) bool {
	return slices.ContainsFunc(All, func(r *Runner) bool { return r.sources != nil && r.sources.MatchString(path) })
}

// IsCase reports whether a function, by its mangled name, is the body of a framework's case.
func IsCase(function string) bool {
	return slices.ContainsFunc(All, func(r *Runner) bool { return r.caseBody != nil && r.caseBody.MatchString(function) })
}

// NamesFramework reports whether a path or glob names a test framework, and so asks for its code on purpose.
func NamesFramework(pattern string) bool {
	return slices.ContainsFunc(All, func(r *Runner) bool { return r.alias != nil && r.alias.MatchString(pattern) })
}

// Query asks for the cases of a build.
type Query struct {
	Program *build.Program
	// Filter, unless empty, selects cases in the framework's own syntax.
	Filter string
	// Dir is where binaries are asked for their cases, relative to the root or absolute.
	Dir string
	// List and Run are the shell commands of the custom runner.
	List, Run string
	// Split divides tests into their cases. Functions, unless empty, holds globs for the functions that are cases.
	Split     bool
	Functions []string
	// Cache is a lasting folder for splitting, whose contents Force ignores. Jobs is how many tests it may run at once.
	Cache string
	Force bool
	Jobs  int
	// TimeoutMultiplier scales the time limits that the runner sets.
	TimeoutMultiplier float64
}

// List returns the cases that the framework would run, without the disabled and hidden ones.
func (r *Runner) List(ctx context.Context, q Query) ([]suite.Test, error) {
	q.Dir = pathname.Abs(q.Program.Root, q.Dir)
	if !pathname.IsDir(q.Program.Layer.Find(q.Dir)) {
		return nil, cause.Errorf(ErrNoDir, "there is no folder %s", q.Dir)
	}
	scratch, err := sandbox.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Close()

	l := &lister{Query: q, runner: r, scratch: scratch.Dir, timeout: listTimeout}
	tests, err := r.list(ctx, l)
	switch {
	case err != nil:
		return nil, err
	case len(tests) == 0 && q.Filter != "":
		return nil, cause.Errorf(ErrFilter, "%q selects no case that is enabled; the filter is %s", q.Filter, r.filterSyntax)
	case len(tests) == 0:
		return nil, fmt.Errorf("the build has no %s case, or only disabled and hidden ones and fixtures; check that it builds its tests", r.Form)
	}
	q.complete(ctx, tests)
	l.warnOfMissing(ctx, tests)
	if q.Split {
		return l.split(ctx, tests)
	}
	return tests, nil
}

// complete fills in what is the same for every runner.
func (q Query) complete(ctx context.Context, tests []suite.Test) {
	scale := func(limit time.Duration) time.Duration {
		const longest = 365 * 24 * time.Hour
		return time.Duration(min(float64(limit)*cmp.Or(q.TimeoutMultiplier, 1), float64(longest)))
	}
	var repeated []string
	uses := map[string]int{}
	for i, test := range tests {
		test = test.Relocate(q.Program.Layer.Outside)
		tests[i] = test
		tests[i].Size = int64(len(test.Name))
		tests[i].Timeout = scale(test.Timeout)
		for _, fixtures := range [][]suite.Command{test.Setup, test.Cleanup} {
			for j := range fixtures {
				fixtures[j].Timeout = scale(fixtures[j].Timeout)
			}
		}
		if test.Program != "" {
			tests[i].Binary = max(0, slices.Index(q.Program.Binaries, test.Program))
		}
		uses[test.Name]++
		if uses[test.Name] == 2 {
			repeated = append(repeated, text.Printable(test.Name))
		}
	}
	if repeated != nil {
		warning.Addf(ctx, "several tests share a name (%s), so the command for a pick that holds one runs them all", text.Some(repeated, 3))
	}
}

// Environ returns the environment that the tests of these binaries inherit. It lacks the variables that make a
// framework run other cases than its arguments select, or run them more than once.
func (r *Runner) Environ(env, binaries []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return r.Form.HasVerdicts() && (strings.HasPrefix(entry, "GTEST_") || strings.HasPrefix(entry, "TESTBRIDGE_"))
	})
	for i, entry := range env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok && r.programsOnPath {
			env[i] = "PATH=" + strings.Join(append(programFolders(binaries), path), ":")
		}
	}
	return env
}

// WithPath makes a shell command find the programs that this runner's tests find on PATH.
func (r *Runner) WithPath(binaries []string, command string) string {
	if !r.programsOnPath || len(binaries) == 0 {
		return command
	}
	return "(PATH=" + text.ShellWords(strings.Join(programFolders(binaries), ":")) + `:"$PATH"; ` + command + ")"
}

func programFolders(binaries []string) []string {
	return lists.Distinct(lists.Map(binaries, func(binary string) string {
		// libtool hides a program in .libs, behind a script of the same name that finds its libraries.
		if folder := filepath.Dir(binary); filepath.Base(folder) == ".libs" {
			return filepath.Dir(folder)
		}
		return filepath.Dir(binary)
	}))
}
