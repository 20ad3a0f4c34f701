package report

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/lists"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
)

const smallSource = `#include <stdio.h>
template <class T> int sign(T x) { return x < 0 ? -1 : 1; }
int main() { /* a comment
   of two lines */
  if (sign(read()) > 0)
    puts("</script><img src=x.png>");
  else
    never();
}
`

// awkward is text that each format would act on if it were written as it is.
const awkward = "</script><b id=injected>|`a`\x1b[31m\xff"

// small has figures that can be checked by eye: test 1 is chosen, and test 2 has what that loses.
func small(t testing.TB) Input {
	table := &coverage.Table{
		Files: []coverage.File{{Path: "p.cpp", Text: []byte(smallSource)}},
		Functions: []coverage.Function{
			{Name: "sign<int>", Mangled: "sign", Line: 2}, {Name: "sign<long>", Mangled: "sign", Line: 2},
			{Name: "main", Mangled: "main", Line: 3},
		},
		Lines: []coverage.Line{{Number: 2}, {Number: 3}, {Number: 5}, {Number: 6}, {Number: 8}},
		Branches: []coverage.Branch{
			{Line: 2}, {Line: 2, Number: 1}, {Line: 2, Function: 1}, {Line: 2, Function: 1, Number: 1},
			{Line: 5, Function: 2}, {Line: 5, Function: 2, Number: 1, Throw: true}, {Line: 5, Function: 2, Number: 2},
		},
		Scope: []string{"Files: every file but system headers"},
	}
	measurements := []coverage.Measurement{
		{Runs: []coverage.Counts{{Branches: hits(0, 2, 4), Lines: hits(0, 1, 2, 3), Functions: hits(0, 1, 2), Taken100: []uint32{0, 4}}}},
		{Runs: []coverage.Counts{{Branches: hits(1, 4), Lines: hits(0, 1, 2), Functions: hits(0, 2), Taken100: []uint32{1}}}, Failed: true},
		{Unmeasured: unmeasured.Signal("SIGFPE")},
	}
	names := []string{awkward, "-4 2", "100 0", "7 7", "1 0"}
	return inputOf(t, table, measurements, []uint32{0, 1, 2, 0, 2}, func(test int) string { return names[test] }, 1)
}

func hits(indexes ...uint32) []coverage.Hit {
	return lists.Map(indexes, func(i uint32) coverage.Hit { return coverage.Hit{Index: i, Count: 3} })
}

// generated has a line with two branches to each decision, and tests that repeat a few distinct runs.
func generated(t testing.TB, tests, distinct, files, branches, k int) Input {
	table := &coverage.Table{}
	for file := range files {
		var source strings.Builder
		for line := range branches / 2 / files {
			fmt.Fprintf(&source, "  if (input[%d] < limit) total += weigh(input, %d);\n", line, line)
			if line%20 == 0 {
				name := fmt.Sprintf("step_%d_%d", file, line)
				table.Functions = append(table.Functions, coverage.Function{Name: name, Mangled: name, File: file, Line: line + 1})
			}
			table.Lines = append(table.Lines, coverage.Line{File: file, Number: line + 1})
			for arm := range 2 {
				branch := coverage.Branch{File: file, Line: line + 1, Function: len(table.Functions) - 1, Number: arm}
				table.Branches = append(table.Branches, branch)
			}
		}
		table.Files = append(table.Files, coverage.File{Path: fmt.Sprintf("src/unit%d.c", file), Text: []byte(source.String())})
	}
	random := rand.New(rand.NewPCG(1, 2))
	measurements := make([]coverage.Measurement, distinct)
	for i := range measurements {
		var run coverage.Counts
		for line := range uint32(len(table.Lines)) {
			if random.UintN(uint(line%16+1)) == 0 {
				run.Lines = append(run.Lines, coverage.Hit{Index: line, Count: 1})
				run.Branches = append(run.Branches, coverage.Hit{Index: 2*line + random.Uint32N(2), Count: 1})
			}
		}
		measurements[i].Runs = []coverage.Counts{run}
	}
	class := make([]uint32, tests)
	for test := range class {
		class[test] = uint32(test % distinct)
	}
	return inputOf(t, table, measurements, class, func(test int) string { return fmt.Sprint(test*7919, -test) }, k)
}

func inputOf(t testing.TB, table *coverage.Table, measurements []coverage.Measurement, class []uint32, name func(int) string, k int) Input {
	in := Input{
		Name: "demo", Root: "/project", Compiler: "g++ 12", Times: make([]time.Duration, len(class)),
		Advice: Advice{
			FailedVerification: "Set repeat.", Shortfall: "below %v%%", NotOptimal: "Use optimal-reduce.", TimedOut: "The search stopped.",
			Required: "the tests in keep", Unmeasured: map[unmeasured.Reason]string{unmeasured.Timeout: "Raise the timeout."},
		},
		Reproduce: func(test suite.Test) string { return "./p " + test.Name },
		Suite: suite.Suite{Form: suite.Lines, Len: len(class), Tests: func(yield func(suite.Test, error) bool) {
			for i := range class {
				if !yield(suite.Test{Name: name(i), Size: int64(len(name(i))), Source: fmt.Sprint("t.txt:", i+3)}, nil) {
					return
				}
			}
		}},
		Coverage: coverage.Suite{Table: table, Class: class, Measurements: func(yield func(coverage.Measurement, error) bool) {
			for _, m := range measurements {
				if !yield(m, nil) {
					return
				}
			}
		}},
	}
	for i := range in.Times {
		in.Times[i] = 2 * time.Millisecond
	}
	return reduced(t, in, k, goalset.Branch)
}

func reduced(t testing.TB, in Input, k int, sets ...goalset.Name) Input {
	var err error
	in.Goals = goalset.New(goalset.Inputs{Table: in.Coverage.Table, Faults: in.Faults}, sets...)
	in.Matrix, err = matrix.New(t.Context(), in.Coverage, in.Goals)
	check(t, err)
	pick, err := setcover.Greedy(t.Context(), setcover.Problem{Matrix: in.Matrix.Rows, K: k})
	check(t, err)
	in.Selection = setcover.Selection{Pick: pick, Algorithm: "greedy-reduce", Unit: setcover.UnitTests, K: k}
	return in
}

func build(t testing.TB, in Input) *Report {
	t.Helper()
	r, err := New(t.Context(), in)
	check(t, err)
	return r
}

func (r *Report) summary(w io.Writer) error {
	return r.Summary(w, "/project/out", r.Files([]string{"json"}))
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	check(t, write(&out))
	return out.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantPhrases ignores how the text is wrapped and aligned.
func wantPhrases(t testing.TB, got string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(got), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("no %q in:\n%.4000s", phrase, got)
		}
	}
}
