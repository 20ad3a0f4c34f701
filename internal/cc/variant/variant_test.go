package variant

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
	"covpipe/internal/testenv"
)

type files = map[string]string

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func instrument(t *testing.T, root string, builder build.Builder) *build.Program {
	t.Helper()
	testenv.Tool(t, "gcc")
	work := testenv.Files(t, nil)
	return must(builder.Build(t.Context(), build.Job{Root: root, Dir: work + "/result", Cache: work + "/cache"}))(t).Program
}

// replace takes paths from the root.
func replace(p *build.Program, contents files) map[string][]byte {
	absolute := map[string][]byte{}
	for name, content := range contents {
		absolute[filepath.Join(p.Root, name)] = []byte(content)
	}
	return absolute
}

// run runs a shell command in the root, with a variant's files if there is one. It gives the output, and whether counters were written.
func run(t *testing.T, p *build.Program, v *Variant, script string) (output string, counted bool) {
	t.Helper()
	prefix, spec := t.TempDir(), p.Sandbox()
	if spec.Writable = []string{prefix}; v != nil {
		spec.Replace = v.Replace
	}
	box := must(sandbox.New(t.Context(), spec))(t)
	defer box.Close()
	env := subprocess.Environ("GCOV_PREFIX=" + prefix)
	command := subprocess.Command{Words: []string{"sh", "-c", script}, Dir: p.Root, Env: env, Start: box.Start}
	return string(must(command.CombinedOutput(t.Context()))(t)), len(snapshot(t, prefix)) > 0
}

func snapshot(t *testing.T, dir string) files {
	t.Helper()
	state := files{}
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			state[path] = record.DigestFile(path) + record.Modified(path).String()
		}
		return err
	}))(t)
	return state
}

func TestHeadersAreReplacedWhereverTheyAreFound(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		settings := build.Settings{Compiler: compiler}
		const main = `#include <stdio.h>
#include "beside.h"
#include "../common/far.h"
#include <searched.h>
const char *other(void);
int main(void) { return printf("%s %s %d%d%d%d", __FILE__, other(), OWN, BESIDE, FAR, SEARCHED) < 0; }
`
		root := testenv.Files(t, files{
			"src/p.c": "#define OWN 0\n" + main, "src/beside.h": "#define BESIDE 0\n", "real/far.h": "#define FAR 0\n",
			"my include/searched.h": "#define SEARCHED 0\n", "other.c": "const char *other(void) { return __FILE__; }\n",
		})
		must(0, os.Symlink(root+"/real", root+"/common"))(t)
		settings.Flags = []string{"-I" + root + "/my include"}
		p := instrument(t, root, build.Recipe{Sources: []string{"src/p.c", root + "/other.c"}, Settings: settings})

		base := t.TempDir()
		must(Build(t.Context(), p, Spec{Dir: base}))(t)
		for want, contents := range map[string]files{
			"0000": nil,
			"1000": {"src/p.c": "#include \"new.h\"\n" + main, "src/new.h": "#define OWN 1\n"},
			"0100": {"src/beside.h": "#define BESIDE 1\n"},
			"0010": {"real/far.h": "#define FAR 1\n"},
			"0001": {"my include/searched.h": "#define SEARCHED 1\n"},
		} {
			dir := t.TempDir()
			v := must(Build(t.Context(), p, Spec{Dir: dir, Base: base, Replace: replace(p, contents)}))(t)
			if got, counted := run(t, p, nil, v.Program.Binaries[0]); got != "src/p.c "+root+"/other.c "+want || counted {
				t.Errorf("the variant %s printed %q; it wrote counters: %v", want, got, counted)
			}
			if compiled := must(filepath.Glob(dir + "/obj/*.o"))(t); len(compiled) != min(len(contents), 1) {
				t.Errorf("the variant %s compiled %d units", want, len(compiled))
			}
		}
	})
}

func TestAHeaderOnCPATH(t *testing.T) {
	root := testenv.Files(t, files{
		"p.c": "#include <stdio.h>\n#include <n.h>\nint main(void) { return putchar(N) < 0; }\n", "i/n.h": "#define N '0'\n",
	})
	t.Setenv("CPATH", root+"/i")
	p := instrument(t, root, build.Recipe{Sources: []string{"p.c"}})
	v := must(Build(t.Context(), p, Spec{Dir: t.TempDir(), Replace: replace(p, files{"i/n.h": "#define N '1'\n"})}))(t)
	if got, _ := run(t, p, nil, v.Program.Binaries[0]); got != "1" {
		t.Errorf("got %q", got)
	}
}

// parts has a static library with a table, a shared library and a plugin. Each prints one digit.
var parts = files{
	"main.c": `#include <dlfcn.h>
#include <stdio.h>
extern int table[];
int archived(void), shared(void);
int main(int argc, char **argv) {
  int (*plugin)(void) = (int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "plugin");
  return printf("%d%d%d%d", archived(), table[0], shared(), plugin()) < 0;
}
`,
	"archived.c": "int archived(void) { return 0; }\n",
	"table.c":    "#include \"entry.h\"\nint table[] = {ENTRY};\n", "entry.h": "#define ENTRY 0\n",
	"shared.c": "int shared(void) { return 0; }\n", "plugin.c": "int plugin(void) { return 0; }\n",
	"build.sh": `set -e
mkdir -p lib
cp table.c generated.c
$CC -Werror -Wall -c archived.c generated.c
rm generated.c
mv archived.o moved.o
ar rcT lib/libparts.a generated.o
ar rc lib/libarchived.a moved.o && rm moved.o
$CC -shared -fPIC shared.c -Wl,-soname,libshared.so.1 -o lib/libshared.so.1
ln -sf libshared.so.1 lib/libshared.so
$CC -shared -fPIC plugin.c -o libplugin.so
$CC main.c -Llib -lparts -larchived -lshared -ldl -Wl,-rpath,$PWD/lib,-Map=main.map -o linked
mv linked main
`,
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(parts C)
add_library(parts STATIC archived.c table.c)
set_target_properties(parts PROPERTIES UNITY_BUILD ON)
target_precompile_headers(parts PRIVATE entry.h)
add_library(shared SHARED shared.c)
add_library(plugin MODULE plugin.c)
add_executable(main main.c)
target_link_libraries(main parts shared ${CMAKE_DL_LIBS})
`,
}

func TestProjectsAreRebuiltWithoutBeingTouched(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		settings := build.Settings{Compiler: compiler}
		testenv.Tool(t, "cmake")
		for _, builder := range []build.Builder{build.Command{Script: "sh build.sh", Settings: settings}, build.CMake{Settings: settings}} {
			p := instrument(t, testenv.Files(t, parts), builder)
			before := snapshot(t, p.Root)
			maps.Copy(before, snapshot(t, p.Tree))
			extra := testenv.Files(t, files{"extra.c": "int extra(void) { return 4; }\n"}) + "/extra.c"
			spec := Spec{Dir: t.TempDir(), Flags: []string{"-DTHREE=3"}, Extra: []string{extra}, Replace: replace(p, files{
				"archived.c": "int archived(void) { int unused; return 1; }\n", "entry.h": "#define ENTRY 2\n",
				"shared.c": "int shared(void) { return THREE; }\n", "plugin.c": "int extra(void);\nint plugin(void) { return extra(); }\n",
			})}
			v := must(Build(t.Context(), p, spec))(t)

			test := p.Tree + "/main " + p.Tree + "/libplugin.so"
			if got, counted := run(t, p, v, test); got != "1234" || counted {
				t.Errorf("%s: a script that names the originals printed %q; it wrote counters: %v", p.System, got, counted)
			}
			after := snapshot(t, p.Root)
			maps.Copy(after, snapshot(t, p.Tree))
			if got, _ := run(t, p, nil, test); got != "0000" || !maps.Equal(before, after) {
				t.Errorf("%s: the original prints %q, or its files have changed", p.System, got)
			}
		}
	})
}

func TestEveryFailureComesBackAndGoodObjectsStay(t *testing.T) {
	t.Parallel()
	root := testenv.Files(t, files{"a.c": "int a;\n", "b.c": "int b;\n", "m.c": "int main(void) { return 0; }\n"})
	p := instrument(t, root, build.Recipe{Sources: []string{"a.c", root + "/b.c", "m.c"}})
	spec := Spec{Dir: t.TempDir(), Replace: replace(p, files{"a.c": "}", "b.c": "\n}"})}
	_, err := Build(t.Context(), p, spec)
	refusal, ok := errors.AsType[*Error](err)
	if !ok || len(refusal.Failures) != 2 || !strings.HasPrefix(refusal.Failures[1].Output, root+"/b.c:2:1: error") {
		t.Fatalf("got %#v", err)
	}
	good := snapshot(t, spec.Dir+"/obj")

	spec.Replace = replace(p, files{"a.c": "int f(void);\nint g(void) { return f(); }\n"})
	_, err = Build(t.Context(), p, spec)
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), "linking failed") {
		t.Fatalf("got %v", err)
	}
	spec.Replace = nil
	must(Build(t.Context(), p, spec))(t)
	after := snapshot(t, spec.Dir+"/obj")
	maps.DeleteFunc(good, func(path, state string) bool { return !strings.HasSuffix(path, ".o") || after[path] != state })
	if len(good) != 1 {
		t.Errorf("only the object of m.c should have stayed, but these did: %v", good)
	}
}
