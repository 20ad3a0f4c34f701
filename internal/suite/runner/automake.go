package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

var automake = &Runner{
	Form: suite.Automake, HasPaths: true, list: automakeTests, writePick: automakePick, programsOnPath: true,
	filterSyntax: "a regular expression for the tests' paths",
	reads:        WholeOutput, judge: automakeVerdict,
	sign: sign{regexp.MustCompile(`\.am$`), regexp.MustCompile(`(?m)^\s*TESTS\s*\+?=`)},
}

func automakeTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	top := folderWith(l.Program, "config.status")
	if top == "" {
		return nil, ErrNeedsAutomake
	}
	tests, err := l.automakeFolder(ctx, top, top, nil)
	if err != nil {
		return nil, err
	}
	if tests, err = l.matching(tests); err != nil {
		return nil, err
	}
	var missing []string
	for _, test := range tests {
		if !l.Program.Layer.IsFile(pathname.Abs(test.Dir, test.Args[len(test.Args)-1])) {
			missing = append(missing, text.Printable(test.Name))
		}
	}
	if missing != nil {
		return nil, cause.Errorf(ErrNotBuilt, "the build did not make the tests %s", text.Some(missing, 5))
	}
	return tests, nil
}

// automakeQueries is read after a project's Makefile. Its first target prints variables and then the environment that
// recipes get. Its second has make find every test's recipe, however new the test's log is.
const automakeQueries = `
covpipe-variables:
	@printf '%s\0' '$(SHELL)' '$(srcdir)' '$(SUBDIRS)' '$(TESTS)' '$(TEST_LOGS)'; env -0
covpipe-recipes: $(TEST_LOGS)
$(TEST_LOGS) covpipe-none: covpipe-always
.PHONY: covpipe-always
`

// makefile is one folder of an automake build.
type makefile struct {
	*lister
	dir string
	// env is what the folder's recipes get beyond covpipe's own environment.
	env []string

	shell, srcdir        string
	subdirs, tests, logs []string
}

func (m *makefile) make(ctx context.Context, args ...string) (string, error) {
	queries := filepath.Join(m.scratch, "queries.mk")
	if err := os.WriteFile(queries, []byte(automakeQueries), 0o600); err != nil {
		return "", err
	}
	words := []string{"MAKEFLAGS=", "make", "--no-print-directory", "-o", "Makefile", "-f", "Makefile", "-f", queries}
	out, err := m.succeed(ctx, m.dir, slices.Concat([]string{"env"}, m.env, words, args)...)
	if err != nil {
		return "", err
	}
	return out.stdout.String(), nil
}

// automakeFolder lists the tests of a folder and of its SUBDIRS. env is what the Makefiles above it export.
func (l *lister) automakeFolder(ctx context.Context, top, dir string, env []string) ([]suite.Test, error) {
	m := &makefile{lister: l, dir: dir, env: env}
	printed, err := m.make(ctx, "covpipe-variables")
	if err != nil {
		return nil, err
	}
	fields := strings.Split(printed, "\x00")
	m.shell, m.srcdir, m.env = fields[0], fields[1], l.added(fields[5:])
	m.subdirs, m.tests, m.logs = strings.Fields(fields[2]), strings.Fields(fields[3]), strings.Fields(fields[4])

	var tests []suite.Test
	for _, name := range m.subdirs {
		if subdir := filepath.Join(dir, name); subdir != dir && l.Program.Layer.IsFile(filepath.Join(subdir, "Makefile")) {
			below, err := l.automakeFolder(ctx, top, subdir, m.env)
			if err != nil {
				return nil, err
			}
			tests = append(tests, below...)
		}
	}
	list := m.parallelTests
	if len(m.logs) == 0 {
		list = m.serialTests
	}
	own, err := list(ctx)
	for _, test := range own {
		test.Name = filepath.Join(pathname.Short(top, dir), test.Selector)
		tests = append(tests, test)
	}
	return tests, err
}

// command runs a recipe. The test's file is its last argument, which tells covpipe that the test depends on that file.
func (m *makefile) command(recipe, test string) suite.Command {
	file := test
	if !m.Program.Layer.IsFile(pathname.Abs(m.dir, file)) {
		file = filepath.Join(m.srcdir, test)
	}
	return suite.Command{Program: m.shell, Args: []string{"-c", recipe, file}, Dir: m.dir, Env: m.env}
}

// A recipe, as `make -n` prints it, is one line with continuations.
var (
	parallelRecipe = regexp.MustCompile(`(?m)^p='([^']*)';(?:.*\\\n)*.*`)
	serialRecipe   = regexp.MustCompile(`(?m)^failed=0;(?:.*\\\n)*.*`)
	// logRule is a rule of make's database, as `make -p` prints it.
	logRule = regexp.MustCompile(`(?m)^(\S+\.log): ([^=\n]*)$`)
)

// printResults has a test driver print the test's results. The log stays where the test may look for it, in the sandbox.
// A driver that is stopped removes both files, so this one may not be a real name such as /dev/stdout.
var printResults = strings.NewReplacer("--trs-file $b.trs", "--trs-file /dev/fd/8")

// parallelTests runs each test under its own driver, by the recipe that makes its log.
func (m *makefile) parallelTests(ctx context.Context) ([]suite.Test, error) {
	printed, err := m.make(ctx, "-n", "-k", "-p", "covpipe-recipes")
	if err != nil {
		return nil, err
	}
	recipes, prerequisites := map[string]string{}, map[string][]string{}
	for _, match := range parallelRecipe.FindAllStringSubmatch(printed, -1) {
		recipes[filepath.Clean(match[1])] = "exec 8>&1 >/dev/null 2>&1; " + printResults.Replace(match[0])
	}
	for _, match := range logRule.FindAllStringSubmatch(printed, -1) {
		prerequisites[match[1]] = strings.Fields(match[2])
	}
	commands, isPrerequisite := map[string]suite.Command{}, map[string]bool{}
	for i, log := range m.logs {
		test := m.tests[i]
		recipe := cmp.Or(recipes[filepath.Clean(test)], recipes[filepath.Join(m.srcdir, test)])
		if recipe == "" {
			return nil, fmt.Errorf("`make -n %s` in %s shows no recipe of automake that runs %s", log, m.dir, test)
		}
		commands[log] = m.command(recipe, test)
		for _, earlier := range prerequisites[log] {
			isPrerequisite[earlier] = true
		}
	}
	serial := strings.Contains(printed, "\n.NOTPARALLEL:")
	var tests []suite.Test
	for i, log := range m.logs {
		test := suite.Test{Selector: m.tests[i], Command: commands[log], Serial: serial}
		var unmade []string
		// A project orders its tests by making one log depend on another, and make then runs both.
		for _, step := range dependencyOrder(log, prerequisites, map[string]bool{}) {
			command, isTest := commands[step]
			if !isTest && m.isUnmade(step) {
				unmade = append(unmade, step)
			}
			if isTest && step != log {
				command.Expect.AnyStatus = true
				test.Setup = append(test.Setup, command)
			}
			if isTest && isPrerequisite[step] {
				test.Locks = append(test.Locks, filepath.Join(pathname.Short(m.Program.Root, m.dir), step))
			}
		}
		if unmade != nil {
			maker := suite.ShellCommand(`MAKEFLAGS= make -o Makefile "$@" >/dev/null && echo :test-result: PASS`, unmade...)
			maker.Dir, maker.Env = m.dir, m.env
			test.Setup = slices.Insert(test.Setup, 0, maker)
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// isUnmade reports whether a prerequisite of a log is one that make would see to just before the test.
func (m *makefile) isUnmade(prerequisite string) bool {
	if prerequisite == "covpipe-always" || prerequisite == "|" {
		return false
	}
	isFile := m.Program.Layer.IsFile
	return !isFile(pathname.Abs(m.dir, prerequisite)) && !isFile(pathname.Abs(pathname.Abs(m.dir, m.srcdir), prerequisite))
}

// dependencyOrder lists a target after all that it depends on.
func dependencyOrder(target string, prerequisites map[string][]string, seen map[string]bool) []string {
	if seen[target] {
		return nil
	}
	seen[target] = true
	var order []string
	for _, earlier := range prerequisites[target] {
		order = append(order, dependencyOrder(earlier, prerequisites, seen)...)
	}
	return append(order, target)
}

// serialTests is for automake's option serial-tests, under which one recipe runs all of TESTS in turn.
func (m *makefile) serialTests(ctx context.Context) ([]suite.Test, error) {
	if len(m.tests) == 0 {
		return nil, nil
	}
	const placeholder = "covpipe-always"
	printed, err := m.make(ctx, "-n", "check-TESTS", "TESTS="+placeholder)
	if err != nil {
		return nil, err
	}
	var tests []suite.Test
	for _, test := range m.tests {
		recipe := strings.ReplaceAll(serialRecipe.FindString(printed), placeholder, test)
		// The status is the verdict, and what the test prints must not be taken for a driver's results.
		recipe = "(" + recipe + "\n) >/dev/null 2>&1 && echo :test-result: PASS"
		tests = append(tests, suite.Test{Selector: test, Command: m.command(recipe, test), Serial: true})
	}
	return tests, nil
}

var automakeResult = regexp.MustCompile(`(?m)^:test-result: *(\w+)`)

// automakeVerdict reads the results that a driver gives, of which a TAP test has several.
func automakeVerdict(_ suite.Expect, status int, output []byte) Verdict {
	results := automakeResult.FindAllSubmatch(output, -1)
	if status != 0 || len(results) == 0 {
		return Failed
	}
	verdict := Skipped
	for _, result := range results {
		switch string(result[1]) {
		case "FAIL", "XPASS", "ERROR":
			return Failed
		case "PASS", "XFAIL":
			verdict = Passed
		}
	}
	return verdict
}

// automakePick gives a command for each folder. The target check would pass TESTS on to the folders below.
func automakePick(p Pick) ([]string, error) {
	byFolder := map[string][]string{}
	for _, test := range p.Tests {
		dir := p.folder(test.Dir)
		byFolder[dir] = append(byFolder[dir], test.Selector)
	}
	var commands []string
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		tests := text.ShellWords(strings.Join(byFolder[dir], " "))
		commands = append(commands, "make -C "+dir+" check-TESTS TESTS="+tests)
	}
	return commands, p.write(suite.ReducedList, nameLines(p.Tests))
}
