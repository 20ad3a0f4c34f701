package matrix

import (
	"slices"
	"strings"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
)

// taking gives one run, from the count of each branch. It executes a line for each branch that it takes.
func taking(counts ...uint64) coverage.Counts {
	var run coverage.Counts
	for branch, count := range counts {
		if count > 0 {
			run.Branches = append(run.Branches, coverage.Hit{Index: uint32(branch), Count: count})
		}
	}
	run.Lines = run.Branches
	return run
}

func measured(runs ...coverage.Counts) coverage.Measurement { return coverage.Measurement{Runs: runs} }

func suiteOf(branches int, class []uint32, measurements ...coverage.Measurement) coverage.Suite {
	table := &coverage.Table{
		Files: []coverage.File{{Path: "p.c"}}, Functions: []coverage.Function{{Name: "main"}},
		Branches: make([]coverage.Branch, branches), Lines: make([]coverage.Line, 4),
	}
	return coverage.Suite{Table: table, Class: class, Measurements: func(yield func(coverage.Measurement, error) bool) {
		for _, m := range measurements {
			if !yield(m, nil) {
				return
			}
		}
	}}
}

func dense(t *testing.T, cov coverage.Suite, set goalset.Name, found ...faults.Fault) (*Matrix, string) {
	t.Helper()
	in := goalset.Inputs{Table: cov.Table, Faults: &faults.Findings{Faults: found}}
	m, err := New(t.Context(), cov, goalset.New(in, set, goalset.Fault))
	if err != nil {
		t.Fatal(err)
	}
	var rows strings.Builder
	if err := matrixfile.WriteDense(&rows, m.Rows); err != nil {
		t.Fatal(err)
	}
	return m, rows.String()
}

func TestTestsWithEqualCoverageKeepTheirOwnFaults(t *testing.T) {
	cov := suiteOf(2, []uint32{0, 0, 1, 2, 0},
		measured(taking(1, 0)), coverage.Measurement{Unmeasured: unmeasured.Signal("SIGFPE")}, measured(taking(0, 5)))
	m, rows := dense(t, cov, goalset.Branch, faults.Fault{Name: "v1", FoundBy: bitset.New(5).Set(1).Set(2)})
	if want := "1 0 0\n1 0 1\n0 0 1\n0 1 0\n1 0 0\n"; rows != want {
		t.Errorf("got\n%swant\n%s", rows, want)
	}
	if got := m.Union(slices.Values([]int{3, 2})); !slices.Equal(got, []uint32{1, 2}) {
		t.Errorf("tests 4 and 3 reach %v", got)
	}
}

func TestOnlyGoalsOfEveryRepeatCount(t *testing.T) {
	m, rows := dense(t, suiteOf(4, []uint32{0}, measured(taking(1, 1, 0, 0), taking(2, 1, 1, 0), taking(3, 0, 0, 0))), goalset.Branch)
	if rows != "1 0 0 0\n" || !slices.Equal(m.Unstable, []uint32{1, 2}) {
		t.Errorf("got the row %q, with %v unstable", rows, m.Unstable)
	}
}

func TestFailedAndUnmeasuredTestsAreKnown(t *testing.T) {
	failed := coverage.Measurement{Failed: true, Runs: []coverage.Counts{taking(1)}}
	cov := suiteOf(1, []uint32{0, 1, 2, 1, 0}, measured(taking(1)), failed, coverage.Measurement{Unmeasured: unmeasured.Timeout})
	m, _ := dense(t, cov, goalset.Branch)
	if !slices.Equal(lists.Members[uint32](m.Failed), []uint32{1, 3}) || !slices.Equal(lists.Members[uint32](m.Unmeasured), []uint32{2}) {
		t.Errorf("%v failed, and %v are unmeasured", m.Failed, m.Unmeasured)
	}
}

func TestAnEmptyMatrixIsAnError(t *testing.T) {
	for want, branches := range map[string]int{"there are no branches in scope": 0, "no test reaches any of the 2 goals": 2} {
		cov := suiteOf(branches, []uint32{0}, measured(taking()))
		_, err := New(t.Context(), cov, goalset.New(goalset.Inputs{Table: cov.Table}, goalset.Branch))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExportsHaveOneLineForEachTest(t *testing.T) {
	var out strings.Builder
	cov := suiteOf(3, []uint32{0, 1, 0}, measured(taking(1, 0, 7)), coverage.Measurement{Unmeasured: unmeasured.Timeout})
	if err := WritePercents(&out, cov); err != nil || out.String() != "50.00 66.67\nnan nan\n50.00 66.67\n" {
		t.Errorf("data.txt: %v\n%s", err, &out)
	}
	out.Reset()
	tests := suite.Of(suite.Files, []suite.Test{{Name: "a\tb"}, {Name: "two\nlines"}})
	if err := WriteTests(&out, tests); err != nil || out.String() != "a\tb\ntwo\\nlines\n" {
		t.Errorf("tests.txt: %v\n%s", err, &out)
	}
}
