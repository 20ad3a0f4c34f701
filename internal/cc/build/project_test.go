package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
	"covpipe/internal/testenv"
)

// stubborn ignores the environment, optimises, and lists no headers.
var stubborn = files{
	"Makefile": `CC = gcc
CFLAGS = -O2 -flto -Wall -Werror -frandom-seed=1
prog: main.o lib/libpart.a
	$(CC) -s -o $@ $^
lib/libpart.a: lib/part.o lib/table.o lib/unused.o
	ar rcs $@ $^
`,
	"main.c": `#include <stdio.h>
#include "value.h"
int part(void);
int main(void) { return printf("%d", VALUE + part()) < 0; }
`,
	"value.h":      "#define VALUE 1\n",
	"lib/part.c":   "extern int table[];\nint part(void) { return table[0]; }\n",
	"lib/table.c":  "#include \"entry.h\"\nint table[] = {ENTRY};\n",
	"lib/entry.h":  "#define ENTRY 10\n",
	"lib/unused.c": "int unused(void) { return 0; }\n",
}

// Clang writes a counters file even for a unit that holds only data.
var stubbornObjects = map[string][]string{"gcc": {"lib/part", "main"}, "clang": {"lib/part", "lib/table", "main"}}

var makeProg = Command{Script: "make", Binaries: []string{"prog"}}

func makeJob(t *testing.T, project files) Job {
	t.Helper()
	testenv.Tool(t, "make")
	return newJob(t, project)
}

func mustBuild(t *testing.T, job Job, b Builder) *Result {
	t.Helper()
	result, err := b.Build(t.Context(), next(t, job))
	check(t, err)
	return result
}

func wantRefusal(t *testing.T, job Job, b Builder, parts ...string) {
	t.Helper()
	_, err := b.Build(t.Context(), next(t, job))
	wantError(t, err, parts...)
}

func wantObjects(t *testing.T, p *Program, want ...string) {
	t.Helper()
	var got []string
	for _, object := range p.Objects {
		got = append(got, pathname.WithExt(pathname.Short(p.Tree, object.Counters), ""))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the objects %q, want %q", got, want)
	}
}

// edit waits for the file system's clock to tick, so that the change comes after all before it.
func edit(t *testing.T, job Job, name, text string) {
	t.Helper()
	path := filepath.Join(job.Root, name)
	testenv.Write(t, path, text)
	for first := record.Modified(path); !record.Modified(path).After(first); time.Sleep(time.Millisecond) {
		testenv.Write(t, path, text)
	}
}

func TestMakeIsInstrumentedAndIncremental(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := makeJob(t, stubborn)
		edit(t, job, "main.gcda", "the user's")
		edit(t, job, "value.h", "#ifdef __OPTIMIZE__\n#error optimised\n#endif\n#define VALUE 1\n")
		project := Command{Script: "make CC=" + compiler + " && ./prog", Binaries: []string{"pro*"}}

		first := mustBuild(t, job, project)
		wantObjects(t, first.Program, stubbornObjects[compiler]...)
		wantRead(t, first, "Makefile", "value.h", "lib/entry.h")
		wantCount(t, annotate(t, first.Program), "return table", "1")
		if family := string(first.Program.Compiler.Family); !strings.EqualFold(family, compiler) {
			t.Errorf("the compiler is taken for %s", family)
		}

		edit(t, job, "value.h", content(t, job.Root+"/value.h"))
		if again := mustBuild(t, job, project); again.Identity != first.Identity {
			t.Error("a build with nothing to do has another identity")
		}

		edit(t, job, "lib/part.c", "int part(void) { return 20; }\n")
		edited := mustBuild(t, job, project).Program
		wantObjects(t, edited, "lib/part", "main")
		wantOutput(t, "21", edited, 0)
		wantCount(t, annotate(t, edited), "return 20", "1")
		if content(t, job.Root+"/main.gcda") != "the user's" || pathname.IsFile(job.Root+"/lib/part.gcda") {
			t.Error("the build touched counters in the project")
		}
	})
}

func TestABuildFollowsTheSourcesWhateverLiesInTheTree(t *testing.T) {
	t.Parallel()
	job := makeJob(t, stubborn)
	shell(t, job.Root, "make CFLAGS=-O0")
	for _, step := range []struct{ script, output string }{
		{"true", "11"},
		{"echo '#define VALUE 2' >value.h", "12"},
		{"echo '#define ENTRY 20' >lib/entry.h; touch -t 200101010000 lib/entry.h", "22"},
		{"rm -r work prog", "22"},
	} {
		shell(t, job.Root, step.script)
		p, warnings := buildWithWarnings(t, job, makeProg)
		wantOutput(t, step.output, p, 0)
		if wantObjects(t, p, stubbornObjects["gcc"]...); warnings != "" {
			t.Errorf("after %q: %s", step.script, warnings)
		}
	}

	copied := makeJob(t, nil)
	shell(t, job.Root, "cp -pR . '"+copied.Root+"'")
	wantCount(t, annotate(t, mustBuild(t, copied, makeProg).Program), "return table", "1")

	edit(t, job, "extra/answer.h", "#define part() 41\n")
	edit(t, job, "value.h", "#include <answer.h>\n#undef part\n#define VALUE TWO\n")
	project := Command{Script: "make", Binaries: []string{"prog"}, Settings: Settings{Flags: []string{"-DTWO=3", "-Iextra", "-std=c++17"}}}
	wantOutput(t, "23", mustBuild(t, job, project).Program, 0)
}

func TestUnsoundBuildsAreRefused(t *testing.T) {
	t.Parallel()
	gcc := testenv.Tool(t, "gcc")
	for command, want := range map[string]string{
		"make CFLAGS=-O0 CC=" + gcc:                              "by a full path",
		gcc + " -c lib/part.c -o lib/part.o; make":               "no coverage counters for lib/part.c",
		"make; echo >>value.h; touch -t 206001010000 value.h":    "value.h changed",
		"make CFLAGS= CC='" + gcc + " --coverage'; rm main.gcno": "main.gcno is missing",
		"seq 100; exit 3":                "(exit status 3):\n...\n61\n",
		"true":                           `made no "prog"`,
		"echo true >prog; chmod +x prog": "prog is not a compiled program",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantRefusal(t, makeJob(t, stubborn), Command{Script: command, Binaries: []string{"prog"}}, want)
		})
	}
}

func TestBuildThatTheUserInstrumented(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := makeJob(t, stubborn)
		result := mustBuild(t, job, Command{Script: "make CFLAGS= CC='" + testenv.Tool(t, compiler) + " --coverage'"})
		wantObjects(t, result.Program, stubbornObjects[compiler]...)
		wantCount(t, annotate(t, result.Program), "return table", "1")
	})
}

func TestSharedLibrariesAndSeveralPrograms(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := newJob(t, files{
			"linked.c": "int linked(void) { return 0; }\n", "plugin.c": "int plugin(void) { return 0; }\n", "other.c": emptyMain,
			"test_a.c": "int linked(void);\nint main(void) { return linked(); }\n", "helper.c": "int helper(void) { return 0; }\n",
			"test_b.c": `#include <dlfcn.h>
int helper(void);
int main(void) { return helper() + ((int (*)(void))dlsym(dlopen("plugin.so", RTLD_NOW), "plugin"))(); }
`,
			"build.sh": `set -e
mkdir -p lib
gcc -shared -fPIC linked.c -o lib/liblinked.so
cc -fPIC -c plugin.c && cc -shared plugin.o -o lib/plugin.so
$CC test_a.c -Llib -llinked -Wl,-rpath,'$ORIGIN/lib' -o test_a
$CC test_b.c helper.c -ldl -Wl,-rpath,'$ORIGIN/lib' -otest_b
$CC other.c -o other
`,
		})
		both := mustBuild(t, job, Command{Script: "sh build.sh", Binaries: []string{"test_*"}, Settings: Settings{Compiler: compiler}})
		listing := annotate(t, both.Program)
		for _, function := range []string{"linked", "plugin", "helper"} {
			wantCount(t, listing, "int "+function+"(void) {", "1")
		}
		got := short(job.Root, slices.Concat(both.Program.Libraries, both.Program.Binaries))
		if !slices.Equal(got, []string{"lib/liblinked.so", "lib/plugin.so", "test_a", "test_b"}) {
			t.Errorf("the build made %q", got)
		}
		one := mustBuild(t, job, Command{Script: "sh build.sh", Binaries: []string{"test_a"}, Settings: Settings{Compiler: compiler}})
		if len(one.Program.Objects) != 2 {
			t.Errorf("one program has the objects %v", one.Program.Objects)
		}
	})
}

func TestWrappersLeaveOtherUsesAlone(t *testing.T) {
	t.Parallel()
	const script = `set -e
gcc --version; gcc -dumpversion; gcc -print-file-name=libc.so
gcc -O2 -E p.c; gcc -MM p.c; echo 'int x;' | gcc -x c -c - -o /dev/null
cp p.c conftest.c; gcc conftest.c -o conftest; ls conftest*; rm conftest*
gcc -std=c99 -MMD -MP -c p.c; cat p.d
gcc -std=c99 -Wp,-MMD,kernel.d -c p.c -o 'odd name.o'; cat kernel.d
gcc -std=c99 -MMD -MF own.d -MT own p.c -o prog; cat own.d
`
	project := files{"p.c": "#include \"p.h\"\n" + forkingProgram, "p.h": "", "script": script}
	job, plain := newJob(t, project), testenv.Files(t, project)
	shell(t, plain, "sh script >log 2>&1")
	result := mustBuild(t, job, Command{Script: "sh script >log 2>&1", Binaries: []string{"prog"}})
	if got, want := content(t, result.Program.Layer.Find(job.Root+"/log")), content(t, plain+"/log"); got != want {
		t.Errorf("with the wrappers:\n%s\nwithout:\n%s", got, want)
	}
	wantCount(t, annotate(t, result.Program), "void before", "1")
}

func TestLauncherThatSearchesPathDoesNotLoop(t *testing.T) {
	job := newJob(t, files{"p.c": emptyMain, "bin/gcc": "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed \"s|${0%/*}:||\") exec gcc \"$@\"\n"})
	check(t, os.Chmod(job.Root+"/bin/gcc", 0o755))
	t.Setenv("PATH", job.Root+"/bin:"+os.Getenv("PATH"))
	wantObjects(t, mustBuild(t, job, Command{Script: "gcc -c p.c && gcc p.o -o prog", Binaries: []string{"prog"}}).Program, "p")
}

func TestWithoutNamesEveryProgramAndLibraryCounts(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{"a.c": emptyMain, "b.c": emptyMain, "old.c": emptyMain, "ext.c": "int ext(void) { return 0; }\n"})
	shell(t, job.Root, "gcc old.c -o old; mkdir bin")
	const script = "cc a.c -o a; cc b.c -o b; mv b bin; cc -shared -fPIC ext.c -o ext.so.1.3-beta"
	p := mustBuild(t, job, Command{Script: script}).Program
	got := short(p.Root, slices.Concat(p.Binaries, p.Libraries))
	if !slices.Equal(got, []string{"a", "bin/b", "ext.so.1.3-beta"}) || len(p.Libraries) != 1 {
		t.Errorf("the build made %q", got)
	}
	_, err := Command{Script: "true"}.Build(t.Context(), newJob(t, nil))
	wantError(t, err, "made no program")
}
