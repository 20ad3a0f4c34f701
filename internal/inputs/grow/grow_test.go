package grow

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/literal"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/sancov"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the tests that take every branch try")

// driver calls the program's main for each test, which saves a process each.
// Every program reads exactly the words of one test.
const driver = `#include <stdlib.h>
int program(void);
int main(int argc, char **argv) {
    for (int tests = atoi(argv[1]); tests > 0; tests--) program();
    return 0;
}`

func ints(repeat int) *value.Field {
	return value.Repeat(repeat, value.IntField(math.MinInt32, math.MaxInt32))
}

// newJob builds a program that reads its input from a line.
func newJob(t *testing.T, source string, input *value.Field, runs int) Job {
	t.Helper()
	code, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Base(source)
	recipe := build.Recipe{Sources: []string{name}}
	recipe.LinkFlags = []string{"-lm"}
	recipe.Compiler = testenv.Tool(t, compilerFor(source))
	built, err := recipe.Build(t.Context(), build.Job{
		Root: testenv.Files(t, map[string]string{name: string(code)}), Dir: t.TempDir(), Cache: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	return Job{
		Config: sancov.Config{
			Program: built.Program, Settings: measure.Settings{Dir: ".", Timeout: time.Minute}, Cache: t.TempDir(), Jobs: 1,
			Form: suite.Lines, Test: func(words []string) suite.Test { return suite.LineTest(strings.Join(words, " ")) },
		},
		Input: input, Seed: 1, Runs: runs, Progress: func(int, int) {},
	}
}

func compilerFor(source string) string {
	return map[string]string{".c": "gcc", ".cpp": "g++"}[filepath.Ext(source)]
}

func grown(t *testing.T, job Job) []string {
	t.Helper()
	result, err := Search(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return lists.Map(result.Inputs, func(input Input) string { return strings.Join(input.Words, " ") })
}

// The scheme mixed leaves branches of each of these programs in 2,000 tests.
func TestSearchTakesEveryBranch(t *testing.T) {
	word := value.StringField(1, 12, "abcdefghijklmnopqrstuvwxyz0123456789")
	for name, c := range map[string]struct {
		input *value.Field
		runs  int
	}{
		"date.c":       {value.Input(ints(3)), 2000},
		"quadratic.c":  {value.Input(value.Repeat(3, value.FloatField(-1e6, 1e6))), 400},
		"calculator.c": {value.Input(ints(1), value.ChoiceField("+", "*", "/", "^", "?"), ints(1)), 400},
		"commands.c":   {value.Input(word, word, ints(1)), 800},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job, dir := newJob(t, "testdata/"+name, c.input, c.runs), compileWithDriver(t, "testdata/"+name)
			for ; job.Seed <= *seeds; job.Seed++ {
				if missed := missedBranches(t, dir, grown(t, job)); len(missed) > 0 {
					t.Errorf("seed %d misses %s", job.Seed, strings.Join(missed, ", "))
				}
			}
		})
	}
}

func TestJobsDoNotChangeTheSuite(t *testing.T) {
	t.Parallel()
	job := newJob(t, "testdata/date.c", value.Input(ints(3)), 300)
	alone := grown(t, job)
	job.Jobs = 3
	if together := grown(t, job); len(alone) < 10 || !reflect.DeepEqual(alone, together) {
		t.Errorf("one job finds %q, and three find %q", alone, together)
	}
}

// The search starts from mixed, which needs no runs for digits and patterns in lists.
func TestMixedTakesEveryBranch(t *testing.T) {
	for source, input := range map[string]*value.Field{
		"testdata/digits.c": value.Input(ints(2)),
		"testdata/list.c":   value.Input(value.ListField(0, 20, ints(1)), ints(1)),
	} {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			literals, err := literal.Read([]string{source})
			if err != nil {
				t.Fatal(err)
			}
			next, tests := generate.Mixed.Start(generate.Spec{Seed: 1, Input: input, Literals: literals}), make([]string, 5000)
			for i := range tests {
				tests[i] = strings.Join(next().Written(), " ")
			}
			if missed := missedBranches(t, compileWithDriver(t, source), tests); len(missed) > 0 {
				t.Errorf("mixed misses %s", strings.Join(missed, ", "))
			}
		})
	}
}

func compileWithDriver(t *testing.T, source string) (dir string) {
	code, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	compiler, name, entry := compilerFor(source), "p.c", "int program("
	if filepath.Ext(source) == ".cpp" {
		name, entry = "p.cpp", `extern "C" int program(`
	}
	dir = testenv.Files(t, map[string]string{name: strings.Replace(string(code), "int main(", entry, 1), "driver.c": driver})
	command(t, dir, compiler, "--coverage", "-c", name)
	command(t, dir, compiler, "p.o", "-x", "c", "driver.c", "-lgcov", "-lm", "-o", "p")
	return dir
}

// missedBranches asks the real gcov.
func missedBranches(t *testing.T, dir string, tests []string) (missed []string) {
	testenv.Write(t, filepath.Join(dir, "tests.txt"), strings.Join(tests, "\n")+"\n")
	command(t, dir, "sh", "-c", fmt.Sprintf("rm -f p.gcda && ./p %d < tests.txt", len(tests)))
	var report struct {
		Files []struct {
			File  string
			Lines []struct {
				Number   int `json:"line_number"`
				Branches []struct {
					Count int64
					Throw bool
				}
			}
		}
	}
	if err := json.Unmarshal(command(t, dir, "gcov", "-b", "--json-format", "--stdout", "p.o"), &report); err != nil {
		t.Fatal(err)
	}
	branches := 0
	for _, file := range report.Files {
		for _, line := range file.Lines {
			for i, branch := range line.Branches {
				if filepath.IsAbs(file.File) || branch.Throw || isStaticSetup(dir, file.File, line.Number) {
					continue
				}
				branches++
				if branch.Count == 0 {
					missed = append(missed, fmt.Sprintf("line %d branch %d", line.Number, i))
				}
			}
		}
	}
	if branches < 10 {
		t.Fatalf("gcov lists only %d branches", branches)
	}
	return missed
}

// isStaticSetup is true of a file's last line, where older GCCs put the branches that set up iostream.
func isStaticSetup(dir, file string, line int) bool {
	code, err := os.ReadFile(filepath.Join(dir, file))
	return err == nil && line == strings.Count(string(code), "\n")
}

func command(t *testing.T, dir, tool string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, tool), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}
