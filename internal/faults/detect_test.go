package faults_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/build"
	"covpipe/internal/faults"
	"covpipe/internal/measure"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

const original = `#include <stdio.h>
#include <unistd.h>
int main(void) { int c = getchar(); printf("%d", c == 'u' ? getpid() : c); /*fault*/ return 0; }`

func TestDetect(t *testing.T) {
	testenv.Tool(t, "gcc")
	with := func(fault string) string { return strings.Replace(original, "/*fault*/", fault, 1) }
	root := testenv.Files(t, map[string]string{
		"src/p.c": original,
		"v1/p.c":  with(`if (c == 'a') puts("!");`),
		"v2/p.c":  with(`if (c == 'b') return 1;`),
		"v3/p.c":  with(`not C`),
		"v10/p.c": with(`if (c == 'c') pause();`),
	})
	built, err := build.FromSources(t.Context(), build.Job{Root: root, Dir: t.TempDir()}, build.Recipe{Sources: []string{"src/p.c"}})
	if err != nil {
		t.Fatal(err)
	}
	versions, err := faults.FindVersions(root, []string{"v*"})
	if err != nil {
		t.Fatal(err)
	}
	job := faults.Job{Program: built.Program, Versions: versions, Scratch: t.TempDir(), Settings: measure.Settings{Timeout: 3 * time.Second}}
	job.Suite = suite.Suite{Form: suite.Lines, Len: 4, Tests: func(yield func(suite.Test, error) bool) {
		for _, letter := range "abcu" {
			if !yield(suite.Test{Stdin: string(letter)}, nil) {
				return
			}
		}
	}}
	findings, err := faults.Detect(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, fault := range findings.Faults {
		got = append(got, fault.Name+fault.FoundBy.String())
	}
	if !slices.Equal(got, []string{"v1{0}", "v2{1}", "v10{2}"}) || !slices.Equal(findings.Unsteady, []int{3}) || len(findings.Broken) != 1 {
		t.Errorf("found %v, unsteady %v, broken %v", got, findings.Unsteady, findings.Broken)
	}
	// 1 - (2+3+4)/(4·3) + 1/(2·4)
	if score := findings.Score([]int{3, 0, 1, 2}); score.APFD != 0.375 {
		t.Errorf("APFD is %v, want 0.375", score.APFD)
	}
	if score := findings.Score([]int{1}); !slices.Equal(score.Lost, []string{"v1", "v10"}) {
		t.Errorf("lost %v, want v1 and v10", score.Lost)
	}

	job.OutputOnly = true
	found, err := faults.Recheck(t.Context(), job, []suite.Test{{Stdin: "a"}, {Stdin: "b"}})
	if err != nil || !slices.Equal(found, []string{"v1"}) {
		t.Errorf("output alone finds %v (%v), want v1", found, err)
	}
}
