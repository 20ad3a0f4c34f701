// Package runner holds all that covpipe knows of test frameworks: how to list their cases, how to judge a case that has
// ended, and how to make the framework run a pick. A runner is one file here and one line in All.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

// The kinds of error that a user can mend with an option.
var (
	ErrNoDir       = errors.New("the folder does not exist")
	ErrFilter      = errors.New("the filter selects nothing")
	ErrBadCase     = errors.New("a case cannot be run")
	ErrNoBinary    = errors.New("the build names no test binary")
	ErrWrongBinary = errors.New("a binary does not use the framework")
	ErrNeedsCMake  = errors.New("CTest needs a CMake build")
	ErrTestsAreOff = errors.New("the build was configured without tests")
)

// All lists the runners.
var All = []*Runner{googleTest, catch2, ctest}

// Runner is one way in which projects run their tests.
type Runner struct {
	Form suite.Form

	// list returns the enabled cases, each with the command that runs it.
	list func(context.Context, *lister) ([]suite.Test, error)
	// filterSyntax explains a Query's filter to a user whose filter selects nothing.
	filterSyntax string
	// ranNothing, if set, matches the start of standard output when a command selects no case.
	ranNothing *regexp.Regexp
	// writePick publishes a pick, and returns the shell commands that run it.
	writePick func(Pick) ([]string, error)
	// sources, if set, matches the paths of the framework's own code. It goes by file names, since projects keep these
	// files in folders of any name. alias matches the framework's names within a path that a user wrote.
	sources, alias *regexp.Regexp
}

// For returns the runner of a suite's form. Suites that are loaded or generated get one that lists nothing.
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

// OwnsSource reports whether a source file is part of a test framework.
func OwnsSource(path string) bool {
	return slices.ContainsFunc(All, func(r *Runner) bool { return r.sources != nil && r.sources.MatchString(path) })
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
}

// List returns the cases that the framework would run, without the disabled and hidden ones.
func (r *Runner) List(ctx context.Context, q Query) ([]suite.Test, error) {
	if q.Dir = pathname.Abs(q.Program.Root, q.Dir); !pathname.IsDir(q.Dir) {
		return nil, cause.Errorf(ErrNoDir, "there is no folder %s", q.Dir)
	}
	scratch, err := os.MkdirTemp("", "covpipe-list-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	tests, err := r.list(ctx, &lister{Query: q, runner: r, scratch: scratch, timeout: listTimeout})
	switch {
	case err != nil:
		return nil, err
	case len(tests) == 0 && q.Filter != "":
		return nil, cause.Errorf(ErrFilter, "%q selects no case that is enabled; the filter is %s", q.Filter, r.filterSyntax)
	case len(tests) == 0:
		return nil, fmt.Errorf("the build has no %s case, or only disabled and hidden ones and fixtures; check that it builds its tests", r.Form)
	}
	for i := range tests {
		tests[i].Size = int64(len(tests[i].Name))
	}
	return tests, nil
}

// Environ returns the environment that the tests of these binaries inherit. It lacks the variables that make a
// framework run other cases than its arguments select, or run them more than once.
func (r *Runner) Environ(env, _ []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return r.Form.HasVerdicts() && (strings.HasPrefix(entry, "GTEST_") || strings.HasPrefix(entry, "TESTBRIDGE_"))
	})
}
