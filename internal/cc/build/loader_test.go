package build

import (
	"os"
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
		for _, command := range []string{"sh build.sh", "true"} {
			p, warnings := build(command)
			wantCount(t, annotate(t, p), "int inner(void) {", "1")
			if warnings != "" {
				t.Errorf("%s: %s", command, warnings)
			}
		}
		if _, warnings := build("cp a/libutil.so.1 b"); !strings.Contains(warnings, "leads to a/libutil.so.1 or b/libutil.so.1") {
			t.Errorf("two libraries of one name: %q", warnings)
		}
		check(t, os.RemoveAll(job.Cache))
		job.Cache += "2"
		if _, warnings := build("true"); !strings.Contains(warnings, "leads to b/libouter.so,") {
			t.Errorf("a program that was linked elsewhere: %q", warnings)
		}
	})
}
