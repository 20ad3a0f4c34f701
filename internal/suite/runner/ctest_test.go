package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func configure(t *testing.T) *build.Program {
	t.Helper()
	root := testenv.Files(t, nil)
	tree := filepath.Join(root, "build tree")
	run(t, ".", testenv.Tool(t, "cmake"), "-S", "testdata/ctest", "-B", tree)
	t.Setenv("LOG", filepath.Join(root, "log"))
	t.Setenv("B", "inherited")
	t.Setenv("C", "inherited")
	return &build.Program{Root: root, Tree: tree}
}

func execute(t *testing.T, c suite.Command) (status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), c.Program, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode()
}

func takeLog(t *testing.T) string {
	t.Helper()
	data, err := take(os.Getenv("LOG"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCasesRunAsUnderCTest(t *testing.T) {
	p := configure(t)
	tests := discover(t, p, suite.CTest, "^(below|disabled|plain|env|query|write|mount)")
	wantEqual(t, "tests", sorted(names(tests)...), sorted("below", "plain", "plain (a+b) [x]", "env", "query", "write"))
	cases := map[string]suite.Test{}
	for _, test := range tests {
		cases[test.Name] = test
		runSelection(t, p, suite.CTest, []suite.Test{test})
		want := takeLog(t)
		for _, command := range test.Steps() {
			execute(t, command)
		}
		wantEqual(t, test.Name, takeLog(t), want)
	}
	odd := cases["plain (a+b) [x]"]
	wantEqual(t, "timeout", odd.Timeout, 1500*time.Millisecond)
	wantEqual(t, "serial", []bool{odd.Serial, cases["plain"].Serial}, []bool{true, false})
	wantEqual(t, "locks", [][]string{odd.Locks, cases["query"].Locks, cases["write"].Locks},
		[][]string{{"printer"}, {"drive", "fixture db", "fixture disk"}, {"drive", "fixture disk"}})

	runSelection(t, p, suite.CTest, discover(t, p, suite.CTest, "^(env|plain|below)$"))
	wantEqual(t, "a pick", sorted(regexp.MustCompile(`(?m)^\S+`).FindAllString(takeLog(t), -1)...), sorted("env", "plain", "below"))
}

func TestVerdictsAgreeWithCTest(t *testing.T) {
	p := configure(t)
	out := run(t, p.Tree, "sh", "-c", "ctest -R ^exit || true")
	_, failed, _ := strings.Cut(out, "The following tests FAILED")
	for _, test := range discover(t, p, suite.CTest, "^exit") {
		wantEqual(t, test.Name+" fails", ctest.Judge(test.Command, execute(t, test.Command), nil) == Failed, strings.Contains(failed, test.Name))
	}
}

func TestCTestRefusals(t *testing.T) {
	p := configure(t)
	wantRefusal(t, p, suite.CTest, "", "no executable for unbuilt")
	wantRefusal(t, p, suite.CTest, "disabled|mount", "selects no case")
	wantRefusal(t, p, suite.CTest, "(", "regular expression")
	wantRefusal(t, &build.Program{Root: p.Root, Tree: p.Root}, suite.CTest, "", "enable_testing()")
	wantRefusal(t, &build.Program{Root: p.Root}, suite.CTest, "", "needs a CMake build")
}

func TestCTestTreeOfABuildCommand(t *testing.T) {
	p := configure(t)
	p.Tree, p.Binaries = p.Root, []string{filepath.Join(p.Tree, "sub", "unit")}
	wantEqual(t, "tests", names(discover(t, p, suite.CTest, "^env")), []string{"env"})
}
