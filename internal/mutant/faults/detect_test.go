package faults_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/run/measure"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// echo is a program that prints the letter that it reads, then does something more.
func echo(more string) string {
	return "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n" +
		"int main(void) { int c = getchar(); putchar(c); fflush(stdout); " + more + " return 0; }\n"
}

// newJob builds src/p.c, takes the folders v* as versions, and makes a test of each letter.
func newJob(t *testing.T, letters string, files map[string]string) faults.Job {
	t.Helper()
	t.Parallel()
	testenv.Tool(t, "gcc")
	root := testenv.Files(t, files)
	built, err := build.Recipe{Sources: []string{"src/p.c"}}.Build(t.Context(), build.Job{Root: root, Dir: t.TempDir(), Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	versions, err := faults.FindVersions(root, []string{"v*"})
	if err != nil {
		t.Fatal(err)
	}
	tests := func(yield func(suite.Test, error) bool) {
		for _, letter := range letters {
			if !yield(suite.Test{Stdin: string(letter)}, nil) {
				return
			}
		}
	}
	return faults.Job{
		Program: built.Program, Versions: versions, Scratch: t.TempDir(), Settings: measure.Settings{Timeout: time.Minute},
		Suite: suite.Suite{Form: suite.Lines, Len: len(letters), Tests: tests},
	}
}

// expect takes each fault's name with the tests that find it, as in "v1{0,2} v2{}".
func expect(t *testing.T, job faults.Job, want string) *faults.Findings {
	t.Helper()
	findings, err := faults.Detect(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, fault := range findings.Faults {
		got = append(got, fault.Name+fault.FoundBy.String())
	}
	if got := strings.Join(got, " "); got != want {
		t.Errorf("found %s, want %s", got, want)
	}
	return findings
}

func expectError(t *testing.T, job faults.Job, parts ...string) {
	t.Helper()
	_, err := faults.Detect(t.Context(), job)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

func TestOutputAndEnding(t *testing.T) {
	job := newJob(t, "abc", map[string]string{
		"src/p.c": echo(""),
		"v1/p.c":  echo(`if (c == 'a') puts("!");`),
		"v2/p.c":  echo(`if (c == 'b') return 1; fputs("not compared", stderr);`),
		"v10/p.c": echo(`if (c == 'c') abort();`),
	})
	expect(t, job, "v1{0} v2{1} v10{2}")
	found, err := faults.Recheck(t.Context(), job, []suite.Test{{Stdin: "c"}, {Stdin: "b"}})
	if err != nil || !slices.Equal(found, []string{"v2", "v10"}) {
		t.Errorf("two of the tests find %v (%v), want v2 and v10", found, err)
	}
	job.Compare = kill.Output
	expect(t, job, "v1{0} v2{} v10{}")
}

func TestVersionThatDoesNotCompile(t *testing.T) {
	job := newJob(t, "a", map[string]string{
		"src/p.c": echo(""),
		"v1/p.c":  echo("misspelt++;"),
		"v2/p.c":  echo("int absent(void); absent();"),
		"v3/p.c":  echo("return 1;"),
	})
	broken := expect(t, job, "v3{0}").Broken
	if len(broken) != 2 || broken[0].Name != "v1" || !strings.Contains(broken[0].Message, "misspelt") ||
		broken[1].Name != "v2" || !strings.Contains(broken[1].Message, "absent") {
		t.Errorf("broken are %q, want v1 and v2 with the compiler's and the linker's messages", broken)
	}
	job.Versions = job.Versions[:1]
	expectError(t, job, "no version compiles", "misspelt")
}

func TestHeaders(t *testing.T) {
	program := "#include \"outer.h\"\n" + echo("if (c == LETTER) puts(WORD);")
	job := newJob(t, "abc", map[string]string{
		"src/p.c":         program,
		"src/outer.h":     "#include \"sub/inner.h\"\n#define WORD \"yes\"\n",
		"src/sub/inner.h": "#define LETTER 'a'\n",
		"v1/outer.h":      "#include \"sub/inner.h\"\n#define WORD \"no\"\n",
		"v2/inner.h":      "#define LETTER 'b'\n",
		"v3/inner.h":      "#define LETTER 'c'\n",
		"v3/p.c":          strings.Replace(program, "==", "!=", 1),
		"v4/p.c":          program,
		"v4/notes.txt":    "is no source",
	})
	expect(t, job, "v1{0} v2{0,1} v3{1} v4{}")
}

func TestNamesakes(t *testing.T) {
	job := newJob(t, "nsx", map[string]string{
		"src/p.c":           "#include \"north/k.h\"\n#include \"south/k.h\"\n" + echo(`printf("%d", c == NORTH || c == SOUTH);`),
		"src/north/k.h":     "#define NORTH 'n'\n",
		"src/south/k.h":     "#define SOUTH 's'\n",
		"v1/src/north/k.h":  "#define NORTH 'x'\n",
		"v2/south/k.h":      "#define SOUTH 'x'\n",
		"v3/k.h":            "",
		"v4/p.c":            "",
		"v4/old/p.c":        "",
		"v5/misspelt-p.cpp": "",
	})
	expectError(t, job,
		"v3: k.h could replace src/north/k.h or src/south/k.h", "v4: both old/p.c and p.c would replace src/p.c", "v5 replaces nothing")
	job.Versions = job.Versions[:2]
	expect(t, job, "v1{0,2} v2{1,2}")
}

// varying prints how often test o has run, and makes the count of test s its exit status.
const varying = `char log[] = {c, 0}; FILE *f = fopen(log, "a"); fputc(c, f); long runs = ftell(f); fclose(f);
	if (c == 'o') printf("%ld", runs);
	if (c == 's') return runs;`

// commonFolder gives a folder in which the writes of tests are real.
func commonFolder(t *testing.T) string {
	scratch, err := sandbox.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { scratch.Close() })
	return scratch.Dir
}

func TestUnsteadyTests(t *testing.T) {
	job := newJob(t, "aos", map[string]string{"src/p.c": echo(varying), "v1/p.c": echo(`puts("!");` + varying)})
	job.Settings.Dir = commonFolder(t)
	if unsteady := expect(t, job, "v1{0}").Unsteady; !slices.Equal(unsteady, []int{1, 2}) {
		t.Errorf("unsteady are %v, want 1 and 2", unsteady)
	}
	job.Compare = kill.Output
	if unsteady := expect(t, job, "v1{0,2}").Unsteady; !slices.Equal(unsteady, []int{1}) {
		t.Errorf("by output alone, unsteady are %v, want 1", unsteady)
	}
}

func TestNoSteadyTest(t *testing.T) {
	job := newJob(t, "os", map[string]string{"src/p.c": echo(varying), "v1/p.c": echo("")})
	job.Settings.Dir = commonFolder(t)
	expectError(t, job, "every test behaves differently")
}

// Among many tests that hang, one that is only slow finds nothing.
func TestHangs(t *testing.T) {
	job := newJob(t, "hsahhhhhhhhhhhhhhhhh", map[string]string{
		"src/p.c": echo(""),
		"v1/p.c":  echo(`if (c == 'h') pause(); if (c == 's') usleep(600000);`),
	})
	job.Settings.Timeout, job.Jobs = 3*time.Second, job.Suite.Len
	var log strings.Builder
	findings, err := faults.Detect(zerolog.New(&log).WithContext(t.Context()), job)
	if err != nil {
		t.Fatal(err)
	}
	if got := findings.Faults[0].FoundBy; got.Count() != 18 || got.Test(1) || got.Test(2) {
		t.Errorf("found by %v, want every h and nothing else", got)
	}
	if strings.Count(log.String(), "version v1 keeps hanging") != 1 {
		t.Errorf("the log is %q, want one warning about the wait", &log)
	}
}
