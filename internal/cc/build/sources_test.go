package build

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/pathname"
	"covpipe/internal/subprocess"
	"covpipe/internal/testenv"
)

const emptyMain = "int main(void) { return 0; }\n"

func TestMixedLanguagesAndOddNames(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		const odd = "my src/it's a #1 $prog.v2.cpp"
		project := files{
			"north/util.c":      "int north(void) { int class = 1; return class; }\n",
			"south/util.c":      "#include <math.h>\nint south(double x) { return (int)cbrt(x); }\n",
			"-dash.c":           "int dash(void) { return 4; }\n",
			"my src/a #$ b:c.h": `extern "C" { int north(); int south(double); int dash(); }`,
			odd: `#include <stdio.h>
#include "a #$ b:c.h"
int main() {
#ifdef __OPTIMIZE__
#error optimised
#endif
  int *sum = new int(north() + south(8) + dash());
  if constexpr (true) printf("%d", *sum);
}
`,
		}
		job := newJob(t, project)
		result := mustBuild(t, job, Recipe{
			Sources: []string{"north/util.c", "south/util.c", "-dash.c", odd, "my src/a #$ b:c.h"},
			Settings: Settings{
				Compiler: compiler, Flags: []string{"-std=c++17", "-std=c99", "-Werror", "-Wold-style-cast", "-Wstrict-prototypes", "-MMD"},
			},
		})
		p := result.Program
		wantOutput(t, "7", p, 0)
		if got := filepath.Base(p.Binaries[0]); got != "it's a #1 $prog.v2" || len(p.Objects) != 4 {
			t.Errorf("got the binary %q with %d objects", got, len(p.Objects))
		}
		wantCount(t, annotate(t, p), "cbrt(x)", "1")
		names := slices.Sorted(maps.Keys(project))
		wantRead(t, result, names...)
		left := slices.DeleteFunc(listFiles(t, job.Root), func(name string) bool { return pathname.Within(name, "work") })
		if !slices.Equal(left, names) {
			t.Errorf("the project now holds %q", left)
		}
	})
}

func TestCXXDriverCompilesCAsC(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{"p.c": "int main(void) { int new = 0; return new; }\n"})
	wantOutput(t, "", mustBuild(t, job, Recipe{[]string{"p.c"}, Settings{Compiler: testenv.Tool(t, "g++")}}).Program, 0)
}

func TestThreadsCountExactly(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		// Only a header shows that there are threads, so the first guess is wrong.
		job := newJob(t, files{"hidden.h": "#include <pthread.h>\n", "p.c": `#include "hidden.h"
static void *work(void *p) {
  for (long i = 0; i < 500000; i++)
    p = (char *)p + 1;
  return p;
}
int main(void) {
  pthread_t t[4];
  for (int i = 0; i < 4; i++) pthread_create(&t[i], 0, work, 0);
  for (int i = 0; i < 4; i++) pthread_join(t[i], 0);
}
`})
		p := mustBuild(t, job, Recipe{[]string{"p.c"}, Settings{Compiler: compiler, LinkFlags: []string{"-Wl,-lpthread"}}}).Program
		wantCount(t, annotate(t, p), "p + 1", "2000000")
	})
}

func TestOneThreadKeepsFastCounters(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := newJob(t, files{"p.cc": emptyMain})
		l, err := objfile.ReadLinkage(mustBuild(t, job, Recipe{[]string{"p.cc"}, Settings{Compiler: compiler}}).Program.Binaries[0])
		check(t, err)
		if l.MayStartThreads() {
			t.Errorf("a program that links %q is taken to start threads", l.Libraries)
		}
	})
}

const forkingProgram = `#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>
static void before(void) {}
static void child(void) {}
int main(void) {
  before();
  if (fork() == 0) {
    child();
    execl("/bin/sh", "sh", "-c", ":", (char *)0);
  }
  wait(0);
  return 0;
}
`

func TestForkUnderAStrictStandard(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"p.c", "p.cc"} {
		job := newJob(t, files{source: forkingProgram})
		flags := []string{"-std=c++17", "-std=c99", "-pedantic", "-Wall", "-Werror"}
		listing := annotate(t, mustBuild(t, job, Recipe{Sources: []string{source}, Settings: Settings{Flags: flags}}).Program)
		wantCount(t, listing, "void before", "1")
		wantCount(t, listing, "void child", "1")
	}
}

func TestFuzzTargetGetsADriver(t *testing.T) {
	const target = `#include <stdio.h>
#ifdef __cplusplus
extern "C" {
#endif
static const char *state = "cold";
int LLVMFuzzerInitialize(int *argc, char ***argv) { state = "ready"; return 0; }
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  return printf("%s %d;", state, (int)size) < 0;
}
#ifdef __cplusplus
}
#endif
`
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		for _, source := range []string{"fuzz.c", "fuzz.cc"} {
			job := newJob(t, files{source: target, "long": strings.Repeat("\x00", 4096), "empty": ""})
			p := mustBuild(t, job, Recipe{[]string{source}, Settings{Compiler: compiler, Flags: []string{"-fsanitize=fuzzer"}}}).Program
			wantCount(t, annotate(t, p), "return printf", "1")
			wantOutput(t, "ready 4096;ready 0;", p, 0, "-runs=1", job.Root+"/long", job.Root+"/empty")
			if got := run(t, p, t.TempDir(), "abc", p.FuzzTargets[0]); got != "ready 3;" {
				t.Errorf("standard input gave %q", got)
			}
		}
	})
}

func TestLibrariesInFlagsAreLinkedAndRead(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{
		"p.c": "int a(void), b(void);\nint main(void) { return a() + b(); }\n",
		"a.c": "int a(void) { return 1; }\n", "b.c": "int b(void) { return -1; }\n",
	})
	shell(t, job.Root, "gcc -c a.c b.c && mkdir lib && ar rc lib/liba.a a.o")
	result := mustBuild(t, job, Recipe{Sources: []string{"p.c"}, Settings: Settings{Flags: []string{"-L", "lib", "-la", "b.o"}}})
	wantOutput(t, "", result.Program, 0)
	wantRead(t, result, "lib/liba.a", "b.o")
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	_, err := subprocess.Command{Words: []string{"/bin/sh", "-c", script}, Dir: dir}.CombinedOutput(t.Context())
	check(t, err)
}

func TestSourceErrors(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{
		"p.c": emptyMain, "p.h": "", "notes.txt": "",
		"bad.c": "int main(void) {\n  return oops;\n}\n", "worse.c": "}", "lone.c": "int f(void);\nint main(void) { return f(); }\n",
	})
	for want, recipe := range map[string]Recipe{
		"bad.c:2:10":               {Sources: []string{"bad.c", "worse.c"}},
		"linking failed":           {Sources: []string{"lone.c"}},
		`"gone.c" does not exist`:  {Sources: []string{"gone.c"}},
		`"notes.txt" is not a C`:   {Sources: []string{"p.c", "notes.txt"}},
		"no C or C++ file":         {Sources: []string{"p.h"}},
		"no-such-cc":               {Sources: []string{"p.c"}, Settings: Settings{Compiler: "no-such-cc"}},
		"made no usable object of": {Sources: []string{"p.c"}, Settings: Settings{Flags: []string{"-S"}}},
	} {
		_, err := recipe.Build(t.Context(), next(t, job))
		wantError(t, err, want)
	}
}

func TestAnEditedResponseFileCounts(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{"p.c": "#include <stdio.h>\nint main(void) { return printf(\"%d\", N) < 0; }\n", "options": "-DN=1"})
	settings := Settings{Flags: []string{"@options"}}
	recipe, command := Recipe{[]string{"p.c"}, settings}, Command{Script: "test -f p || cc p.c -o p", Settings: settings}
	wantOutput(t, "1", mustBuild(t, job, recipe).Program, 0)
	wantOutput(t, "1", mustBuild(t, job, command).Program, 0)
	edit(t, job, "options", "-DN=2")
	result := mustBuild(t, job, recipe)
	wantOutput(t, "2", result.Program, 0)
	wantRead(t, result, "options")
	wantOutput(t, "2", mustBuild(t, job, command).Program, 0)
}

func TestAFileThatAssemblyIncludesCounts(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{
		"p.c": "#include <stdio.h>\nextern char n;\nint main(void) { return printf(\"%d\", n) < 0; }\n",
		"n.s": ".data\n.globl n\nn:\n.include \"n.txt\"\n",
	})
	for _, value := range []string{"1", "2"} {
		edit(t, job, "n.txt", ".byte "+value+"\n")
		wantOutput(t, value, mustBuild(t, job, Recipe{Sources: []string{"p.c", "n.s"}}).Program, 0)
	}
}
