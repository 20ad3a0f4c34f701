package build

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestVariants(t *testing.T) {
	withEachFamily(t, func(t *testing.T, compiler string) {
		const main = `#include <stdio.h>
#include "beside.h"
#include "../common/far.h"
#include <searched.h>
int other(void);
int main(void) { return printf("%s %d%d%d%d%d", __FILE__, OWN, BESIDE, FAR, SEARCHED, other()) < 0; }
`
		job := newJob(t, files{
			"src/p.c": "#define OWN 0\n" + main, "src/beside.h": "#define BESIDE 0\n", "real/far.h": "#define FAR 0\n",
			"include/searched.h": "#define SEARCHED 0\n", "other.c": "int other(void) { return 0; }\n",
			"v/p.c": "#include \"new.h\"\n" + main, "v/new.h": "#define OWN 1\n", "v/beside.h": "#define BESIDE 1\n",
			"v/far.h": "#define FAR 1\n", "v/searched.h": "#define SEARCHED 1\n", "v/other.c": "}",
		})
		at := func(name string) string { return filepath.Join(job.Root, name) }
		check(t, os.Symlink(at("real"), at("common")))
		p := fromSources(t, job, Recipe{Sources: []string{"src/p.c", at("other.c")}, Compiler: compiler, Flags: []string{"-I" + at("include")}}).Program

		original := t.TempDir()
		binary, err := Plain(t.Context(), p, original, nil)
		check(t, err)
		prefix := t.TempDir()
		if got := run(t, prefix, "", binary); got != "src/p.c 00000" || len(listFiles(t, prefix)) > 0 {
			t.Errorf("the plain build printed %q and wrote %q", got, listFiles(t, prefix))
		}
		for name, want := range (files{"src/p.c": "10000", "src/beside.h": "01000", "real/far.h": "00100", "include/searched.h": "00010"}) {
			binary, err := Variant(t.Context(), p, original, t.TempDir(), files{at(name): at("v/" + filepath.Base(name))})
			check(t, err)
			wantOutput(t, "src/p.c "+want, binary)
		}
		_, err = Plain(t.Context(), p, t.TempDir(), files{at("other.c"): at("v/other.c")})
		if refusal, ok := errors.AsType[*CompileError](err); !ok || !strings.Contains(refusal.Output, "other.c:1:1") {
			t.Errorf("a broken variant gave %v", err)
		}
	})
}

func TestVariantOfAHeaderOnCPATH(t *testing.T) {
	job := newJob(t, files{
		"p.c":         "#include <stdio.h>\n#include <n.h>\nint main(void) { return putchar(N) < 0; }\n",
		"include/n.h": "#define N '0'\n", "v/n.h": "#define N '1'\n",
	})
	t.Setenv("CPATH", job.Root+"/include")
	p := fromSources(t, job, Recipe{Sources: []string{"p.c"}}).Program
	binary, err := Plain(t.Context(), p, t.TempDir(), files{job.Root + "/include/n.h": job.Root + "/v/n.h"})
	check(t, err)
	wantOutput(t, "1", binary)
}
