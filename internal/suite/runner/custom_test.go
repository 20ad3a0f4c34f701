package runner

import (
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestANameReachesTheCommandAsOneWord(t *testing.T) {
	names := []string{"plain", "two  words", `it's "quoted"`, "$(echo no) `echo no` $HOME", "*", "-n", `a\b; exit 1`, "{}", "é\xff"}
	root := testenv.Files(t, map[string]string{
		"names":        strings.Join(names, "\r\n") + "\n\nplain\n",
		"my bin/tests": "#!/bin/sh\nif test $# = 1; then printf '%s\\n' \"$1\" >>\"$LOG\"; else cat names; fi\n",
	})
	p := &build.Program{Root: root, Binaries: []string{filepath.Join(root, "my bin", "tests")}}
	run(t, root, "chmod", "+x", p.Binaries[0])
	newLog(t)
	for _, command := range []string{`tests {}`, `tests "{}"`, `tests '{}'`, `tests "$(printf %s {})"`, `: "é'" {}; (tests {}) | cat`} {
		tests, err := custom.List(t.Context(), Query{Program: p, List: "tests", Run: command})
		if err != nil {
			t.Fatal(err)
		}
		for _, test := range tests {
			wantEqual(t, "verdict", execute(t, p, suite.Custom, test), Passed)
		}
		wantEqual(t, command, takeLog(t), names)
		runSelection(t, p, suite.Custom, tests[1:])
		wantEqual(t, "the pick of "+command, takeLog(t), names[1:])
	}
}

func TestCustomRefusals(t *testing.T) {
	for want, q := range map[string]Query{
		"(exit status 3)\n  why":   {List: "echo why; exit 3", Run: "t {}"},
		"printed no name":          {List: "echo a >&2", Run: "t {}"},
		"the shell cannot read":    {List: "echo a", Run: "t '{}"},
		"is no regular expression": {List: "echo a", Run: "t {}", Filter: "("},
		"selects no case":          {List: "echo a", Run: "t {}", Filter: "b"},
	} {
		q.Program = &build.Program{Root: t.TempDir()}
		if _, err := custom.List(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
