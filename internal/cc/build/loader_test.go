package build

import (
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

func TestLibrariesThatNoSearchPathLeadsTo(t *testing.T) {
	testenv.EachFamily(t, func(t *testing.T, compiler string) {
		job := newJob(t, files{
			"inner.c": "int inner(void) { return 0; }\n", "outer.c": "int inner(void);\nint outer(void) { return inner(); }\n",
			"main.c": "int outer(void);\nint main(void) { return outer(); }\n",
			// glibc has a libutil.so.1 of its own.
			"build.sh": `set -e
mkdir -p a b
cc -shared -fPIC inner.c -Wl,-soname,libutil.so.1 -o a/libutil.so.1
cc -shared -fPIC outer.c a/libutil.so.1 -Wl,-soname,libouter.so -o b/libouter.so
cc main.c -Lb -louter -Wl,-rpath-link,a -o main
`,
		})
		build := func(command string) (p *Program, warnings string) {
			return buildWithWarnings(t, job, Command{Script: command, Binaries: []string{"main"}, Settings: Settings{Compiler: compiler}})
		}
		p, warnings := build("sh build.sh")
		if wantCount(t, annotate(t, p), "int inner(void) {", "1"); warnings != "" {
			t.Error(warnings)
		}
		if _, warnings := build("sh build.sh; cp a/libutil.so.1 b"); !strings.Contains(warnings, "leads to a/libutil.so.1 or b/libutil.so.1") {
			t.Errorf("two libraries of one name: %q", warnings)
		}
	})
}
