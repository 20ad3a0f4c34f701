package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/suite/ctest"
	"covpipe/internal/text"
)

var ctestRunner = &Runner{
	Form: suite.CTest, HasPaths: true, list: ctestTests, writePick: ctestPick, judge: ctestVerdict,
	filterSyntax: "a regular expression, as for ctest -R",
	sign: sign{
		regexp.MustCompile(`(^|/)CMakeLists\.txt$|\.cmake$`), regexp.MustCompile(`(?im)^\s*(add_test|\w+_discover_tests)\s*\(`),
	},
}

func ctestTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	dir, err := ctestDir(l.Program)
	if err != nil {
		return nil, err
	}
	// A test's number is its place in the list that has no filter.
	all, err := l.listCTest(ctx, dir)
	if err != nil {
		return nil, err
	}
	selected := all
	if l.Filter != "" {
		if selected, err = l.listCTest(ctx, dir, "-R", l.Filter); err != nil {
			return nil, err
		}
	}
	wanted := map[string]bool{}
	for _, entry := range selected {
		wanted[entry.Name] = true
	}
	tests, err := ctest.Tests(ctx, all, wanted, dir)
	if errors.Is(err, ctest.ErrNoExecutable) {
		return nil, cause.Errorf(ErrBadCase, "%w; build it by default, or set DISABLED", err)
	}
	return tests, err
}

func (l *lister) listCTest(ctx context.Context, dir string, args ...string) ([]ctest.Entry, error) {
	if _, err := exec.LookPath("ctest"); err != nil {
		return nil, errors.New("ctest is not on PATH; install CMake")
	}
	words := slices.Concat([]string{"ctest", "--show-only=json-v1"}, ctestConfig(l.Program, dir), args)
	out, err := l.succeed(ctx, dir, words...)
	if err != nil {
		return nil, err
	}
	entries, err := ctest.Parse(out.stdout.String())
	if err != nil {
		return nil, out.failure("`%s` gave no list (%v); it needs CMake 3.14 or later", text.ShellWords(words...), err)
	}
	return entries, nil
}

// ctestConfig names the configuration that was built. Without it, CTest leaves out the tests that have CONFIGURATIONS.
func ctestConfig(p *build.Program, dir string) []string {
	if config := cmp.Or(p.Config, cmakeCacheEntry(p, dir, "CMAKE_BUILD_TYPE")); config != "" {
		return []string{"-C", config}
	}
	return nil
}

// cmakeCacheEntry reads a variable of the CMake build that holds dir. It is empty if there is none.
func cmakeCacheEntry(p *build.Program, dir, name string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if cache, err := os.ReadFile(p.Layer.Find(filepath.Join(dir, "CMakeCache.txt"))); err == nil {
			if entry := regexp.MustCompile(`(?m)^` + name + `:\w+=(.*)$`).FindSubmatch(cache); entry != nil {
				return string(entry[1])
			}
			break
		}
	}
	return ""
}

func ctestDir(p *build.Program) (string, error) {
	if p.Tree == "" {
		return "", ErrNeedsCMake
	}
	if dir := folderWith(p, "CTestTestfile.cmake"); dir != "" {
		return dir, nil
	}
	return "", cause.Errorf(ErrTestsAreOff, "%s has no CTestTestfile.cmake; the project must call enable_testing()", p.Tree)
}

func ctestVerdict(e suite.Expect, status int, output []byte) Verdict {
	if status < 0 {
		return Failed
	}
	if slices.Contains(e.SkipStatus, status) || ctest.Matches(e.Skip, output) {
		return Skipped
	}
	succeeded := status == 0
	if len(e.Pass) > 0 {
		succeeded = ctest.Matches(e.Pass, output)
	}
	return passedIf((succeeded && !ctest.Matches(e.Fail, output)) != e.WillFail)
}

// ctestPick writes the pick by number too, but its commands select by name: numbers shift when a test is added.
func ctestPick(p Pick) ([]string, error) {
	dir, err := ctestDir(p.Program)
	if err != nil {
		return nil, err
	}
	// For `ctest -I`, this is an empty range and then single tests.
	numbers := "0,0,0" + joined(withNeeds(p.Tests), "", func(t suite.Test) string { return "," + t.Selector })
	if err := p.write(suite.ReducedList, numbers+"\n"); err != nil || len(p.Tests) == 0 {
		return nil, err
	}
	config := ""
	if words := ctestConfig(p.Program, dir); words != nil {
		config = " " + text.ShellWords(words...)
	}
	command := "ctest --test-dir " + p.folder(dir) + config
	switch version := cmakeVersion(p.Program, dir); {
	// The list of names may hold cases, which CTest does not know, so the script goes without it.
	case slices.Compare(version, []int{3, 29}) >= 0 && !p.inScript:
		// CTest looks for the file after it has entered the build folder.
		file := text.ShellWords(p.path(ReducedNames))
		if !filepath.IsAbs(p.Output) {
			file = `"$PWD"/` + file
		}
		return []string{command + " --tests-from-file " + file}, nil
	case version != nil && slices.Compare(version, []int{3, 20}) < 0:
		command = "cmake -E chdir " + p.folder(dir) + " ctest" + config
	}
	if p.inScript {
		command += " --no-tests=error" // or a folder that holds no build would pass
	}
	var commands []string
	patterns := ctestPatterns(p.Tests)
	for i, pattern := range patterns {
		name := "reduced-regex.txt"
		if len(patterns) > 1 {
			name = fmt.Sprintf("reduced-regex-%d.txt", i+1)
		}
		if err := p.write(name, pattern+"\n"); err != nil {
			return nil, err
		}
		commands = append(commands, command+" -R "+contentOf(p.path(name)))
	}
	return commands, nil
}

// cmakeVersion is the major and minor version of the CMake that made a build, or nil.
func cmakeVersion(p *build.Program, dir string) []int {
	major, _ := strconv.Atoi(cmakeCacheEntry(p, dir, "CMAKE_CACHE_MAJOR_VERSION"))
	minor, err := strconv.Atoi(cmakeCacheEntry(p, dir, "CMAKE_CACHE_MINOR_VERSION"))
	if err != nil {
		return nil
	}
	return []int{major, minor}
}

// ctestPatterns halves the tests until each part, with the tests that it needs, fits into one regular expression.
func ctestPatterns(tests []suite.Test) []string {
	pattern, fits := ctest.Selecting(namesOf(withNeeds(tests)))
	if fits || len(tests) == 1 {
		return []string{pattern}
	}
	half := len(tests) / 2
	return append(ctestPatterns(tests[:half]), ctestPatterns(tests[half:])...)
}
