package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// compile builds an instrumented program from testdata.
func compile(t *testing.T, source, library string, flags ...string) *build.Program {
	t.Helper()
	cxx := testenv.Tool(t, "g++")
	if found := run(t, ".", cxx, "-print-file-name=lib"+library+".a"); !filepath.IsAbs(found) && len(flags) == 0 {
		testenv.Missing(t, "lib"+library)
	}
	root := testenv.Files(t, nil)
	binary := filepath.Join(root, "unit tests")
	run(t, ".", slices.Concat([]string{cxx, "--coverage", "-o", binary, "testdata/" + source, "-l" + library, "-pthread"}, flags)...)
	return &build.Program{Root: root, Binaries: []string{binary}}
}

// checkRunner holds the discovered tests against the real runner. cases gives
// the cases that a test stands for.
func checkRunner(t *testing.T, p *build.Program, form suite.Form, ownArgs []string, cases func(names ...string) []string) {
	t.Helper()
	tests := discover(t, p, form, "")
	if counters, _ := filepath.Glob(p.Root + "/*.gcda"); len(counters) > 0 {
		t.Errorf("listing wrote %s", counters)
	}
	wantEqual(t, "all cases", cases(namesOf(tests)...), ran(run(t, p.Root, p.Binaries[0])))
	var halves [2][]suite.Test
	for i, test := range tests {
		wantEqual(t, "alone", ran(run(t, p.Root, append(p.Binaries[:1:1], test.Args...)...)), cases(test.Name))
		halves[i%2] = append(halves[i%2], test)
	}
	for _, half := range halves {
		wantEqual(t, "a pick", ran(runSelection(t, p, form, half)), cases(namesOf(half)...))
		wantEqual(t, "the script", ran(run(t, p.Root, "sh", "my out/reduced.sh")), cases(namesOf(half)...))
		runs, _ := Together(half)
		wantEqual(t, "processes", len(runs), 1)
		wantEqual(t, "together", ran(run(t, p.Root, append(p.Binaries[:1:1], runs[0].Args...)...)), cases(namesOf(half)...))
	}

	// A project may give the program options of its own.
	declared := suite.Test{Name: "unit", Command: suite.Command{Program: p.Binaries[0], Args: ownArgs}}
	scratch, err := sandbox.NewScratch()
	wantEqual(t, "error", err, nil)
	defer scratch.Close()
	l := &lister{Query: Query{Program: p, Dir: p.Root}, runner: ctestRunner, scratch: scratch.Dir, timeout: listTimeout}
	split, err := l.split(t.Context(), []suite.Test{declared})
	wantEqual(t, "error", err, nil)
	wantEqual(t, "split", namesOf(split), lists.Map(namesOf(tests), func(name string) string { return "unit::" + name }))
	runs, _ := Together(split[:2])
	wantEqual(t, "two cases of a test", ran(run(t, p.Root, runs[0].Argv()...)), cases(namesOf(tests[:2])...))
	runs, _ = AsDeclared(split)
	wantEqual(t, "as declared", runs[0].Argv(), declared.Argv())

	second := filepath.Join(p.Root, "more", filepath.Base(p.Binaries[0]))
	run(t, p.Root, "sh", "-c", `mkdir more && cp "$0" more/`, p.Binaries[0])
	tool := filepath.Join(p.Root, "tool")
	run(t, p.Root, "sh", "-c", `strip more/* && printf '#!/bin/sh\n: >started\n' >tool && chmod +x tool`)
	two := &build.Program{Root: p.Root, Binaries: []string{p.Binaries[0], tool, second}}
	both := discover(t, two, form, "")
	if _, err := os.Stat(filepath.Join(p.Root, "started")); err == nil {
		t.Error("a program without the framework was started")
	}
	chosen := []suite.Test{both[len(tests)+1], both[0]}
	wantEqual(t, "names in two binaries", namesOf(chosen), []string{"unit tests-2: " + tests[1].Name, "unit tests: " + tests[0].Name})
	wantEqual(t, "a pick from two binaries", ran(runSelection(t, two, form, chosen)), cases(namesOf(tests[:2])...))
}

func sorted(names ...string) []string { return slices.Sorted(slices.Values(names)) }

func TestGoogleTest(t *testing.T) {
	p := compile(t, "gtest.cc", "gtest")
	for name, value := range map[string]string{
		"GTEST_FILTER": "None", "GTEST_ALSO_RUN_DISABLED_TESTS": "1", "GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "1", "GTEST_REPEAT": "2",
	} {
		t.Setenv(name, value)
	}
	checkRunner(t, p, suite.GoogleTest, []string{"--gtest_color=no", "--gtest_filter=*"}, sorted)
	tests := discover(t, p, suite.GoogleTest, "*Valued*:Typed/*:Plain.One-*/1.*")
	wantEqual(t, "filtered", namesOf(tests), []string{"Plain.One", "Typed/0.Case", "Words/Valued.Case/0", "Words/Valued.Case/1"})
	wantEqual(t, "source", tests[0].Source, "testdata/gtest.cc:14")
	wantRefusal(t, p, suite.GoogleTest, "Plain.DISABLED_Case", "selects no case")
	wantRefusal(t, p, suite.Catch2, "", "no catch2 code in unit tests")
	t.Setenv("FILTER_BEFORE", "Plain.*-*More")
	wantEqual(t, "the filter of main", sorted(namesOf(discover(t, p, suite.GoogleTest, ""))...), ran(run(t, p.Root, p.Binaries[0])))
	t.Setenv("FILTER_AFTER", "Plain.*")
	wantRefusal(t, p, suite.GoogleTest, "", "its main must let the arguments replace the filter")
	t.Setenv("FILTER_BEFORE", "")
	t.Setenv("FILTER_AFTER", "")
	t.Setenv("WITH_LOOKALIKE", "1")
	wantRefusal(t, p, suite.GoogleTest, "", `selects "Made.std::a-*" without "Made.std__a_b"`)
}

func TestCatch2(t *testing.T) {
	t.Run("2", func(t *testing.T) { checkCatch2(t, compile(t, "catch2.cc", "Catch2WithMain")) })
	t.Run("3", func(t *testing.T) {
		// The two versions cannot share a prefix, since their headers have one folder.
		prefix := os.Getenv("COVPIPE_TEST_CATCH3")
		if prefix == "" {
			t.Skip("set COVPIPE_TEST_CATCH3 to the prefix of a Catch2 3")
		}
		checkCatch2(t, compile(t, "catch2.cc", "Catch2Main", "-lCatch2", "-I"+prefix+"/include", "-L"+prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib"))
	})
}

func checkCatch2(t *testing.T, p *build.Program) {
	t.Helper()
	checkRunner(t, p, suite.Catch2, []string{"--rng-seed", "7"}, func(names ...string) []string {
		if slices.Contains(names, "Twin") {
			names = append(names, "twin")
		}
		return sorted(names...)
	})
	wantEqual(t, "filtered", namesOf(discover(t, p, suite.Catch2, "[fast],[slow]")), []string{"plain", "plain and more", "a, b [c] [@alias]"})
	wantRefusal(t, p, suite.Catch2, "hidden*", "selects no case")
	wantRefusal(t, p, suite.Catch2, "--oops", "Unrecognised token")
	wantRefusal(t, p, suite.GoogleTest, "", "no gtest code in unit tests")
	t.Setenv("WITH_LINE_BREAK", "1")
	wantRefusal(t, p, suite.Catch2, "", "selects nothing")
}

func TestDoctest(t *testing.T) {
	if exec.CommandContext(t.Context(), testenv.Tool(t, "g++"), "-M", "testdata/doctest.cc").Run() != nil {
		testenv.Missing(t, "doctest")
	}
	p := compile(t, "doctest.cc", "m", "-w")
	checkRunner(t, p, suite.Doctest, []string{"--no-version"}, func(names ...string) []string {
		if slices.Contains(names, "shared") {
			names = append(names, "shared")
		}
		return sorted(names...)
	})
	wantEqual(t, "filtered", namesOf(discover(t, p, suite.Doctest, "plain*,<*")), []string{"plain", "Plain", "plain and more", `<a> & "b" é`})
	tests := discover(t, p, suite.Doctest, "--test-suite=outcomes")
	wantEqual(t, "a suite", namesOf(tests), []string{"shared", "should fail", "may fail"})
	wantEqual(t, "source", tests[1].Source, "testdata/doctest.cc:26")
	tests[1].Program, tests[2].Program, tests[2].Args = p.Binaries[0], p.Binaries[0], []string{doctestInclude + "gone"}
	wantEqual(t, "an expected failure", execute(t, p, suite.Doctest, tests[1]), Passed)
	wantEqual(t, "a case that is gone", execute(t, p, suite.Doctest, tests[2]), NothingSelected)
	wantRefusal(t, p, suite.Doctest, "skipped", "selects no case")
	t.Setenv("WITH_FILTER", "1")
	wantRefusal(t, p, suite.Doctest, "", "its main must let the arguments replace the filter")
}

func TestAListingThatFailsIsNoSuite(t *testing.T) {
	root := testenv.Files(t, nil)
	program := filepath.Join(root, "unit")
	testenv.Write(t, program, `#!/bin/sh
# Google Test
echo '{"testsuites": [{"name": "A", "testsuite": [{"name": "b"}]}]}' >"${2#*:}"
exit $STATUS
`)
	run(t, root, "chmod", "+x", program)
	p := &build.Program{Root: root, Binaries: []string{program}}
	wantEqual(t, "cases", namesOf(discover(t, p, suite.GoogleTest, "")), []string{"A.b"})
	t.Setenv("STATUS", "23")
	wantRefusal(t, p, suite.GoogleTest, "", "exit status 23 after listing")
}

func TestListingThatMisbehaves(t *testing.T) {
	for script, c := range map[string]struct {
		timeout time.Duration
		want    string
	}{
		"sleep 600 & wait":                {50 * time.Millisecond, "did not answer within 50ms"},
		"echo last words >&2; kill -9 $$": {listTimeout, "signal: killed)\n  last words"},
	} {
		l := lister{Query: Query{Program: &build.Program{}}, runner: googleTest, scratch: t.TempDir(), timeout: c.timeout}
		if _, err := l.run(t.Context(), l.scratch, "sh", "-c", script); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want one with %q", script, err, c.want)
		}
	}
}
