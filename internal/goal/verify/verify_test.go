package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// The program loops as often as its argument says. CHANGE is added to that number, so a test can make a second run differ.
const source = `#include <stdlib.h>
static int many(void) {
  return 0;
}
int main(int argc, char **argv) {
  int n = atoi(argv[1]) + atoi(getenv("CHANGE"));
  for (int i = 0; i < n; i++) argc++;
  if (n > 8)
    return many();
  return n == 1;
}
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// measured builds the program and has gcov measure three tests: 0, 9 and 2 rounds.
func measured(t *testing.T) (Job, []coverage.Measurement) {
	gcc, root := testenv.Tool(t, "gcc"), testenv.Files(t, map[string]string{"p.c": source})
	compile := exec.CommandContext(t.Context(), "sh", "-c", `"$0" --coverage -c p.c && "$0" --coverage p.o -o p`, gcc)
	compile.Dir = root
	check(t, compile.Run())
	compiler, err := toolchain.FindCompiler(t.Context(), gcc, root)
	check(t, err)
	gcov, err := toolchain.FindGcov(t.Context(), compiler, "", root)
	check(t, err)
	program := &build.Program{
		Root: root, Compiler: compiler, Gcov: gcov, Binaries: []string{filepath.Join(root, "p")},
		Objects: []build.Object{{Notes: filepath.Join(root, "p.gcno"), Counters: filepath.Join(root, "p.gcda"), Dir: root}},
	}
	decoder, err := coverage.NewDecoder(program, coverage.Scope{})
	check(t, err)

	var tests []suite.Test
	var measurements []coverage.Measurement
	for _, rounds := range []string{"0", "9", "2"} {
		prefix, run := t.TempDir(), exec.CommandContext(t.Context(), program.Binaries[0], rounds)
		run.Env = append(os.Environ(), "CHANGE=0", "GCOV_PREFIX="+prefix)
		check(t, run.Run())
		counts, err := decoder.AskGcov(t.Context(), prefix, true, func(int, int) {})
		check(t, err)
		tests = append(tests, suite.Test{Name: rounds, Command: suite.Command{Args: []string{rounds}}})
		measurements = append(measurements, coverage.Measurement{Runs: []coverage.Counts{counts}})
	}
	return Job{
		Program: program, Coverage: coverage.Suite{Table: decoder.Table()}, Times: make([]time.Duration, len(tests)),
		Suite: suite.Of(suite.Commands, tests), Chosen: []int{1, 0},
		Scratch: t.TempDir(), Jobs: 1, Progress: func(int, int) {}, Status: func(string) {},
	}, measurements
}

// prepared gives the job a matrix of the given sets, and the CHANGE for its second run.
func prepared(t *testing.T, job Job, measurements []coverage.Measurement, change string, sets ...goalset.Name) Job {
	t.Helper()
	found := &faults.Findings{Faults: []faults.Fault{
		{Name: "v1", FoundBy: bitset.New(3).Set(0)}, {Name: "v2", FoundBy: bitset.New(3).Set(1)},
	}}
	job.Goals = goalset.New(goalset.Inputs{Table: job.Coverage.Table, Faults: found}, sets...)
	job.Settings = measure.Settings{Env: []string{"CHANGE=" + change}}
	job.Coverage = coverage.Suite{Table: job.Coverage.Table, Class: []uint32{0, 1, 2}}
	job.Coverage.Measurements = func(yield func(coverage.Measurement, error) bool) {
		for _, m := range measurements {
			if !yield(m, nil) {
				return
			}
		}
	}
	var err error
	job.Matrix, err = matrix.New(t.Context(), job.Coverage, job.Goals)
	check(t, err)
	return job
}

// verified runs the prepared job, and returns what it missed, or nothing. A changed test counts as one that varies.
func verified(t *testing.T, job Job, measurements []coverage.Measurement, change string, sets ...goalset.Name) (*Result, string) {
	t.Helper()
	job = prepared(t, job, measurements, change, sets...)
	result, err := Run(t.Context(), job)
	check(t, err)
	return result, strings.Join(job.Goals.Spell(slices.Concat(result.Reduced.Excused, result.Reduced.Missing)), ", ")
}

func TestEachSetNamesWhatASecondRunMisses(t *testing.T) {
	job, measurements := measured(t)
	for _, c := range []struct {
		set          goalset.Name
		change, want string
	}{
		{goalset.Branch, "-1", "p.c:8 branch 0 in main"},
		{goalset.Line, "-1", "p.c:2 line, p.c:3 line, p.c:9 line"},
		{goalset.Function, "-1", "p.c:2 function many"},
		// One more round takes the same branches, but the loop's exit is no longer at 100%.
		{goalset.Branch, "1", ""},
		{goalset.Taken100, "1", "p.c:7 branch 1 in main"},
		{goalset.BranchCount, "1", ""},
		{goalset.BranchCount, "7", "p.c:7 branch 0 in main, count 8-15"},
	} {
		if _, failure := verified(t, job, measurements, "0", c.set); failure != "" {
			t.Errorf("%s, with nothing changed: %s", c.set, failure)
		}
		if _, got := verified(t, job, measurements, c.change, c.set); got != c.want {
			t.Errorf("%s, changed by %s: got %q, want %q", c.set, c.change, got, c.want)
		}
	}
}

func TestFaultsAreLookedForAgain(t *testing.T) {
	job, measurements := measured(t)
	job.FindFaults = func(tests []suite.Test) ([]string, error) {
		if len(tests) != 2 || tests[0].Name != "9" {
			t.Errorf("asked to run %v", tests)
		}
		return []string{"v1"}, nil
	}
	result, failure := verified(t, job, measurements, "-1", goalset.Fault, goalset.Function)
	if failure != "p.c:2 function many, fault v2" || result.Passed() {
		t.Error(failure)
	}
}

func TestTheWholeSuiteIsCheckedToo(t *testing.T) {
	job, measurements := measured(t)
	job.Full, job.Chosen = true, []int{2}
	for _, set := range []goalset.Name{goalset.Branch, goalset.Taken100, goalset.BranchCount} {
		for change, want := range map[string]int{"0": 0, "-1": 1} {
			if result, _ := verified(t, job, measurements, change, set); len(result.Full.Excused)+len(result.Full.Missing) != want {
				t.Errorf("%s, changed by %s: the full suite gave %+v", set, change, result.Full)
			}
		}
	}
}

func TestOneChangedTestVariesButMostOfThemFail(t *testing.T) {
	job, measurements := measured(t)
	result, _ := verified(t, job, measurements, "-1", goalset.Branch)
	if c := result.Corrections; !result.Passed() || len(c) != 1 || c[0].Test != 1 || !c[0].Varies || len(c[0].Goals) != 2 {
		t.Errorf("got %+v", result)
	}
	job.Chosen = []int{0, 2}
	if result, _ = verified(t, job, measurements, "9", goalset.Branch); result.Passed() || result.Corrections != nil {
		t.Errorf("got %+v", result)
	}
}

func TestUnmeasuredTestsStayOutOfTheTotal(t *testing.T) {
	job, measurements := measured(t)
	measurements = slices.Replace(measurements, 1, 2, coverage.Measurement{Unmeasured: unmeasured.NegativeCount})
	job.Full = true
	result, failure := verified(t, job, measurements, "0", goalset.Branch)
	if failure != "" || result.Reduced.Branches != 2 || result.Full.Branches != 3 {
		t.Errorf("gcov counted %+v and %+v: %s", result.Reduced, result.Full, failure)
	}
}

func TestATestThatNoLongerPassesVaries(t *testing.T) {
	job, measurements := measured(t)
	job.Suite.Form = suite.Shell
	result, _ := verified(t, job, measurements, "1", goalset.Function)
	if c := result.Corrections; !result.Passed() || len(c) != 1 || c[0].Test != 0 || !c[0].Varies {
		t.Errorf("got %+v", result)
	}
}

func TestGcovShowsItsProgress(t *testing.T) {
	job, measurements := measured(t)
	var shown []string
	job.Status = func(status string) { shown = append(shown, status) }
	verified(t, job, measurements, "0", goalset.Branch)
	if want := []string{"gcov has read 0 of 1 object file", "gcov has read 1 of 1 object file", ""}; !slices.Equal(shown, want) {
		t.Errorf("got %q", shown)
	}
}

func TestChangedMarkersAreRefused(t *testing.T) {
	job, _ := measured(t)
	testenv.Write(t, filepath.Join(job.Program.Root, "p.c"), strings.Replace(source, "(n > 8)", "(n > 8) // LCOV_EXCL_LINE", 1))
	if _, err := Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "markers have changed") {
		t.Errorf("got %v", err)
	}
}
