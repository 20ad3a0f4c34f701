package inputs_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/suite/inputs"
	"covpipe/internal/testenv"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds TestMixedTakesEveryBranch tries")

// driver calls the program's main for each test, which saves 2,000 processes.
// Every program reads exactly the words of one test.
const driver = `
int program(void);
int main(void) {
    for (int test = 0; test < 2000; test++) program();
    return 0;
}`

func TestMixedTakesEveryBranch(t *testing.T) {
	word := inputs.Field{Type: inputs.String, Min: 1, Max: 12, Alphabet: inputs.DefaultAlphabet + "0123456789"}
	for name, fields := range map[string][]inputs.Field{
		"testdata/relations.c":  {ints(2)},
		"testdata/many.cpp":     {ints(2)},
		"testdata/digits.c":     {ints(2)},
		"testdata/triangle.cpp": {ints(3)},
		"testdata/computed.cpp": {ints(3)},
		"testdata/date.c":       {ints(3)},
		"testdata/quadratic.c":  {{Type: inputs.Float, Low: -1e6, High: 1e6, Repeat: 3}},
		"testdata/calculator.c": {ints(1), {Type: inputs.Choice, Of: strings.Fields("+ * / ^ ?")}, ints(1)},
		"testdata/commands.c":   {word, word, ints(1)},
		"testdata/list.c":       {{Type: inputs.List, Max: 20, Item: new(ints(1))}, ints(1)},
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			constants, err := inputs.ReadConstants([]string{name})
			if err != nil {
				t.Fatal(err)
			}
			dir := compileWithDriver(t, name)
			for seed := range *seeds {
				spec := inputs.Spec{Scheme: "mixed", Seed: seed + 1, Fields: fields, Constants: constants}
				if missed := missedBranches(t, dir, lines(spec, 2000)); len(missed) > 0 {
					t.Errorf("seed %d misses %s", spec.Seed, strings.Join(missed, ", "))
				}
			}
		})
	}
}

func compileWithDriver(t *testing.T, source string) (dir string) {
	code, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	compiler, name, entry := "gcc", "p.c", "int program("
	if filepath.Ext(source) == ".cpp" {
		compiler, name, entry = "g++", "p.cpp", `extern "C" int program(`
	}
	dir = testenv.Files(t, map[string]string{name: strings.Replace(string(code), "int main(", entry, 1), "driver.c": driver})
	command(t, dir, compiler, "--coverage", "-c", name)
	command(t, dir, compiler, "p.o", "-x", "c", "driver.c", "-lgcov", "-o", "p")
	return dir
}

// missedBranches asks the real gcov.
func missedBranches(t *testing.T, dir string, tests []string) (missed []string) {
	testenv.Write(t, filepath.Join(dir, "tests.txt"), strings.Join(tests, "\n")+"\n")
	command(t, dir, "sh", "-c", "rm -f p.gcda && ./p < tests.txt")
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
