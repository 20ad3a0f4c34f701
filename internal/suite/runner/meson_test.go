package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestMeson(t *testing.T) {
	testenv.Tool(t, "ninja")
	eachVersion(t, "meson", "COVPIPE_TEST_MESONS", func(t *testing.T) {
		root := copyProject(t, "meson")
		p := &build.Program{Root: root, Tree: filepath.Join(root, "build tree")}
		newLog(t)
		t.Setenv("A", "inherited")
		run(t, root, "meson", "setup", p.Tree)
		tests := discover(t, p, suite.Meson, "")
		wantEqual(t, "tests that the listing ran", takeLog(t), []string{})
		wantEqual(t, "a second listing", discover(t, p, suite.Meson, ""), tests)

		want, wantLog := mesonVerdicts(t, p), takeLog(t)
		wantEqual(t, "number of tests", len(tests), len(want))
		for i, test := range tests {
			wantEqual(t, test.Name, execute(t, p, suite.Meson, test), want[i])
		}
		wantEqual(t, "folders and environments", takeLog(t), wantLog)

		for half := range 2 {
			var chosen []suite.Test
			var want []string
			for i := half; i < len(tests); i += 2 {
				chosen, want = append(chosen, tests[i]), append(want, wantLog[i])
			}
			run(t, root, "sh", "-c", publishPick(t, p, suite.Meson, chosen)+"; true")
			wantEqual(t, "a pick", sorted(takeLog(t)...), sorted(want...))
		}

		own := tests[slices.Index(namesOf(tests), "surroundings")]
		wantEqual(t, "timeout", own.Timeout, 7*time.Second)
		wantEqual(t, "serial", []bool{own.Serial, tests[0].Serial}, []bool{true, false})
		wantEqual(t, "filtered", namesOf(discover(t, p, suite.Meson, "--suite slow --suite flaky")), []string{"left out", "cases:slow / twin"})
		wantRefusal(t, &build.Program{Root: root, Tree: root}, suite.Meson, "", "no Meson build folder")
	})
}

// mesonVerdicts has Meson run all tests, in order.
func mesonVerdicts(t *testing.T, p *build.Program) (verdicts []Verdict) {
	t.Helper()
	run(t, p.Tree, "sh", "-c", "meson test --no-rebuild --num-processes 1; cat meson-logs/testlog*.json >results")
	log, err := os.ReadFile(filepath.Join(p.Tree, "results"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(log)) {
		var test struct{ Result string }
		if err := json.Unmarshal([]byte(line), &test); err != nil {
			t.Fatal(err)
		}
		verdict, isGood := map[string]Verdict{"OK": Passed, "EXPECTEDFAIL": Passed, "SKIP": Skipped}[test.Result]
		if !isGood {
			verdict = Failed
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

func TestAMesonTestIsNotTakenForOneWhoseNameEndsAlike(t *testing.T) {
	declared := mesonDeclaration{Name: "parse", Suite: []string{"p"}, Cmd: []string{"t"}}
	for logged, want := range map[string]bool{
		"parse": true, "p / parse": true, "p:parse": true, "long parse": false, "p:slow / long-parse": false, "slow - p:reparse": false,
	} {
		wantEqual(t, logged, declared.is(mesonRun{Name: logged, Command: declared.Cmd}), want)
	}
}
