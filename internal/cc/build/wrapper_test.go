package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/testenv"
)

func TestWhatBuildsPlainlyBuildsWithCounters(t *testing.T) {
	const needsOptimiser = "#if _FORTIFY_SOURCE && !defined __OPTIMIZE__\n#warning fortified builds need the optimiser\n#endif\n"
	const inline = "inline int zero(void) { return 0; }\nint main(void) { return zero(); }\n"
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		for name, c := range map[string]struct {
			source, script string
			optimised      bool
		}{
			"fortified by a flag":   {needsOptimiser + emptyMain, "cc -O2 -Werror -Wp,-D_FORTIFY_SOURCE=2 p.c", false},
			"fortified in the code": {"#define _FORTIFY_SOURCE 2\n" + needsOptimiser + emptyMain, "cc -O2 -Werror -c p.c && cc p.o", false},
			"a larger frame": {
				"int main(void) { char a[900]; a[1] = 0; return a[1]; }\n", "cc -O2 -Werror -Wframe-larger-than=200 p.c", false,
			},
			"demands optimisation":      {"#ifndef __OPTIMIZE__\n#error slow\n#endif\n" + emptyMain, "cc -O2 -c p.c && cc p.o", true},
			"C99 inline, in one step":   {inline, "cc -O2 p.c", true},
			"C99 inline, in two":        {inline, "cc -O2 -c p.c && cc p.o", true},
			"C99 inline, in a library":  {inline, "cc -O2 -c p.c && ar rc libp.a p.o && cc -L. -lp", true},
			"C99 inline, in a thin one": {inline, "cc -O2 -c p.c && ar rcT libp.a p.o && cc libp.a", true},
			"an expected error": {
				emptyMain, "echo 'void f(void) { g(); }' >t.c; ! cc -O2 -Werror=implicit-function-declaration -c t.c && cc p.c", false,
			},
			"a link that was mended": {
				"int f(void);\nint main(void) { return f(); }\n",
				"cc -O2 -c p.c; ! cc p.o && echo 'int f(void) { return 0; }' >f.c && cc p.o f.c", false,
			},
		} {
			job := newJob(t, files{"p.c": c.source})
			p, warnings := buildWithWarnings(t, job, Command{Script: c.script, Settings: Settings{Compiler: compiler}})
			wantCount(t, annotate(t, p), "int main", "1")
			if strings.Contains(warnings, "p.c could be built only with the project's own optimisation") != c.optimised {
				t.Errorf("%s: got the warnings %q", name, warnings)
			}
		}
	})
}

func TestFuzzTargetsOfAProjectGetTheDriver(t *testing.T) {
	t.Setenv("LIB_FUZZING_ENGINE", "/usr/lib/libFuzzingEngine.a")
	testenv.Tool(t, "clang")
	job := newJob(t, files{"input": "A", "lone.c": "int f(void) { return 0; }\n", "fuzz.cc": `#include <cstdio>
#include <fuzzer/FuzzedDataProvider.h>
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return printf("%d", FuzzedDataProvider(data, size).ConsumeIntegral<uint8_t>()) < 0;
}
`})
	p := mustBuild(t, job, Command{Script: `set -e
g++ -fsanitize=fuzzer-no-link,undefined -c fuzz.cc && ar rc libfuzz.a fuzz.o
g++ -fsanitize=undefined,fuzzer libfuzz.a -o flagged
g++ -fsanitize=undefined fuzz.o $LIB_FUZZING_ENGINE -o engine
g++ -fsanitize=undefined fuzz.o -o bare
cp fuzz.cc conftest.cc; g++ -fsanitize=fuzzer conftest.cc -o conftest; rm conftest*
`}).Program
	for binary := range p.Binaries {
		wantOutput(t, "65", p, binary, job.Root+"/input")
	}
	if len(p.FuzzTargets) != 3 || len(p.Files()) != 1 {
		t.Errorf("got the fuzz targets %q from the files %q", p.FuzzTargets, p.Files())
	}
	wantRefusal(t, job, Command{Script: "gcc lone.c"}, "undefined reference to `main'")

	testenv.Write(t, job.Root+"/c.c", "#include <fuzzer/FuzzedDataProvider.h>\n")
	wantRefusal(t, job, Command{Script: "gcc c.c"}, "install the package libclang-rt-dev")
}

func TestAPercentSignInThePath(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		settings := Settings{Compiler: compiler}
		for _, builder := range []Builder{Recipe{[]string{"p.c"}, settings}, Command{Script: "cc -c p.c && cc p.o", Settings: settings}} {
			job := newJob(t, files{"100%pure %q{HOME}/p.c": emptyMain})
			job.Root = filepath.Join(job.Root, "100%pure %q{HOME}")
			job.Cache = filepath.Join(job.Root, "cache")
			wantCount(t, annotate(t, mustBuild(t, job, builder).Program), "int main", "1")
		}
	})
}

func TestConditionsNeedANewGCC(t *testing.T) {
	t.Parallel()
	for _, command := range append(strings.Fields(os.Getenv("COVPIPE_TEST_COMPILERS")), "gcc") {
		compiler, err := toolchain.FindCompiler(t.Context(), command, "")
		check(t, err)
		settings := Settings{Compiler: command, Conditions: true}
		for _, builder := range []Builder{Recipe{[]string{"p.c"}, settings}, Command{Script: "$CC p.c", Settings: settings}} {
			job := newJob(t, files{"p.c": "int main(int n, char **v) { if (n > 1 && v[1][0]) return 1; return 0; }\n"})
			if compiler.Family != toolchain.GCC || compiler.Major < 14 {
				wantRefusal(t, job, builder, "install the package gcc-14")
				continue
			}
			p := mustBuild(t, job, builder).Program
			p.Gcov.Command = append(p.Gcov.Command, "--conditions")
			if listing := annotate(t, p); !strings.Contains(listing, "condition outcomes covered 1/4") {
				t.Errorf("%s counted no conditions:\n%s", command, listing)
			}
		}
	}
}

func TestALinkMayListHeaders(t *testing.T) {
	t.Parallel()
	job := newJob(t, files{"p.c": emptyMain, "p.h": "int f(void);\n"})
	p := mustBuild(t, job, Command{Script: "cc -c p.c && cc p.o -o plain && cc p.o p.h -o after && cc p.h p.c -o before"}).Program
	if len(p.Binaries) != 3 || len(p.Links) != 3 {
		t.Errorf("got the binaries %q, and %d links", p.Binaries, len(p.Links))
	}
}
