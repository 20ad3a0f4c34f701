package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	shellwords "mvdan.cc/sh/v3/shell"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

var meson = &Runner{
	Form: suite.Meson, HasPaths: true, list: mesonTests, writePick: mesonPick, judge: mesonVerdict,
	filterSyntax: "arguments of meson test, such as --suite unit",
	sign:         sign{regexp.MustCompile(`(^|/)meson\.build$`), regexp.MustCompile(`(?m)^\s*test\s*\(`)},
}

const mesonTestsFile = "meson-info/intro-tests.json"

// mesonDeclaration is a test as Meson's introspection gives it.
type mesonDeclaration struct {
	Name, Workdir, Protocol string
	Cmd, Suite              []string
	Timeout                 float64
	Parallel                bool `json:"is_parallel"`
}

func (d mesonDeclaration) project() string {
	project, _, _ := strings.Cut(strings.Join(d.Suite, ":"), ":")
	return project
}

// mesonRun is a test as the log of `meson test` gives it.
type mesonRun struct {
	Name, Result string
	Command      []string
	Env          map[string]string
}

func mesonTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	dir := folderWith(l.Program, mesonTestsFile)
	if dir == "" {
		return nil, ErrNeedsMeson
	}
	var declared []mesonDeclaration
	if err := build.ReadJSON(l.Program.Layer, filepath.Join(dir, mesonTestsFile), &declared); err != nil || len(declared) == 0 {
		return nil, err
	}
	runs, err := l.mesonDryRun(ctx, dir)
	if err != nil {
		return nil, err
	}
	version := mesonVersion(l.Program.Layer, dir)
	references := mesonReferences(declared, version >= mesonTakesGlobs)
	var tests []suite.Test
	for i, d := range declared {
		at := slices.IndexFunc(runs, d.is)
		if at < 0 {
			continue
		}
		test := suite.Test{Name: references[i].Name, Selector: references[i].Selector, Serial: !d.Parallel}
		if test.Command, err = l.mesonCommand(ctx, d, runs[at], dir); err != nil {
			return nil, cause.Errorf(ErrBadCase, "the test %q: %w; build it", test.Name, err)
		}
		if test.Expect.TAP {
			test.Expect.Meson = version
		}
		tests, runs = append(tests, test), slices.Delete(runs, at, at+1)
	}
	return tests, nil
}

// is reports whether a run is one of this test. A log puts the suites before a name, in ways that differ between versions.
func (d mesonDeclaration) is(run mesonRun) bool {
	suites, named := strings.CutSuffix(run.Name, d.Name)
	if !named || len(run.Command) < len(d.Cmd) || !slices.Equal(run.Command[len(run.Command)-len(d.Cmd):], d.Cmd) {
		return false
	}
	// Without a separator, this test's name is only the end of another's.
	separated := strings.HasSuffix(suites, " / ") || strings.HasSuffix(suites, ":")
	return suites == "" || separated && !slices.ContainsFunc(d.Suite, func(s string) bool {
		_, own, _ := strings.Cut(s, ":")
		return !strings.Contains(suites, own)
	})
}

// mesonDryRun has Meson go through its tests with a wrapper that runs none of them, and passes. The log then shows what
// introspection does not: which tests the default setup runs, their whole environment, and which of them should fail.
func (l *lister) mesonDryRun(ctx context.Context, dir string) ([]mesonRun, error) {
	filter, err := shellwords.Fields(l.Filter, nil)
	if err != nil {
		return nil, cause.Errorf(ErrFilter, "%q: %w", l.Filter, err)
	}
	// A test may have a PATH of its own, on which there is no shell.
	const wrapper = "/bin/sh -c 'echo 1..1; echo ok'"
	words := []string{"meson", "test", "--no-rebuild", "--logbase", filepath.Join(l.scratch, "log"), "--wrapper", wrapper}
	// Meson picks this at random unless it is set, and a test must be the same each time that it is listed.
	perturb := "MALLOC_PERTURB_=" + cmp.Or(os.Getenv("MALLOC_PERTURB_"), "165")
	out, err := l.run(ctx, dir, slices.Concat([]string{"env", perturb}, words, []string{"--num-processes", "1"}, filter)...)
	if err != nil {
		return nil, fmt.Errorf("`meson test`: %w", err)
	}
	// Meson adds the setup or the wrapper to the log's name, and writes no log if it finds no test.
	var log []byte
	if logs, _ := fs.Glob(os.DirFS(l.scratch), "log*.json"); len(logs) > 0 {
		if log, err = os.ReadFile(filepath.Join(l.scratch, logs[0])); err != nil {
			return nil, err
		}
	}
	var runs []mesonRun
	for line := range bytes.Lines([]byte(l.Program.Layer.Outside(string(log)))) {
		var run mesonRun
		if err := json.Unmarshal(line, &run); err != nil {
			return nil, fmt.Errorf("the log of `meson test` is damaged: %w", err)
		}
		runs = append(runs, run)
	}
	// A test that should fail is reason enough for a status, but not for a log that ends early.
	total := mesonProgress.FindStringSubmatch(out.stdout.String())
	explained := slices.ContainsFunc(runs, func(run mesonRun) bool { return run.Result != "OK" })
	if out.status != 0 && !explained || total != nil && total[1] != strconv.Itoa(len(runs)) {
		return nil, out.failure("`meson test` failed in %s (exit status %d)", dir, out.status)
	}
	return runs, nil
}

// mesonProgress matches the start of a test's line, such as " 3/20 ".
var mesonProgress = regexp.MustCompile(`(?m)^ *\d+/(\d+) `)

func (l *lister) mesonCommand(ctx context.Context, d mesonDeclaration, run mesonRun, tree string) (c suite.Command, err error) {
	c = suite.Command{
		Program: d.Cmd[0], Args: d.Cmd[1:], Dir: pathname.Abs(tree, d.Workdir), Timeout: time.Duration(max(d.Timeout, 0)) * time.Second,
		Expect: suite.Expect{WillFail: run.Result == "UNEXPECTEDPASS", TAP: d.Protocol == "tap"},
	}
	if d.Protocol == "gtest" {
		// Meson asks such a test for a report, which no verdict depends on.
		c.Args = append(slices.Clip(c.Args), "--gtest_output=xml:"+os.DevNull)
	}
	if run.Result != "OK" && !c.Expect.WillFail {
		c.Expect.AnyStatus = true
		warning.Addf(ctx, "Meson does not tell a test's expected_exitcode, so the tests that have one count as passing however they exit")
	}
	var env, unset []string
	for name, value := range run.Env {
		env = append(env, name+"="+value)
	}
	for _, entry := range l.environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, kept := run.Env[name]; !kept && !runnerVariables.MatchString(entry) {
			unset = append(unset, name)
		}
	}
	c.Env = l.added(env)
	if strings.Contains(c.Program, "/") {
		c.Program = pathname.Abs(c.Dir, c.Program)
	}
	c.Program, err = exec.LookPath(c.Program)
	return c.Unset(unset), err
}

// mesonReferences gives each test the shortest name, and arguments of `meson test`, that tell it from the others.
func mesonReferences(declared []mesonDeclaration, takesGlobs bool) []suite.Reference {
	uses := map[string]int{}
	for _, d := range declared {
		uses[d.Name]++
		uses[d.project()+":"+d.Name]++
	}
	references := make([]suite.Reference, len(declared))
	for i, d := range declared {
		name, word := d.Name, d.Name
		if takesGlobs {
			word = mesonGlobEscapes.Replace(word)
		}
		if uses[name] > 1 || strings.Contains(name, ":") || strings.HasPrefix(name, "-") {
			word = d.project() + ":" + word
		}
		words := []string{word}
		switch {
		case uses[d.project()+":"+name] > 1:
			name, words = strings.Join(d.Suite, "+")+" / "+name, []string{"--suite", d.Suite[0], word}
		case uses[name] > 1:
			name = d.project() + ":" + name
		}
		references[i] = suite.Reference{Name: name, Selector: text.ShellWords(words...)}
	}
	return references
}

var mesonGlobEscapes = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// mesonTakesGlobs is the version from which `meson test` reads names as globs.
const mesonTakesGlobs = 102

// mesonVersion gives 102 for a build that Meson 1.2 made, and 0 if the build does not say.
func mesonVersion(layer sandbox.Layer, dir string) int {
	var info struct {
		Version struct{ Major, Minor int } `json:"meson_version"`
	}
	if build.ReadJSON(layer, filepath.Join(dir, "meson-info", "meson-info.json"), &info) != nil {
		return 0
	}
	return 100*info.Version.Major + info.Version.Minor
}

// Meson takes these exit statuses from automake.
const (
	skipStatus      = 77
	hardErrorStatus = 99
)

func mesonVerdict(e suite.Expect, status int, output []byte) Verdict {
	verdict, isError := passedIf(status == 0), status == hardErrorStatus
	switch {
	case e.TAP:
		verdict, isError = tapVerdict(e.Meson, status, output)
	case status == skipStatus:
		verdict = Skipped
	}
	switch {
	case isError:
		return Failed
	case verdict == Skipped:
		return Skipped
	}
	return passedIf((verdict == Passed) != e.WillFail)
}

// mesonPick lists the tests for xargs. One that only its suite tells from another needs a command of its own.
func mesonPick(p Pick) ([]string, error) {
	dir := folderWith(p.Program, mesonTestsFile)
	if dir == "" {
		return nil, ErrNeedsMeson
	}
	command := "meson test --no-rebuild -C " + p.folder(dir)
	var list strings.Builder
	var commands []string
	for _, test := range p.Tests {
		if strings.HasPrefix(test.Selector, "--suite ") {
			commands = append(commands, command+" "+test.Selector)
		} else {
			list.WriteString(test.Selector + "\n")
		}
	}
	if list.Len() > 0 {
		commands = slices.Insert(commands, 0, "xargs "+command+" < "+text.ShellWords(p.path(suite.ReducedList)))
	}
	return commands, p.write(suite.ReducedList, list.String())
}
