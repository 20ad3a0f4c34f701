package build

import (
	"os"
	"strings"
	"testing"

	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
)

func TestCopiesOfAProjectHaveOneIdentity(t *testing.T) {
	t.Parallel()
	for _, builder := range []Builder{Recipe{Sources: []string{"main.c", "lib/part.c", "lib/table.c"}}, makeProg} {
		first, second := mustBuild(t, makeJob(t, stubborn), builder), mustBuild(t, makeJob(t, stubborn), builder)
		if first.Identity != second.Identity {
			t.Errorf("%s: the copies differ", first.Program.System)
		}
	}
}

// Each step changes the project. The identity must change exactly if the program's output does.
func TestTheIdentityFollowsWhatWasMade(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := makeJob(t, files{
			"Makefile": "prog: made.c\n\t$(CC) -DN=$(shell cat n.txt) made.c -L. -lpre -o $@\nmade.c:\n\tcp main.tpl $@\n",
			"main.tpl": `#include <stdio.h>
__asm__(".data\nblob: .incbin \"blob\"\n.text");
extern char blob;
int pre(void);
int main(void) { return printf("%d%d%c", N, pre(), blob) < 0; }
`,
			"n.txt": "1", "blob": "1",
		})
		const prebuilt = "echo 'int pre(void) { return X; }' | gcc -x c -c - -o pre.o -DX=%; ar rc libpre.a pre.o"
		builder := Command{Script: "make -B", Settings: Settings{Compiler: compiler}}
		var identity, output string
		for _, step := range []struct{ script, output string }{
			{strings.ReplaceAll(prebuilt, "%", "1"), "111"},
			{"echo >README", "111"},
			{"echo 2 >n.txt", "211"},
			{strings.ReplaceAll(prebuilt, "%", "2"), "221"},
			{"echo 2 >blob", "222"},
			{"true", "222"},
			{"sed s/%c/%c!/ main.tpl >x; mv x main.tpl", "222!"},
		} {
			shell(t, job.Root, step.script)
			result := mustBuild(t, job, builder)
			wantOutput(t, step.output, result.Program, 0)
			if (result.Identity == identity) != (step.output == output) {
				t.Errorf("after %q the identity went from %s to %s", step.script, identity, result.Identity)
			}
			identity, output = result.Identity, step.output
		}
	})
}

// newLog names a file that a compiler can really write.
func newLog(t *testing.T) string {
	scratch, err := sandbox.NewScratch()
	check(t, err)
	t.Cleanup(func() { check(t, scratch.Close()) })
	return scratch.Dir + "/log"
}

func TestSourcesCompileOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	job := newJob(t, files{
		"cc":  "#!/bin/sh\nfor a; do case $a in ?.c) printf %s $a >>'" + log + "';; esac; done\nexec gcc \"$@\"\n",
		"m.c": "#include <stdio.h>\nint a(void), b(void), pre(void);\nint main(void) { return printf(\"%d%d%d\", a(), b(), pre()) < 0; }\n",
		"a.c": "#include <sub/a.h>\nint a(void) { return A; }\n", "far/sub/a.h": "#define A 1\n", "near/.keep": "",
		"b.c":   "int b(void) {\n#if __has_include(\"opt/b.h\")\nreturn 2;\n#endif\nreturn 1; }\n",
		"pre.c": "int pre(void) { return X; }\n",
	})
	check(t, os.Chmod(job.Root+"/cc", 0o755))
	recipe := Recipe{
		Sources:  []string{"a.c", "b.c", "m.c"},
		Settings: Settings{Compiler: "./cc", Flags: []string{"-Inear", "-Ifar"}, LinkFlags: []string{"-L.", "-lpre"}},
	}
	job.Jobs = 1
	var identity, output string
	for _, step := range []struct{ script, compiled, output string }{
		{"gcc -c pre.c -DX=1; ar rc libpre.a pre.o", "a.cb.cm.c", "111"},
		{"touch a.c near/other.h", "", "111"},
		{"echo '#define A 2' >far/sub/a.h; touch -t 200101010000 far/sub/a.h", "a.c", "211"},
		{"mkdir near/sub; echo '#define A 3' >near/sub/a.h", "a.c", "311"},
		{"mkdir opt; touch opt/b.h", "b.c", "321"},
		{"gcc -c pre.c -DX=2; ar rc libpre.a pre.o", "", "322"},
		{"echo damage | tee work/cache/*/m-*.o", "m.c", "322"},
	} {
		testenv.Write(t, log, "")
		shell(t, job.Root, step.script)
		result := mustBuild(t, job, recipe)
		wantOutput(t, step.output, result.Program, 0)
		if compiled := content(t, log); compiled != step.compiled || (result.Identity == identity) != (step.output == output) {
			t.Errorf("after %q it compiled %q, and the identity went from %s to %s", step.script, compiled, identity, result.Identity)
		}
		identity, output = result.Identity, step.output
	}
}

func TestAnUnchangedRecipeIsNotLinkedAgain(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	job := newJob(t, files{"cc": "#!/bin/sh\necho \"$*\" >>'" + log + "'\nexec gcc \"$@\"\n", "p.c": emptyMain})
	check(t, os.Chmod(job.Root+"/cc", 0o755))
	recipe := Recipe{Sources: []string{"p.c"}, Settings: Settings{Compiler: "./cc"}}
	mustBuild(t, job, recipe)
	testenv.Write(t, log, "")
	wantCount(t, annotate(t, mustBuild(t, job, recipe).Program), "int main", "1")
	if calls := content(t, log); calls != "-v\n" {
		t.Errorf("the compiler was called with %q", calls)
	}
	edit(t, job, "p.c", "#include <stdio.h>\nint main(void) { return putchar('x') < 0; }\n")
	wantOutput(t, "x", mustBuild(t, job, recipe).Program, 0)
}

func TestABuildMayRemoveAndRewriteWhatItGenerates(t *testing.T) {
	t.Parallel()
	job := makeJob(t, files{
		"Makefile": "prog: a.o b.o\n\t$(CC) $^ -o $@\n%.c: %.in\n\tcp $< $@\n%.o: %.c\n\techo '#define NAME $*' >name.h; $(CC) -c $<\n",
		"a.in":     "#include \"name.h\"\nint NAME(void) { return 0; }\n", "b.in": "#include \"name.h\"\n" + emptyMain,
	})
	if first, second := mustBuild(t, job, makeProg), mustBuild(t, job, makeProg); first.Identity != second.Identity {
		t.Error("a build with nothing to do has another identity")
	}
}
