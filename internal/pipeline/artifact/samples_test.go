package artifact

import (
	"fmt"
	"iter"
	"time"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/goal/matrix"
	"covpipe/internal/goal/verify"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
	"covpipe/stage"
)

// sample is a value of one kind, and a way to compare it with what was read back.
type sample struct {
	kind  string
	write func(dir string) error
	// diff reads all of the artifact, and says how it differs from the value.
	diff func(dir string) (string, error)
	// diffReleased is set if the first release stored more of the value than is stored now.
	diffReleased func(dir string) (string, error)
}

// newSample compares through unfold, which turns a value's streams into slices.
func newSample[T, U any](kind stage.Kind[T], value T, want U, unfold func(T) (U, error)) sample {
	return sample{
		kind:  kind.Name,
		write: func(dir string) error { return kind.Write(dir, value) },
		diff: func(dir string) (string, error) {
			read, err := kind.Read(dir)
			if err != nil {
				return "", err
			}
			got, err := unfold(read)
			return diff(want, got), err
		},
	}
}

func plainSample[T any](kind stage.Kind[T], value T) sample {
	return newSample(kind, value, value, func(v T) (T, error) { return v, nil })
}

func stream[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func collect[T, U any](items iter.Seq2[T, error], keep func(T) U) (all []U, err error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, keep(item))
	}
	return all, nil
}

// samples set every field, so that a renamed one fails on the released files.
func samples() []sample {
	return []sample{
		suiteSample(), runsSample(), coverageSample(), matrixSample(),
		plainSample(Timings, []time.Duration{time.Microsecond, time.Minute}),
		plainSample(Build, &build.Program{
			Root: "/p", Tree: "/p/tree", Binaries: []string{"/p/a"}, SystemDirs: []string{"/usr/include"},
			Objects: []build.Object{{Notes: "/p/a.gcno", Counters: "/p/a.gcda", Dir: "/p"}},
			Compiler: toolchain.Compiler{
				Command: []string{"g++"}, Family: toolchain.GCC, Version: "GCC 12.2.0", Major: 12, Target: "x86_64-linux-gnu",
			},
			Gcov: toolchain.Gcov{Command: []string{"gcov"}, Family: toolchain.GCC, Version: "gcov 12.2.0"},
			Recipe: &build.Recipe{
				Sources: []string{"a.c"}, Settings: build.Settings{Compiler: "g++", Flags: []string{"-O2"}, LinkFlags: []string{"-lm"}},
			},
			System: build.FromSources,
			Units: []record.Unit{{
				Source: "a.c", Dir: "/p", Compiler: []string{"g++"}, Flags: []string{"-O0", "-x", "c", "-O2"},
				Object: "/p/a-ad4573f0.o", Files: []string{"/p/a.h"},
			}},
			Links: []record.Link{{
				Dir: "/p", Output: "/p/a", Compiler: []string{"g++"}, Flags: []string{"/p/a-ad4573f0.o", "-O2", "-lm", "--coverage", "-lm"},
			}},
		}),
		plainSample(Selection, setcover.Selection{
			Pick: setcover.Pick{
				Tests: []int{2, 0}, Gains: []int{5, 1}, Covered: 6, Cost: 9, Objective: setcover.MaxCoverage, Bound: 6, Optimal: true, TimedOut: true,
			},
			Algorithm: "optimal-reduce", Unit: setcover.UnitBytes, K: 2, Budget: 10,
		}),
		plainSample(Faults, &Detection{
			Findings: &faults.Findings{
				Faults: []faults.Fault{{Name: "v1", FoundBy: bitset.From([]uint64{2, 32})}},
				Broken: []faults.Broken{{Name: "v2", Message: "error"}}, Unsteady: []int{3},
			},
			Versions: []faults.Version{{Name: "v1", Dir: "/p/v1", Files: []string{"/p/v1/a.c"}}}, Compare: kill.Output,
		}),
		plainSample(Verification, &verify.Result{
			Gcov: "gcov 12.2.0", Reduced: verify.Check{Missing: []uint32{4}, Lines: 2, Branches: 3}, Full: &verify.Check{Lines: 5, Branches: 6},
		}),
	}
}

func suiteSample() sample {
	type unfolded struct {
		Form  suite.Form
		Len   int
		Tests []suite.Test
	}
	command := suite.Command{Program: "/p/a", Args: []string{"-x"}, Dir: "/p", Env: []string{"A=1"}, Timeout: time.Second}
	tests := []suite.Test{
		{Name: "not UTF-8 \xff\x00", Source: "t.txt:1", Size: 3, Stdin: "1\n", StdinFile: "in", File: "f", FileDigest: "\x01", Binary: 1},
		{
			Command: command, Selector: "7", Setup: []suite.Command{command}, Cleanup: []suite.Command{command},
			Locks: []string{"db"}, Serial: true,
		},
	}
	tests[0].Args, tests[1].Expect = []string{"", "b"}, suite.Expect{WillFail: true, SkipStatus: []int{77}, AnyStatus: true}
	value := suite.Suite{Form: suite.CTest, Tests: stream(tests...)}
	return newSample(Suite, value, unfolded{suite.CTest, 2, tests}, func(s suite.Suite) (unfolded, error) {
		tests, err := collect(s.Tests, same)
		return unfolded{s.Form, s.Len, tests}, err
	})
}

func runsSample() sample {
	type unfolded struct {
		Settings measure.Settings
		Class    []uint32
		Runs     []measure.Run
	}
	settings := measure.Settings{
		Args: []string{"@@"}, Dir: "d", Isolate: true, Env: []string{"A=1"}, Timeout: time.Second, Memory: 1 << 30,
		Repeat: 2, MeasureAborts: true, Mode: measure.Fork,
	}
	split, joined := measure.Run{Profiles: []gcov.Profile{{1}, {2}}}, measure.Run{Profiles: []gcov.Profile{{1, 2}}}
	crashed := measure.Run{Unmeasured: unmeasured.Signal("SIGFPE"), Failed: true}
	want := unfolded{settings, []uint32{0, 1, 0, 2, 1}, []measure.Run{split, crashed, joined}}
	value := RunSet{Settings: settings, Inputs: func() string { return "" }, Runs: stream(split, crashed, split, joined, crashed)}
	return newSample(Runs, value, want, func(s RunSet) (unfolded, error) {
		runs, err := collect(s.Runs, same)
		return unfolded{s.Settings, s.Class, runs}, err
	})
}

func coverageSample() sample {
	type unfolded struct {
		Scope        coverage.Scope
		Table        *coverage.Table
		Class        []uint32
		Measurements []string
	}
	scope := coverage.Scope{
		Include: []string{"a"}, Exclude: []string{"b"}, IgnoreMarkers: true, DropFrameworks: true, DropThrows: true, MergeInstances: true,
	}
	table := &coverage.Table{
		Files:     []coverage.File{{Path: "gone.c"}, {Path: "a.c", Text: []byte("int f();")}},
		Functions: []coverage.Function{{Name: "f()", Mangled: "_Z1fv", File: 1, Line: 1}},
		Lines:     []coverage.Line{{File: 1, Number: 1}},
		Branches:  []coverage.Branch{{File: 1, Line: 1}, {File: 1, Line: 1, Number: 1}, {File: 1, Line: 1, Number: 2, Throw: true}},
		Scope:     []string{"all"}, Warnings: []string{"new format"},
	}
	counts := coverage.Counts{
		Branches: []coverage.Hit{{Index: 0, Count: 1}, {Index: 2, Count: 1 << 32}},
		Lines:    []coverage.Hit{{Count: 3}}, Functions: []coverage.Hit{{Count: 4}}, Taken100: []uint32{2},
	}
	class := []uint32{0, 1, 0}
	reached := coverage.Counts{
		Branches: []coverage.Hit{{Index: 0, Count: 1}, {Index: 2, Count: 1}},
		Lines:    []coverage.Hit{{Count: 1}}, Functions: []coverage.Hit{{Count: 1}},
	}
	timeout := coverage.Measurement{Unmeasured: unmeasured.Timeout, Failed: true}
	sets := coverage.Measurement{Reached: []coverage.Reach{{Branches: []uint64{0b101}, Lines: []uint64{1}, Functions: []uint64{1}}, {}}}
	unmerged := coverage.Suite{Table: table, Class: []uint32{0, 1, 2}, Measurements: stream(sets, timeout, sets)}
	value := ScopedCoverage{Scope: scope, Suite: unmerged}
	unfold := func(c ScopedCoverage) (unfolded, error) {
		measurements, err := collect(c.Measurements, func(m coverage.Measurement) string { return fmt.Sprint(m) })
		return unfolded{c.Scope, c.Table, c.Class, measurements}, err
	}
	with := func(c coverage.Counts) unfolded {
		return unfolded{scope, table, class, []string{fmt.Sprint(coverage.Measurement{Runs: []coverage.Counts{c, {}}}), fmt.Sprint(timeout)}}
	}
	s := newSample(Coverage, value, with(reached), unfold)
	s.diffReleased = newSample(Coverage, value, with(counts), unfold).diff
	return s
}

func matrixSample() sample {
	type unfolded struct {
		Layout   goalset.Layout
		Unstable []uint32
		Rows     [][]uint32
	}
	want := unfolded{
		goalset.Layout{{Name: goalset.Taken100, Len: 300}, {Name: goalset.Fault, Len: 1}},
		[]uint32{7}, [][]uint32{{0, 1, 300}, {}, {0, 1, 300}, {299}},
	}
	builder := setcover.NewBuilder(want.Layout.Len())
	for _, row := range want.Rows {
		builder.Add(row)
	}
	value := &matrix.Matrix{
		Layout: want.Layout, Unstable: want.Unstable, Rows: builder.Matrix(),
		Failed: bitset.New(0), Unmeasured: bitset.New(0), Partial: bitset.New(0), Varying: bitset.New(0),
	}
	return newSample(Matrix, value, want, func(m *matrix.Matrix) (unfolded, error) {
		got := unfolded{Layout: m.Layout, Unstable: m.Unstable}
		for test := range m.Rows.Tests() {
			got.Rows = append(got.Rows, m.Rows.Row(test, nil))
		}
		return got, nil
	})
}
