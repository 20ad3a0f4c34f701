package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

var ctest = &Runner{Form: suite.CTest, list: ctestTests, writePick: ctestPick, filterSyntax: "a regular expression, as for ctest -R"}

// ctestEntry is a test as `ctest --show-only=json-v1` describes it.
type ctestEntry struct {
	Name       string
	Command    []string // empty if CTest did not find the executable
	Properties ctestProperties
}

type ctestProperties struct {
	Dir          string   `json:"WORKING_DIRECTORY"`
	Env          []string `json:"ENVIRONMENT"`
	EnvChanges   []string `json:"ENVIRONMENT_MODIFICATION"`
	Seconds      float64  `json:"TIMEOUT"`
	Disabled     bool     `json:"DISABLED"`
	Serial       bool     `json:"RUN_SERIAL"`
	Locks        []string `json:"RESOURCE_LOCK"`
	Depends      []string `json:"DEPENDS"`
	Requires     []string `json:"FIXTURES_REQUIRED"`
	SetsUp       []string `json:"FIXTURES_SETUP"`
	CleansUp     []string `json:"FIXTURES_CLEANUP"`
	WillFail     bool     `json:"WILL_FAIL"`
	SkipStatus   int      `json:"SKIP_RETURN_CODE"`
	PassPatterns []string `json:"PASS_REGULAR_EXPRESSION"`
	FailPatterns []string `json:"FAIL_REGULAR_EXPRESSION"`
	SkipPatterns []string `json:"SKIP_REGULAR_EXPRESSION"`
}

// UnmarshalJSON reads CTest's list of names and values.
func (p *ctestProperties) UnmarshalJSON(data []byte) error {
	var list []struct {
		Name  string
		Value json.RawMessage
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	byName := map[string]json.RawMessage{}
	for _, property := range list {
		byName[property.Name] = property.Value
	}
	object, err := json.Marshal(byName)
	if err != nil {
		return err
	}
	type fields ctestProperties
	return json.Unmarshal(object, (*fields)(p))
}

func ctestTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	p, filter := l.Program, l.Filter
	dir, err := ctestDir(p)
	if err != nil {
		return nil, err
	}
	// A test's number is its place in the list that has no filter.
	all, err := l.listCTest(ctx, dir)
	if err != nil {
		return nil, err
	}
	selected := all
	if filter != "" {
		if selected, err = l.listCTest(ctx, dir, "-R", filter); err != nil {
			return nil, err
		}
	}
	wanted := map[string]bool{}
	for _, entry := range selected {
		wanted[entry.Name] = true
	}

	plan := newCTestPlan(all)
	var tests []suite.Test
	for i, entry := range all {
		if props := entry.Properties; !wanted[entry.Name] || props.Disabled || len(props.SetsUp)+len(props.CleansUp) > 0 {
			continue
		}
		test, err := plan.newTest(i)
		if err != nil {
			return nil, err
		}
		test.Binary = max(0, slices.Index(p.Binaries, test.Program))
		tests = append(tests, test)
	}
	if len(plan.missing) > 0 {
		return nil, cause.Errorf(ErrBadCase, "CTest finds no executable for %s; build it by default, or set DISABLED",
			text.Printable(text.Some(plan.missing, 10)))
	}
	return tests, nil
}

func (l *lister) listCTest(ctx context.Context, dir string, args ...string) ([]ctestEntry, error) {
	ctest, err := exec.LookPath("ctest")
	if err != nil {
		return nil, errors.New("ctest is not on PATH; install CMake")
	}
	args = append(args, "--show-only=json-v1")
	call := "`ctest " + text.ShellWords(args...) + "`"
	out, err := l.run(ctx, dir, append([]string{ctest}, args...)...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	if out.status != 0 {
		return nil, out.failure("%s failed in %s (exit status %d)", call, dir, out.status)
	}
	// The project's own scripts may print before the list.
	printed := out.stdout.String()
	var list struct{ Tests []ctestEntry }
	if err := json.NewDecoder(strings.NewReader(printed[strings.LastIndex(printed, "\n{")+1:])).Decode(&list); err != nil {
		return nil, out.failure("%s gave no list (%v); it needs CMake 3.14 or later", call, err)
	}
	return list.Tests, nil
}

// ctestDir finds the folder to start CTest in. A build command may have put its
// CMake tree anywhere, and a project may enable testing in a subfolder only.
func ctestDir(p *build.Program) (string, error) {
	if p.Tree == "" {
		return "", ErrNeedsCMake
	}
	if hasTests(p.Tree) {
		return p.Tree, nil
	}
	products := slices.Clone(p.Binaries)
	for _, object := range p.Objects {
		products = append(products, object.Counters)
	}
	for _, path := range products {
		top := ""
		for dir := filepath.Dir(path); dir != p.Tree && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if hasTests(dir) {
				top = dir
			}
		}
		if top != "" {
			return top, nil
		}
	}
	return "", cause.Errorf(ErrTestsAreOff, "%s has no CTestTestfile.cmake; the project must call enable_testing()", p.Tree)
}

func hasTests(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "CTestTestfile.cmake"))
	return err == nil
}

func ctestPick(p Pick) ([]string, error) {
	dir, err := ctestDir(p.Program)
	if err != nil {
		return nil, err
	}
	if err := p.write("reduced-names.txt", joined(p.Tests, "", func(t suite.Test) string { return t.Name + "\n" })); err != nil {
		return nil, err
	}
	// For `ctest -I`, this is an empty range and then single tests.
	numbers := "0,0,0" + joined(p.Tests, "", func(t suite.Test) string { return "," + t.Selector }) + "\n"
	if err := p.write(suite.ReducedList, numbers); err != nil || len(p.Tests) == 0 {
		return nil, err
	}
	// CTest looks for the file after it has entered the build folder.
	file := text.ShellWords(filepath.Join(p.Output, suite.ReducedList))
	if !filepath.IsAbs(p.Output) {
		file = `"$PWD"/` + file
	}
	return []string{text.ShellWords("ctest", "--test-dir", pathname.Short(p.Program.Root, dir), "-I") + " " + file}, nil
}
