package sancov_test

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/sancov"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

const program = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int is_odd(long long n) { return n & 1; }
int main(int argc, char **argv) {
    if (argc < 4) return 1;
    long long n = atoll(argv[1]);
    if (n == 9007199254740993) puts("large");
    switch ((int)n) { case -40: abort(); case 77: for (;;) n++; }
    if (atof(argv[2]) < 2.5) puts("small");
    if (strcmp(argv[3], "open") == 0) puts("word");
    if (is_odd(n) || is_odd(n / 2)) puts("either");
    return 0;
}`

func open(t *testing.T, compiler string, files map[string]string) (*sancov.Program, *build.Program) {
	t.Helper()
	root := testenv.Files(t, files)
	recipe := build.Recipe{Sources: slices.Collect(maps.Keys(files))}
	recipe.Compiler = testenv.Tool(t, compiler)
	built, err := recipe.Build(t.Context(), build.Job{Root: root, Dir: t.TempDir(), Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	p, err := sancov.Open(t.Context(), sancov.Config{
		Program: built.Program, Settings: measure.Settings{Dir: ".", Timeout: time.Minute},
		Form: suite.Commands, Test: suite.ArgsTest, Cache: t.TempDir(), Jobs: 2,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p, built.Program
}

func run(t *testing.T, p *sancov.Program, lines ...string) []*sancov.Trace {
	t.Helper()
	var requests []sancov.Request
	for _, line := range lines {
		requests = append(requests, sancov.Request{Words: strings.Fields(line), Limit: 10_000})
	}
	traces, err := p.Run(t.Context(), requests)
	if err != nil {
		t.Fatal(err)
	}
	return traces
}

func compares(trace *sancov.Trace, kind sancov.Kind, left, gap float64) bool {
	return slices.ContainsFunc(trace.Comparisons, func(c sancov.Comparison) bool {
		return c.Kind == kind && c.Left == left && c.Gap == gap
	})
}

func TestTraces(t *testing.T) {
	for _, compiler := range testenv.Compilers() {
		t.Run(filepath.Base(compiler), func(t *testing.T) {
			t.Parallel()
			p, built := open(t, compiler, map[string]string{"p.c": program})
			traces := run(t, p, "9007199254740992 4 opal", "-41 4 x", "-40 4 x", "77 4 x", "1 4 x", "4 4 x", "2 4 x")
			for what, holds := range map[string]bool{
				"a gap of 1 between large integers": compares(traces[0], sancov.Integer, 1<<53, -1),
				"the floats, except under Clang":    compares(traces[0], sancov.Float, 4, 1.5) == sancov.SeesFloats(built),
				"the first letter that differs":     compares(traces[0], sancov.Letter, 'a', 'a'-'e'),
				"a negative case":                   compares(traces[1], sancov.Case, -41, -1),
				"the crash, and what led to it":     traces[2].Crash == "SIGABRT" && compares(traces[2], sancov.Case, -40, 0),
				"the endless loop":                  traces[3].Stopped && !traces[3].TimedOut && traces[1].Finished(),
				// The last run has no block that the two before it lack, and comes to its last one from the same function.
				"the edge from the second call": hasNewEdge(traces[6], traces[4], traces[5]),
			} {
				if !holds {
					t.Errorf("the traces do not show %s", what)
				}
			}
			// Each worker has the program at another address.
			for _, again := range run(t, p, slices.Repeat([]string{"-41 4 x"}, 8)...) {
				if !reflect.DeepEqual(again, traces[1]) {
					t.Fatalf("the same input gave the traces %v and %v", traces[1], again)
				}
			}
		})
	}
}

func hasNewEdge(trace *sancov.Trace, earlier ...*sancov.Trace) bool {
	return slices.ContainsFunc(trace.Edges, func(e sancov.Edge) bool {
		same := func(other sancov.Edge) bool { return other.From == e.From && other.To == e.To }
		return !slices.ContainsFunc(earlier, func(t *sancov.Trace) bool { return slices.ContainsFunc(t.Edges, same) })
	})
}

func TestTheLibraryHasComparisonsButNoEdges(t *testing.T) {
	p, _ := open(t, "g++", map[string]string{"p.cpp": `#include <algorithm>
#include <string>
int main(int argc, char **argv) {
    std::string word = argv[argc - 1];
    std::sort(word.begin(), word.end());
    return word == "abd";
}`})
	traces := run(t, p, "abc", "cba", "abdz")
	if !compares(traces[1], sancov.Letter, 'c', -1) {
		t.Error("the trace does not show std::string's comparison")
	}
	if !compares(traces[2], sancov.Letter, 'z', 'z') && !compares(traces[2], sancov.Integer, 4, 1) {
		t.Error("the trace does not show that the word is too long")
	}
	if hasNewEdge(traces[1], traces[0]) || traces[0].Steps == traces[1].Steps {
		t.Error("the edges should differ within std::sort, and only there")
	}
}
