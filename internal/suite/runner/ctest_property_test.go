package runner

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// generatedTest takes a name, an exit status, a format for printf, and the tests that must have run before it.
const generatedTest = `name=$1 status=$2 format=$3
shift 3
for earlier; do test -e "$STATE/$earlier" || echo "$name ran without $earlier" >>"$LOG"; done
echo "$name in $(pwd -P) with ${V-unset}" >>"$LOG"
: >"$STATE/$name"
case $name in *[05]) printf "$format" >&2 ;; *) printf "$format" ;; esac
test "$status" != signal || kill -9 $$
exit "$status"
`

var (
	generatedOutputs = []string{"", `ok`, `ok\n`, `a{2}\r\nok\n`, `aa\nd1\n`, `[  SKIPPED ] x\n`, `\\\\ \303\251\n`, `a\000ok\n`, `a-]^\n`}
	// These are the places where CMake's expressions differ from Go's.
	generatedPatterns = []string{
		`ok`, `^ok`, `ok$`, "ok\n$", "}\nok", `a{2}`, `\d1`, `a.d`, `\[  SKIPPED \]`, `[\] ..` + "\n", `^[^a-z]`,
		`[]^-]+.$`, `(x|aa)+`, `[[:alpha:]]`,
	}
)

// generateProject writes tests that come after their fixtures and dependencies by number, but not in the file.
func generateProject(rng *rand.Rand, root string) map[string]string {
	const count = 24
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var declarations []string
	var independent []string
	for i := range count {
		name, props, earlier := fmt.Sprintf("t%d", i), "", ""
		sometimes := func(odds int, property, value string) bool {
			if rng.IntN(odds) != 0 {
				return false
			}
			props += " " + property + " [=[" + value + "]=]"
			return true
		}
		needsNothing := !sometimes(12, "DISABLED", "ON")
		switch {
		case i < 4:
			sometimes(1, "FIXTURES_SETUP", fmt.Sprint("f", i%3))
			needsNothing = false
		case i < 6:
			sometimes(1, "FIXTURES_CLEANUP", fmt.Sprint("f", i%3))
			needsNothing = false
		default:
			needsNothing = !sometimes(3, "FIXTURES_REQUIRED", pick("f0", "f1", "f2", "f0;f1", "none")) && needsNothing
			if len(independent) > 0 && rng.IntN(3) == 0 {
				earlier = pick(independent...)
				sometimes(1, "DEPENDS", earlier+pick("", ";absent"))
				sometimes(2, "REQUIRED_FILES", filepath.Join(root, "state", earlier))
			} else if sometimes(12, "REQUIRED_FILES", "absent") {
				needsNothing = false
			}
		}
		sometimes(5, "WILL_FAIL", "ON")
		sometimes(4, "SKIP_RETURN_CODE", pick("77", "77", "0"))
		sometimes(4, "PASS_REGULAR_EXPRESSION", pick(generatedPatterns...))
		sometimes(5, "FAIL_REGULAR_EXPRESSION", pick(generatedPatterns...))
		sometimes(5, "SKIP_REGULAR_EXPRESSION", pick(generatedPatterns...))
		sometimes(4, "WORKING_DIRECTORY", pick(".", "sub", root))
		sometimes(4, "ENVIRONMENT", "V=1")
		sometimes(4, "ENVIRONMENT_MODIFICATION", pick("V=unset:", "V=path_list_append:2"))
		sometimes(4, "Timeout", "soon")
		configuration := pick("", "", "", "", "", "CONFIGURATIONS Debug", "CONFIGURATIONS Release")
		if needsNothing && !strings.HasSuffix(configuration, "Release") {
			independent = append(independent, name)
		}
		declarations = append(declarations, fmt.Sprintf("add_test(NAME %s COMMAND sh ${CMAKE_SOURCE_DIR}/test.sh %s %s [=[%s]=] %s %s)\n"+
			"set_tests_properties(%[1]s PROPERTIES LABELS any%[7]s)\n",
			name, name, pick("0", "0", "0", "0", "0", "1", "77", "signal"), pick(generatedOutputs...), earlier, configuration, props))
	}
	rng.Shuffle(count, func(i, j int) { declarations[i], declarations[j] = declarations[j], declarations[i] })
	return map[string]string{
		"test.sh":            generatedTest,
		"sub/CMakeLists.txt": strings.Join(declarations[:count/3], ""),
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nenable_testing()\nadd_subdirectory(sub)\n" +
			strings.Join(declarations[count/3:], ""),
	}
}

var ctestResult = regexp.MustCompile(`(?m)Test +#\d+: (\S+) \.+[ *]*(Passed|Skipped|Not Run \(Disabled\))?`)

// ctestVerdicts runs a script, and returns what CTest said of each enabled test.
func ctestVerdicts(t *testing.T, root, script string) map[string]Verdict {
	t.Helper()
	verdicts := map[string]Verdict{}
	for _, result := range ctestResult.FindAllStringSubmatch(run(t, root, "sh", "-c", script+"; true"), -1) {
		if verdict, enabled := map[string]Verdict{"Passed": Passed, "Skipped": Skipped, "": Failed}[result[2]]; enabled {
			verdicts[result[1]] = verdict
		}
	}
	return verdicts
}

func TestGeneratedProjectsRunAsUnderCTest(t *testing.T) {
	seeds := uint64(3)
	if testenv.Strict() {
		seeds = 15
	}
	eachVersion(t, "cmake", "COVPIPE_TEST_CMAKES", func(t *testing.T) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { checkGeneratedProject(t, rand.New(rand.NewPCG(seed, 0))) })
		}
	})
}

func checkGeneratedProject(t *testing.T, rng *rand.Rand) {
	root := testenv.Files(t, nil)
	for name, content := range generateProject(rng, root) {
		testenv.Write(t, filepath.Join(root, name), content)
	}
	newLog(t)
	t.Setenv("V", "inherited")
	t.Setenv("STATE", filepath.Join(root, "state"))
	freshTree := func() {
		if err := os.RemoveAll(os.Getenv("STATE")); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, filepath.Join(os.Getenv("STATE"), "empty"), "")
	}
	p := &build.Program{Root: root, Tree: filepath.Join(root, "build")}
	run(t, root, "cmake", "-B", p.Tree, "-DCMAKE_BUILD_TYPE=Debug")
	freshTree()
	want, wantLog := ctestVerdicts(t, p.Tree, "ctest -C Debug"), takeLog(t)

	var chosen []suite.Test
	var ranAlone, ranChosen []string
	tests := discover(t, p, suite.CTest, "")
	for _, test := range tests {
		freshTree()
		verdict, log := execute(t, p, suite.CTest, test), takeLog(t)
		if wanted, known := want[test.Name]; !known || verdict != wanted {
			t.Errorf("%s: verdict %v, but under CTest %v (known: %v)\n%+v", test.Name, verdict, wanted, known, test)
		}
		ranAlone = append(ranAlone, log...)
		if verdict == Passed && rng.IntN(2) == 0 {
			chosen, ranChosen = append(chosen, test), append(ranChosen, log...)
		}
	}
	for name := range want {
		if !regexp.MustCompile(`^t[0-5]$`).MatchString(name) && !slices.Contains(namesOf(tests), name) {
			t.Errorf("%s is no fixture, and is not listed", name)
		}
	}
	for _, line := range ranAlone {
		if !slices.Contains(wantLog, line) {
			t.Errorf("under CTest, no test logged %q", line)
		}
	}

	freshTree()
	verdicts := ctestVerdicts(t, root, publishPick(t, p, suite.CTest, chosen)+"\ntrue")
	wantEqual(t, "what the pick runs", sorted(takeLog(t)...), slices.Compact(sorted(ranChosen...)))
	for _, test := range chosen {
		if verdict, ran := verdicts[test.Name]; !ran || verdict != Passed {
			t.Errorf("%s does not pass in a fresh tree", test.Name)
		}
	}
}

func TestEveryPatternMatchesAsUnderCTest(t *testing.T) {
	var declarations strings.Builder
	for i, pattern := range generatedPatterns {
		for j, output := range generatedOutputs {
			fmt.Fprintf(&declarations, "add_test(t%d-%d printf [=[%s]=])\n", i, j, output)
			fmt.Fprintf(&declarations, "set_tests_properties(t%d-%d PROPERTIES PASS_REGULAR_EXPRESSION [=[%s]=])\n", i, j, pattern)
		}
	}
	root := testenv.Files(t, map[string]string{"CTestTestfile.cmake": declarations.String()})
	p := &build.Program{Root: root, Tree: root}
	eachVersion(t, "cmake", "COVPIPE_TEST_CMAKES", func(t *testing.T) {
		got := map[string]Verdict{}
		for _, test := range discover(t, p, suite.CTest, "") {
			got[test.Name] = execute(t, p, suite.CTest, test)
		}
		wantEqual(t, "verdicts", got, ctestVerdicts(t, root, "ctest"))
	})
}
