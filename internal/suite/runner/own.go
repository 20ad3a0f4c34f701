package runner

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/suite/functions"
)

// IsDiscovered reports whether the project declares this runner's tests, so that it has a way to run them all.
func (r *Runner) IsDiscovered() bool { return r.list != nil }

// OwnCommand is the one command with which the project runs all its tests, if its runner is a program of its own.
func (r *Runner) OwnCommand(p *build.Program) (suite.Test, bool) {
	var name, dir string
	var args []string
	switch r.Form {
	case suite.CTest:
		name, dir = "ctest", folderWith(p, "CTestTestfile.cmake")
		args = append(ctestConfig(p, dir), "--output-on-failure")
	case suite.Meson:
		name, dir, args = "meson test", folderWith(p, mesonTestsFile), []string{"--no-rebuild"}
	case suite.Automake:
		name, dir, args = "make check", folderWith(p, "config.status"), []string{"-k"}
	}
	test := suite.Test{Name: name, Command: suite.ShellCommand(`MAKEFLAGS= `+name+` "$@"`, args...)}
	test.Dir = dir
	return test, dir != ""
}

// nameComesLast matches a script of the custom runner that is one command, with the test's name as its last word.
var nameComesLast = regexp.MustCompile(`^([^;&|<>()$\n]+) "*\$\{?1\}?"*\s*$`)

// WithoutName gives the command of a custom test without that test's name. Many programs then run all their tests.
func (r *Runner) WithoutName(t suite.Test) (suite.Test, bool) {
	if r.Form != suite.Custom || t.Case != nil {
		return t, false
	}
	command := nameComesLast.FindStringSubmatch(t.Args[1])
	if command == nil {
		return t, false
	}
	return suite.Test{Name: command[1], Command: suite.ShellCommand(command[1])}, true
}

// Script writes a pick into its Output, which is absolute, and gives the test that runs its reduced.sh on the instrumented build.
func (r *Runner) Script(p Pick) (suite.Test, error) {
	p.Publish = func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return os.WriteFile(p.path(name), data, 0o666)
	}
	test := suite.Test{Name: ReducedScript}
	test.Command = suite.ShellCommand(`MAKEFLAGS= sh "$@"`, p.path(ReducedScript), buildFolder(p.Program))
	test.Dir = p.Program.Root
	_, err := r.WritePick(p)
	return functions.Patched([]suite.Test{test}, p.Tests)[0], err
}

var failureWord = regexp.MustCompile(
	`\b(FAIL(ED|URE)?|Failed|ERROR|XPASS|UNEXPECTEDPASS|TIMEOUT|Timeout|Exception|aborted|Not Run|not ok)\b`)

// failureLines gives the lines of a runner's output that speak of a failure.
func failureLines(output []byte) []string {
	return slices.DeleteFunc(strings.Split(string(output), "\n"), func(line string) bool { return !failureWord.MatchString(line) })
}

func isNamedIn(lines []string, name string) bool {
	// A runner may print a name without its folder or project.
	name = path.Base(name[strings.LastIndex(name, ":")+1:])
	word := regexp.MustCompile(`(^|[\s/:(])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|[\s:),])`)
	return slices.ContainsFunc(lines, func(line string) bool {
		return word.MatchString(line) && failureWord.MatchString(word.ReplaceAllString(line, " "))
	})
}

// FailedIn finds the declared tests that the output of a runner calls failed. Each is given as the indexes of its cases.
func FailedIn(tests []suite.Test, output []byte) [][]int {
	lines := failureLines(output)
	return slices.DeleteFunc(groups(tests), func(group []int) bool { return !isNamedIn(lines, whole(tests[group[0]]).Name) })
}

// Blamed narrows the cases of a test that failed to those that its output calls failed, if it names any.
func Blamed(tests []suite.Test, cases []int, output []byte) []int {
	lines := failureLines(output)
	if named := slices.DeleteFunc(slices.Clone(cases), func(i int) bool { return !isNamedIn(lines, tests[i].Name) }); len(named) > 0 {
		return named
	}
	return cases
}
