package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
)

const cmakeLists = `cmake_minimum_required(VERSION 3.14)
project(demo C)
set(CMAKE_BUILD_TYPE Release)
include(../common.cmake)
configure_file(config.h.in config.h)
include_directories(${CMAKE_BINARY_DIR})
add_library(part SHARED part.c)
add_executable(first main.c)
target_link_libraries(first part)
set_target_properties(first PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
add_custom_command(TARGET first POST_BUILD COMMAND first)
add_executable(extra EXCLUDE_FROM_ALL second.c)
`

func TestCMake(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "cmake")
	job := makeJob(t, files{
		"my src/CMakeLists.txt": cmakeLists + "add_executable(second second.c)\n", "common.cmake": "",
		"my src/config.h.in": "#define VALUE 0@VALUE@\n", "my src/second.c": emptyMain,
		"my src/part.c": "#ifdef __OPTIMIZE__\n#error optimised\n#endif\nint part(void) { return 1; }\n",
		"my src/main.c": "#include <stdio.h>\n#include \"config.h\"\nint part(void);\n" +
			"int main(void) { return printf(\"%d\", VALUE + part()) < 0; }\n",
	})
	var finished atomic.Bool
	job.Progress = func(done, total int) { finished.Store(done == total) }
	project := CMake{Source: "my src", Args: []string{"-DVALUE=5"}}

	result := mustBuild(t, job, project)
	p := result.Program
	wantObjects(t, p, "CMakeFiles/first.dir/main.c", "CMakeFiles/part.dir/part.c", "CMakeFiles/second.dir/second.c")
	wantRead(t, result, "my src/CMakeLists.txt", "my src/config.h.in", "common.cmake")
	wantOutput(t, "6", p, 0)
	wantCount(t, annotate(t, p), "return 1", "1")
	if !finished.Load() {
		t.Error("progress did not reach the end")
	}
	if slices.ContainsFunc(listFiles(t, job.Root), func(name string) bool { return strings.HasSuffix(name, ".gcda") }) {
		t.Error("a program that the build ran left counters")
	}
	object := filepath.Join(p.Tree, "CMakeFiles/part.dir/part.c.o")
	compiled := record.Modified(object)

	t.Log("a removed target stays out, and the rest is not compiled again")
	edit(t, job, "my src/CMakeLists.txt", cmakeLists)
	got := mustBuild(t, job, project).Program.Binaries
	if !slices.Equal(got, []string{p.Tree + "/bin/first"}) || !record.Modified(object).Equal(compiled) {
		t.Errorf("got the binaries %q", got)
	}

	t.Log("named programs are found and built, though another build left a namesake in the project")
	shell(t, job.Root, "gcc -o first 'my src/second.c'")
	project.Binaries = []string{"extra", "first"}
	if got := short(p.Tree, mustBuild(t, job, project).Program.Binaries); !slices.Equal(got, []string{"extra", "bin/first"}) {
		t.Errorf("got the binaries %q", got)
	}

	t.Log("a change that make cannot see is mended")
	shell(t, job.Root, "echo 'int part(void) { return 2; }' >'my src/part.c'; touch -t 200101010000 'my src/part.c'")
	wantOutput(t, "7", mustBuild(t, job, project).Program, 1)

	t.Log("a tree that a kill left is not trusted")
	check(t, os.Remove(stateFile(p.Tree)))
	testenv.Write(t, p.Tree+"/bin/first", "half written")
	wantOutput(t, "7", mustBuild(t, job, project).Program, 1)

	t.Log("lost records are made anew")
	check(t, os.RemoveAll(job.Cache+"/records-v2"))
	if links := mustBuild(t, job, project).Program.Links; len(links) != 3 {
		t.Errorf("got the links %v", links)
	}

	t.Log("a dropped argument is forgotten")
	project.Args = nil
	wantOutput(t, "2", mustBuild(t, job, project).Program, 1)

	project.Binaries = []string{"third"}
	wantRefusal(t, job, project, `made no "third"; its programs are extra, bin/first`)
}

func TestCMakeErrors(t *testing.T) {
	testenv.Tool(t, "cmake")
	job := newJob(t, files{"CMakeLists.txt": "message(FATAL_ERROR \"needs a frobnicator\")\n"})
	wantRefusal(t, job, CMake{}, "configuring with CMake failed", "needs a frobnicator")
	wantRefusal(t, job, CMake{Source: "elsewhere"}, "no CMakeLists.txt in")
	wantRefusal(t, job, CMake{Args: []string{"-DCMAKE_C_COMPILER:FILEPATH=no-such-cc"}}, `"no-such-cc" was not found`)
	gcc := testenv.Tool(t, "gcc")
	t.Setenv("PATH", t.TempDir())
	wantRefusal(t, job, CMake{Settings: Settings{Compiler: gcc}}, "cmake was not found")
}

func TestTargetsOfOneNameMustBeToldApart(t *testing.T) {
	targets := []target{{"a", "/tree/a/test", "a/test"}, {"b", "/tree/b/test", "b/test"}}
	_, err := findBinaries([]string{"test"}, sandbox.Layer{}, []string{"/tree"}, targets)
	wantError(t, err, "any of a/test, b/test")
	got, err := findBinaries([]string{"b", "te*"}, sandbox.Layer{}, []string{"/tree"}, targets)
	if err != nil || !slices.Equal(got, []string{"/tree/b/test", "/tree/a/test"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestACompilerThatCMakeNamesByItsPath(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "cmake")
	choice := "set(CMAKE_C_COMPILER " + testenv.Tool(t, "clang") + ")\n"
	const start, project = "cmake_minimum_required(VERSION 3.15)\n", "project(p C)\nadd_executable(prog p.c)\n"
	cases := []struct {
		lists   string
		builder Builder
	}{
		{start + choice + project, CMake{}},
		{start + project, CMake{Args: []string{"-DCMAKE_TOOLCHAIN_FILE=tools.cmake"}}},
		{start + choice + project, Command{Script: "cmake -B b && cmake --build b"}},
	}
	if !testenv.Strict() {
		cases = cases[:1]
	}
	for _, c := range cases {
		job := makeJob(t, files{"CMakeLists.txt": c.lists, "tools.cmake": choice, "p.c": emptyMain})
		first, second := mustBuild(t, job, c.builder), mustBuild(t, job, c.builder)
		wantCount(t, annotate(t, second.Program), "int main", "1")
		if p := second.Program; p.Compiler.Family != toolchain.Clang || len(p.Binaries) != 1 || first.Identity != second.Identity {
			t.Errorf("%+v: got %s and the binaries %q, or two identities", c, p.Compiler.Version, p.Binaries)
		}
	}
}

func TestAGeneratorWithSeveralConfigurations(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "cmake")
	testenv.Tool(t, "ninja")
	job := newJob(t, files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.17)\nproject(p C)\nadd_executable(prog p.c)\n", "p.c": emptyMain,
	})
	for want, args := range map[string][]string{"Debug": nil, "Release": {"-DCMAKE_BUILD_TYPE=release"}} {
		p := mustBuild(t, job, CMake{Args: append(args, "-GNinja Multi-Config")}).Program
		if p.Config != want || !slices.Equal(short(p.Tree, p.Binaries), []string{want + "/prog"}) {
			t.Errorf("%q gave the configuration %q with %q", args, p.Config, p.Binaries)
		}
	}
}

func TestAnOldCMakeIsRefused(t *testing.T) {
	job := newJob(t, files{"CMakeLists.txt": "", "bin/cmake": "#!/bin/sh\necho cmake version 3.14.7\n"})
	check(t, os.Chmod(job.Root+"/bin/cmake", 0o755))
	t.Setenv("PATH", job.Root+"/bin:"+os.Getenv("PATH"))
	wantRefusal(t, job, CMake{}, "CMake 3.14 is too old; install version 3.15")
}

func TestAnEditedInitialCacheCounts(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "cmake")
	job := newJob(t, files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.15)\nproject(p C)\nadd_compile_definitions(N=${N})\nadd_executable(p p.c)\n",
		"p.c":            "#include <stdio.h>\nint main(void) { return printf(\"%d\", N) < 0; }\n",
	})
	for _, value := range []string{"1", "2"} {
		edit(t, job, "initial.cmake", "set(N "+value+` CACHE STRING "")`)
		wantOutput(t, value, mustBuild(t, job, CMake{Args: []string{"-C", "initial.cmake"}}).Program, 0)
	}
}
