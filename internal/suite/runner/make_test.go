package runner

import (
	"path/filepath"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestTheTestsOfAMakefileDoWhatMakeDoes(t *testing.T) {
	testenv.Tool(t, "make")
	root := testenv.Files(t, map[string]string{
		"say": "#!/bin/sh\necho \"$WORD $* ${PWD##*/}\" >>$LOG\n",
		"Makefile": "export WORD = top\ntest:\n\t@echo starting\n\tcc --version >/dev/null && ./say one\n" +
			"\tfor n in 2 3; do \\\n\t  ./say $$n || exit 1; \\\n\tdone\n\t./say four\n\ttest ! -f broken\n\t$(MAKE) -C sub\n",
		"sub/Makefile": "all:\n\t../say below\n",
	})
	newLog(t)
	run(t, root, "chmod", "+x", "say")
	run(t, root, "make", "test")
	want := takeLog(t)

	p := &build.Program{Root: root, Tree: root}
	tests := discover(t, p, suite.Make, "")
	wantEqual(t, "run while listing", len(takeLog(t)), 0)
	verdicts := func() []Verdict {
		return lists.Map(tests, func(test suite.Test) Verdict { return execute(t, p, suite.Make, test) })
	}
	wantEqual(t, "verdicts", verdicts(), []Verdict{Passed, Passed, Passed, Passed, Passed})
	wantEqual(t, "what ran", takeLog(t), want)
	runSelection(t, p, suite.Make, tests[2:])
	wantEqual(t, "a pick", takeLog(t), want[2:])
	testenv.Write(t, filepath.Join(root, "broken"), "")
	wantEqual(t, "a later line fails", verdicts(), []Verdict{Passed, Passed, Passed, Failed, Passed})
}

func TestAShellLineThatOnlyStartsAProgram(t *testing.T) {
	l := lister{Query: Query{Program: &build.Program{Binaries: []string{"/b/unit"}}, Dir: "/p"}, runner: custom}
	for line, want := range map[string][]string{
		"./unit 'a b'": {"/p", "/p/unit", "a b"}, "cd t && unit": {"/p/t", "/b/unit"},
		"unit >out": nil, "A=1 unit": nil, "unit | cat": nil, "! unit": nil, "unit $HOME": nil, "unit *.in": nil, "unit `ls`": nil,
		"unit; unit": nil, "unit || true": nil, "sort": nil,
	} {
		shell := suite.ShellCommand(`eval "$1"`, line)
		if want == nil {
			want = append([]string{""}, shell.Argv()...)
		}
		got := l.withoutShell(shell)
		wantEqual(t, line, append([]string{got.Dir}, got.Argv()...), want)
	}
}
