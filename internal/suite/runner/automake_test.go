package runner

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// automakeCase exits with the number in its name, and prints a result for the TAP driver.
const automakeCase = `#!/bin/sh
echo "$0 in $(pwd -P) with ${A-unset}, ${B-unset}, $srcdir" >>"$LOG"
echo 1..1
case $0 in *data*) rm data || exit 1 ;; esac
case $0 in *bad*) echo not ok ;; *) echo ok ;; esac
exit "$(echo "0${0##*/}" | tr -cd 0-9)"
`

func TestAutomake(t *testing.T) {
	testenv.Tool(t, "automake")
	root := copyProject(t, "automake")
	scripts := strings.Fields(`sub/exit-0 serial/first-0 serial/second-1 serial/third-1
		after.sh needs-data.sh exit-0.sh exit-1.sh exit-77.sh exit-99.sh deep/exit-0.sh xfail-0.sh xfail-1.sh good.tap bad.tap`)
	for _, script := range scripts {
		testenv.Write(t, filepath.Join(root, script), automakeCase)
	}
	run(t, root, append([]string{"chmod", "+x"}, scripts...)...)
	run(t, root, "sh", "-ec", "aclocal; autoconf; automake --add-missing; mkdir build; cd build; ../configure")
	newLog(t)
	tree := filepath.Join(root, "build")
	p := &build.Program{Root: root, Tree: root, Binaries: []string{filepath.Join(tree, "sub", "program")}}
	wantRefusal(t, p, suite.Automake, "", "did not make the tests sub/made-0")
	run(t, tree, "make", "check", "TESTS=")

	// Each folder is asked by itself, since make stops at the first one that fails.
	want := map[string]Verdict{}
	for _, dir := range []string{".", "sub", "serial"} {
		printed := run(t, tree, "sh", "-c", "make -C "+dir+" check-TESTS; true")
		for _, result := range regexp.MustCompile(`(?m)^(X?PASS|X?FAIL|SKIP|ERROR): (\S+)`).FindAllStringSubmatch(printed, -1) {
			verdicts := map[string]Verdict{"PASS": Passed, "XFAIL": Passed, "SKIP": Skipped, "FAIL": Failed, "XPASS": Failed, "ERROR": Failed}
			want[filepath.Join(dir, result[2])] = verdicts[result[1]]
		}
	}
	takeLog(t)

	tests := discover(t, p, suite.Automake, "")
	got := map[string]Verdict{}
	for _, test := range tests {
		got[test.Name] = execute(t, p, suite.Automake, test)
		log := strings.Join(takeLog(t), "\n")
		run(t, tree, "rm", "-f", "exit-1.log")
		run(t, root, "sh", "-c", publishPick(t, p, suite.Automake, []suite.Test{test})+"; true")
		// A folder that is made by itself lacks what the Makefile above it exports.
		wantEqual(t, test.Name, log, strings.ReplaceAll(strings.Join(takeLog(t), "\n"), ", unset,", ", exported,"))
		wantEqual(t, test.Name+" runs alone", test.Serial, strings.HasPrefix(test.Name, "serial/"))
	}
	wantEqual(t, "verdicts", got, want)
	wantEqual(t, "filtered", namesOf(discover(t, p, suite.Automake, `\.tap$`)), []string{"good.tap", "bad.tap"})
	wantRefusal(t, &build.Program{Root: root, Tree: root}, suite.Automake, "", "no Makefile that automake wrote")
}
