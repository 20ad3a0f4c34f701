package mutate

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/text"
)

// chooseTargets narrows the coverage's scope to the project's own code, without its tests.
func chooseTargets(ctx context.Context, job Job, sources map[string]operator.Source) ([]*target, error) {
	targets := make([]*target, len(job.Table.Files))
	for i, file := range job.Table.Files {
		targets[i] = &target{File: file, absolute: pathname.Resolved(pathname.Abs(job.Program.Root, file.Path)), code: map[int]bool{}}
		targets[i].hasCases = definesCases.Match(file.Text)
	}
	for _, line := range job.Table.Lines {
		targets[line.File].code[line.Number] = true
	}
	// What lies in covpipe's own folder was generated or downloaded by the build.
	targets = slices.DeleteFunc(targets, func(t *target) bool {
		return t.Text == nil || sources[t.absolute].Text == nil || pathname.Within(t.absolute, sandbox.PolicyOf(ctx).Own...)
	})
	for _, pattern := range job.Include {
		if !slices.ContainsFunc(targets, func(t *target) bool { return t.matches(pattern) }) {
			return nil, cause.Errorf(ErrNoMatch, "%q matches none of the files in scope (%s)", pattern, list(targets))
		}
	}
	targets = slices.DeleteFunc(targets, func(t *target) bool {
		return slices.ContainsFunc(job.Exclude, t.matches) || len(job.Include) > 0 && !slices.ContainsFunc(job.Include, t.matches)
	})
	if !job.Suite.Form.HasVerdicts() {
		return targets, nil
	}

	var code, tests []*target
	for _, t := range targets {
		if t.isTest(job.Include, targets) {
			tests = append(tests, t)
		} else {
			code = append(code, t)
		}
	}
	// A small program may keep its cases beside its code. The operators pass over the cases themselves.
	if len(code) == 0 {
		code = slices.DeleteFunc(slices.Clone(tests), func(t *target) bool {
			return !t.hasCases || len(tests) > 1 && testPath.MatchString(t.Path)
		})
		tests = slices.DeleteFunc(tests, func(t *target) bool { return slices.Contains(code, t) })
	}
	if len(code) == 0 && len(tests) > 0 {
		return nil, cause.Errorf(ErrNoMutants, "all the code in scope is test code (%s)", list(tests))
	}
	if len(tests) > 0 {
		zerolog.Ctx(ctx).Info().Msgf("not mutating the tests in %s", list(tests))
	}
	return code, nil
}

// isTest guesses by the name only where no include says otherwise. A file with cases is left out of
// a folder that is included, but not of a pattern that matches only such files.
func (t *target) isTest(include []string, all []*target) bool {
	if !t.hasCases {
		return len(include) == 0 && testPath.MatchString(t.Path)
	}
	return !slices.ContainsFunc(include, func(pattern string) bool {
		return t.matches(pattern) && !slices.ContainsFunc(all, func(other *target) bool { return !other.hasCases && other.matches(pattern) })
	})
}

func (t *target) matches(pattern string) bool {
	if filepath.IsAbs(pattern) {
		return glob.Covers(filepath.Clean(pattern), t.absolute)
	}
	return filepath.Clean(pattern) == "." || glob.Covers(filepath.Clean(pattern), t.Path)
}

var (
	// testPath goes by the usual names: tests/x.c, test_x.c, x_test.cc, x-tests.c, XTest.cpp.
	testPath = regexp.MustCompile(`(?i:(^|[/_.-])(unit_?)?(tests?|testing|testsuite)\d*([/_.-]))|` +
		`(^|/)(t/|specs?/|tst[_-]|[Tt]est[A-Z])|[a-z0-9]Tests?\.\w+$`)
	definesCases = regexp.MustCompile(`(?m)^\s*(TEST(_[FP])?|TYPED_TEST|\w*TEST_CASE\w*|SCENARIO|START_TEST|RUN_TEST|Test)\s*\(`)
)

func list(targets []*target) string {
	return text.Some(lists.Map(targets, func(t *target) string { return text.Printable(t.Path) }), 5)
}
