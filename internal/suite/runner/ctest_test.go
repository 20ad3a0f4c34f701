package runner

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
	"covpipe/internal/warning"
)

func configure(t *testing.T) *build.Program {
	t.Helper()
	root := testenv.Files(t, nil)
	tree := filepath.Join(root, "build tree")
	run(t, ".", testenv.Tool(t, "cmake"), "-S", "testdata/ctest", "-B", tree)
	newLog(t)
	t.Setenv("B", "inherited")
	t.Setenv("C", "inherited")
	return &build.Program{Root: root, Tree: tree}
}

func TestCasesRunAsUnderCTest(t *testing.T) {
	p := configure(t)
	tests := discover(t, p, suite.CTest, "^(below|disabled|plain|env|query|write|mount)")
	wantEqual(t, "tests", sorted(namesOf(tests)...), sorted("below", "plain", "plain (a+b) [x]", "env", "query", "write"))
	cases := map[string]suite.Test{}
	for _, test := range tests {
		cases[test.Name] = test
		runSelection(t, p, suite.CTest, []suite.Test{test})
		want := takeLog(t)
		execute(t, p, suite.CTest, test)
		wantEqual(t, test.Name, takeLog(t), want)
	}
	odd := cases["plain (a+b) [x]"]
	wantEqual(t, "timeout", odd.Timeout, 1500*time.Millisecond)
	wantEqual(t, "serial", []bool{odd.Serial, cases["plain"].Serial}, []bool{true, false})
	wantEqual(t, "locks", [][]string{odd.Locks, cases["query"].Locks, cases["write"].Locks},
		[][]string{{"printer"}, {"drive", "fixture db", "fixture disk", "test start-db"}, {"drive", "fixture disk"}})

	runSelection(t, p, suite.CTest, discover(t, p, suite.CTest, "^(env|plain|below)$"))
	wantEqual(t, "a pick", sorted(regexp.MustCompile(`(?m)^\S+`).FindAllString(strings.Join(takeLog(t), "\n"), -1)...),
		sorted("env", "plain", "below"))
}

func TestCTestRefusals(t *testing.T) {
	p := configure(t)
	wantRefusal(t, p, suite.CTest, "", "no executable for unbuilt")
	wantRefusal(t, p, suite.CTest, "disabled", "selects no case")
	wantRefusal(t, p, suite.CTest, "(", "regular expression")
	wantRefusal(t, &build.Program{Root: p.Root, Tree: p.Root}, suite.CTest, "", "enable_testing()")
	wantRefusal(t, &build.Program{Root: p.Root}, suite.CTest, "", "needs a CMake build")
}

func TestCTestTreeOfABuildCommand(t *testing.T) {
	p := configure(t)
	p.Tree, p.Binaries = p.Root, []string{filepath.Join(p.Tree, "sub", "unit")}
	wantEqual(t, "tests", namesOf(discover(t, p, suite.CTest, "^env")), []string{"env"})
}

func TestCTestWarnsOfWhatItIgnores(t *testing.T) {
	ctx, warnings := warning.Collect(t.Context())
	tests, err := ctestRunner.List(ctx, Query{Program: configure(t), Filter: "^(mount|special)$", TimeoutMultiplier: 2})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "a fixture that no test brings along", namesOf(tests), []string{"mount", "special"})
	wantEqual(t, "scaled timeout", tests[1].Timeout, 6*time.Second)
	wantEqual(t, "several processors", tests[1].Serial, true)
	wantEqual(t, "warnings", regexp.MustCompile(`[A-Z_]{5,}`).FindAllString(strings.Join(warnings.All(), " "), -1),
		[]string{"PROCESSOR_AFFINITY", "RESOURCE_GROUPS", "TIMEOUT_AFTER_MATCH"})
}

// The pick is too long for one regular expression, and its commands must hold when a test is added.
func TestCTestSelectsALongPickByName(t *testing.T) {
	eachVersion(t, "cmake", "COVPIPE_TEST_CMAKES", func(t *testing.T) {
		const project = `cmake_minimum_required(VERSION 3.19)
			project(long NONE)
			enable_testing()
			string(REPEAT "a.(b)" 200 stem)
			foreach(i RANGE ${FIRST} 40)
				add_test(NAME "${stem}${i}" COMMAND sh -c "echo ${i} >>$LOG")
			endforeach()`
		newLog(t)
		root := testenv.Files(t, map[string]string{"CMakeLists.txt": project})
		p := &build.Program{Root: root, Tree: filepath.Join(root, "build")}
		run(t, root, "cmake", "-B", p.Tree, "-DFIRST=10")
		script := publishPick(t, p, suite.CTest, discover(t, p, suite.CTest, "[23].$"))
		run(t, root, "cmake", "-B", p.Tree, "-DFIRST=1")
		run(t, root, "sh", "-ec", script)
		wantEqual(t, "tests that ran", sorted(takeLog(t)...), strings.Fields("20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39"))
	})
}

// CTest has --test-dir only from 3.20 on.
func TestAPickForAnOldCTest(t *testing.T) {
	p := configure(t)
	chosen := discover(t, p, suite.CTest, "^below$")
	testenv.Write(t, filepath.Join(p.Tree, "CMakeCache.txt"), "CMAKE_CACHE_MAJOR_VERSION:INTERNAL=3\nCMAKE_CACHE_MINOR_VERSION:INTERNAL=16\n")
	script := publishPick(t, p, suite.CTest, chosen)
	wantEqual(t, "command", script, `cmake -E chdir 'build tree' ctest -R "$(cat 'my out/reduced-regex.txt')"`)
	run(t, p.Root, "sh", "-ec", script)
	wantEqual(t, "tests that ran", len(takeLog(t)), 1)
}
