package starter

import (
	"maps"
	"os"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

const (
	program  = "int main(int argc, char **argv) { return argv[1][0]; }\n"
	fuzzer   = "#include \"lib.h\"\nint LLVMFuzzerTestOneInput(const char *data, long size)\n{ return 0; }\n"
	gtestUse = "#include <gtest/gtest.h>\n"
)

type files = map[string]string

func TestChoices(t *testing.T) {
	for name, test := range map[string]struct {
		files     files
		want, not []string
	}{
		"CMake with a vendored GoogleTest, and an old build tree": {
			files: files{
				"CMakeLists.txt": `option(X_BUILD_TESTS "Tests" OFF) option(X_USE_SYSTEM_GTEST "" OFF) option(X_WITHOUT_TESTS "" OFF)`,
				"src/a.cc":       "", "src/a_test.cc": gtestUse, "src/latest.cc": "", "third_party/z/z.c": "", "test/b.cc": gtestUse,
				"test/g/include/gtest/gtest.h": "", "build/CMakeCache.txt": "", "build/test/made.c": "",
			},
			want: []string{
				"cmake: {source: ., args: [-DX_BUILD_TESTS=ON]}", "framework: gtest", "split: true", "exclude: [src/a_test.cc, test, third_party]",
				"criterion: [branch, line, function]", "cost: time", "# - mutate",
			},
		},
		"a library that CMake fetches": {
			files: files{"CMakeLists.txt": "add_test(a a) FetchContent_Declare(fmt URL f.tar)", "lib.c": ""},
			want:  []string{`exclude: ["**/_deps/**"]`},
		},
		"CTest before a corpus": {
			files: files{"CMakeLists.txt": "ADD_TEST (a a)", "lib.c": "", "fuzz/f.c": fuzzer, "fuzz/corpus/1": ""},
			want:  []string{"cmake: .", "framework: ctest"},
		},
		"a vendored library's tests do not count": {
			files: files{"CMakeLists.txt": "add_test(a a)", "lib.c": "", "vendor/x/tests/t.cc": gtestUse},
			want:  []string{"framework: ctest"},
		},
		"the build system that has the tests": {
			files: files{
				"CMakeLists.txt": "", "meson.build": "subdir('t')", "t/meson.build": "  test('a', a)", "lib.c": "",
				"meson_options.txt": "option('tests', type : 'feature', value : 'auto')",
			},
			want: []string{"meson: {source: ., args: [-Dtests=enabled]}", "framework: meson"},
		},
		"automake": {
			files: files{"configure.ac": "", "Makefile.am": "TESTS = a b", "lib.c": ""},
			want:  []string{"autoreconf -i", "./configure", "framework: automake"}, not: []string{"make clean"},
		},
		"automake whose one test drives scripts, built before": {
			files: files{
				"configure.ac": "", "configure": "", "Makefile.am": "TESTS = tests/all.test\n", "p.c": program, "p.o": "",
				"tests/all.test": "", "tests/1.sh": "", "tests/2.sh": "",
			},
			want: []string{`scripts: "tests/*.sh"`, "make clean"}, not: []string{"autoreconf"},
		},
		"an interpreter's scripts, less their driver": {
			files: files{"makefile": "p:", "lua.c": program, "testes/a.lua": "", "testes/b.lua": "", "testes/all.lua": ""},
			want:  []string{"build: make\n", `scripts: "testes/*.lua"`, "exclude: [testes/all.lua]", "interpreter: lua", "dir: testes"},
		},
		"input files, without the expected output": {
			files: files{"p.c": program, "tests/1.in": "", "tests/2.in": "", "tests/1.out": "", "tests/2.out": "", "tests/3.out": ""},
			want:  []string{`files: "tests/*.in"`, `args: ["@@"]`},
		},
		"the programs that make check needs, one of them built before": {
			files: files{
				"Makefile": "T = tests/a tests/b\n.PHONY: all check\nall: lib.a\nlib.a:\n" +
					"check: all $(T) tests/run.sh\n\tfor t in $(T); do \\\n\t./$$t; done\n\ttests/run.sh\n",
				"lib.c": "", "tests/a.c": program, "tests/b.c": program, "tests/b": "", "tests/run.sh": "",
			},
			want: []string{`build: "make -B lib.a tests/a tests/b"`, "framework: make", ": ./tests/a, ./tests/b."},
		},
		"the lines of make test, less a generator": {
			files: files{
				"Makefile": "p: p.c gen\n\t./gen > t.h\n\tcc -o p p.c\ntest:\n\t@echo ./p\n\t./p 1 | grep a\n\tcd d && X=1 ../p 2\n",
				"p.c":      program, "gen.c": program,
			},
			want: []string{`build: "make p"`, ": ./p 1 | grep a, cd d && X=1 ../p 2."},
		},
		"a Makefile in the folder of tests": {
			files: files{
				"Makefile": "lib.o:\ntest: lib.o\n\t$(MAKE) -C t check\n", "t/Makefile": "check: a b\n\t./a && ./b\n",
				"lib.c": "", "t/a.c": program, "t/b.c": program,
			},
			want: []string{`build: "make lib.o && make -C t a b"`, "cd t && ./a, cd t && ./b."},
		},
		"a recipe that builds and runs, beside a CMake file without tests": {
			files: files{
				"CMakeLists.txt": "", "Makefile": "test:\n\tcc -o t/all tests.c lib.c\n\tt/all -v\n",
				"lib.c": "", "tests.c": program, "t/1.txt": "", "t/2.txt": "",
			},
			want: []string{`build: "make test"`, "t/all -v."},
		},
		"a recipe with a process substitution": {
			files: files{"Makefile": "SHELL = bash\ntest: p\n\tdiff <(./p 1) want\n", "p.c": program},
			want:  []string{`build: "make p"`, "diff <(./p 1) want."},
		},
		"a loop over input files": {
			files: files{"Makefile": "test: p\n\tfor f in t/*.in; do ./p $$f; done\n", "p.c": program, "t/1.in": "", "t/2.in": ""},
			want:  []string{`build: "make p"`, `files: "t/*.in"`},
		},
		"a fuzz target with the corpus of its name": {
			files: files{
				"fuzz/parse.c": fuzzer, "fuzz/corpus/other/1": "", "fuzz/corpus/parse/1": "", "src/lib.c": "#include <math.h>",
				"include/lib.h": "", "src/main.c": program, "Makefile": "",
			},
			want: []string{"files: fuzz/corpus/parse\n", "sources: [fuzz/parse.c, src/lib.c]", "flags: [-Iinclude]", "link-flags: [-lm]"},
			not:  []string{"grow-inputs", "cost: time"},
		},
		"loose sources with GoogleTest": {
			files: files{"lib.cc": "", "main.cc": program, "cases.cc": gtestUse},
			want:  []string{"sources: [cases.cc, lib.cc]", "link-flags: [-lgtest_main, -lgtest, -pthread]", "exclude: [cases.cc]"},
		},
		"scripts that give the program's path": {
			files: files{"p.c": program, "lib.c": "", "tests/1.sh": "./p 1", "tests/2.sh": ""},
			want:  []string{`build: "$CC -o p p.c lib.c"`, `scripts: "tests/*.sh"`},
		},
		"AFL's output, beside its seeds": {
			files: files{
				"p.c": program, "in/a": "", "found/m/cmdline": "./p\n-x\n@@\n", "found/m/queue/id:0": "", "found/s/queue/id:0": "",
			},
			want: []string{"files: found\n", `args: [-x, "@@"]`, "sources: [p.c]"},
		},
		"a build file in a subfolder, beside those of a manual and an example": {
			files: files{"lib/CMakeLists.txt": "add_test(a a)", "lib/a.c": "", "man/Makefile": "all:", "examples/meson.build": ""},
			want:  []string{"cmake: lib\n", "framework: ctest"},
		},
		"a Makefile in a subfolder": {
			files: files{"src/Makefile": "test: p\n\t./p 1\np: p.c\n\tcc -o p p.c\n", "src/p.c": program},
			want:  []string{`build: "cd src && make p"`, "cd src && ./p 1."},
		},
		"what only the programs of automake's tests hold": {
			files: files{
				"configure.ac": "", "Makefile.am": "lib_LIBRARIES = l.a\nl_a_SOURCES = l.c \\\n self_test.c\n" +
					"check_PROGRAMS = a b\nb_SOURCES = b.c aid.c l.c\nTESTS = a b\n",
				"l.c": "", "self_test.c": "", "a.c": program, "b.c": program, "aid.c": "",
			},
			want: []string{"exclude: [a.c, aid.c, b.c]"},
		},
		"a program without tests": {
			files: files{"p.c": program, "null.c": "", "a #1.c": ""},
			want:  []string{"- grow-inputs", `sources: [p.c, "a #1.c", null.c]`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := ForProject(t.Context(), testenv.Files(t, test.files))
			if err != nil {
				t.Fatal(err)
			}
			for _, text := range test.want {
				if !strings.Contains(plan.File+strings.Join(plan.Choices, "\n"), text) {
					t.Errorf("no %q in\n%s", text, plan.File)
				}
			}
			for _, text := range test.not {
				if strings.Contains(plan.File, text) {
					t.Errorf("%q is in\n%s", text, plan.File)
				}
			}
		})
	}
}

func TestTestCodeIsWhatOnlyTestProgramsHold(t *testing.T) {
	for tool, build := range map[string]files{
		"cmake": {"sub/CMakeLists.txt": `cmake_minimum_required(VERSION 3.15)
			project(p C)
			option(P_TESTS "Build them" OFF)
			option(P_POST_BUILD_UNITTEST "Run them" ON)
			add_library(l l.c)
			add_executable(tool tool.c)
			add_executable(smoke probe.c l.c)
			enable_testing()
			add_test(NAME tool COMMAND tool 1)
			add_test(NAME smoke COMMAND smoke)
			if(P_TESTS)
				add_executable(driver driver/main.c driver/aid.c)
			endif()`},
		"meson": {"sub/meson_options.txt": "option('tests', type: 'boolean', value: false)", "sub/meson.build": `project('p', 'c')
			library('l', 'l.c')
			test('tool', executable('tool', 'tool.c'), args: '1')
			test('probe', executable('probe', 'probe.c', 'l.c'))
			if get_option('tests')
				executable('driver', 'driver/main.c', 'driver/aid.c')
			endif`},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, tool)
			maps.Copy(build, files{
				"sub/l.c": "", "sub/tool.c": program, "sub/probe.c": program, "sub/driver/main.c": program, "sub/driver/aid.c": "",
			})
			plan, err := ForProject(t.Context(), testenv.Files(t, build))
			if err != nil || !strings.Contains(plan.File, "exclude: [sub/driver, sub/probe.c]") || strings.Contains(plan.File, "UNITTEST=ON") {
				t.Errorf("got %v and\n%s", err, plan.File)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for want, content := range map[string]files{
		"no C or C++ file":            {"README": ""},
		"several programs here (a.c,": {"a.c": program, "b.c": program},
		"main function":               {"lib.c": ""},
	} {
		if _, err := ForProject(t.Context(), testenv.Files(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIncludedMakefilesAreNotRemade(t *testing.T) {
	const include, edited = "include config.mk\nconfig.mk: default.mk\n\tcp default.mk config.mk\n", "P = edited\n"
	root := testenv.Files(t, files{
		"Makefile":   "test:\n\t$(MAKE) -C t check\n" + include,
		"t/Makefile": "check:\n\tcc -o $(P) a.c\n\t./$(P)\n" + include,
		"config.mk":  edited, "default.mk": "", "t/config.mk": edited, "t/default.mk": "", "t/a.c": program,
	})
	if _, err := ForProject(t.Context(), root); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"config.mk", "t/config.mk"} {
		if content, err := os.ReadFile(root + "/" + name); string(content) != edited {
			t.Errorf("%s now holds %q (%v)", name, content, err)
		}
	}
}
