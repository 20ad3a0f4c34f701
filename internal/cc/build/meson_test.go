package build

import (
	"slices"
	"testing"

	"covpipe/internal/cc/record"
	"covpipe/internal/testenv"
)

func TestMeson(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "meson")
	job := newJob(t, files{
		"meson.build": `project('demo', 'c', default_options: ['buildtype=release', 'werror=true'])
part = shared_library('part', 'part.c', link_whole: static_library('inner', 'inner.c'))
test('main', executable('main', 'main.c', link_with: part, c_args: '-DVALUE=@0@'.format(get_option('value')), build_by_default: false))
executable('extra', 'extra.c', build_by_default: false)
`,
		"meson_options.txt": "option('value', type: 'integer', value: 1)\n",
		"extra.c":           emptyMain, "inner.c": "int inner(void) { return 10; }\n",
		"part.c": "#ifdef __OPTIMIZE__\n#error optimised\n#endif\nint inner(void);\nint part(void) { return inner(); }\n",
		"main.c": "#include <stdio.h>\nint part(void);\nint main(void) { return printf(\"%d\", VALUE + part()) < 0; }\n",
		// The wrappers on PATH cannot catch this one.
		"native.ini": "[binaries]\nc = '" + testenv.Tool(t, "gcc") + "'\n",
	})
	project := Meson{Args: []string{"--native-file", "native.ini"}}
	first := mustBuild(t, job, project)
	p := first.Program
	if got := short(p.Tree, slices.Concat(p.Binaries, p.Libraries)); !slices.Equal(got, []string{"main", "libpart.so"}) {
		t.Fatalf("the build made %q", got)
	}
	wantCount(t, annotate(t, p), "return 10", "1")
	library := record.Modified(p.Libraries[0])
	if mustBuild(t, job, project).Identity != first.Identity {
		t.Error("a build with nothing to do has another identity")
	}

	t.Log("an edited default counts, and what it does not concern is not built again")
	edit(t, job, "meson_options.txt", "option('value', type: 'integer', value: 2)\n")
	project.Binaries = []string{"main", "extra"}
	p = mustBuild(t, job, project).Program
	wantOutput(t, "12", p, 0)
	if len(p.Binaries) != 2 || !record.Modified(p.Libraries[0]).Equal(library) {
		t.Errorf("got the binaries %q, or the library was linked again", p.Binaries)
	}

	t.Log("an edited machine file counts")
	edit(t, job, "native.ini", content(t, job.Root+"/native.ini")+"[project options]\nvalue = 3\n")
	wantOutput(t, "13", mustBuild(t, job, project).Program, 0)
	wantRefusal(t, job, Meson{Source: "elsewhere"}, "no meson.build in")
}
