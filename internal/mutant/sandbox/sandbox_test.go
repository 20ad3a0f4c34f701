package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestChangesStayInside(t *testing.T) {
	for name, copies := range map[string]bool{"overlay": false, "copy": true} {
		t.Run(name, func(t *testing.T) {
			top := testenv.Files(t, map[string]string{
				"a,b:c/source": "kept", "a,b:c/tests/input": "kept", "outside/input": "kept", "linked/input": "kept",
			})
			root := filepath.Join(top, "a,b:c")
			if err := os.Symlink("../linked", filepath.Join(root, "link")); err != nil {
				t.Fatal(err)
			}
			files := []string{"source", filepath.Join(root, "tests", "input"), "../outside/input", "link/input"}
			script := func(text string) suite.Test { return suite.Test{Command: suite.ShellCommand(text, files...)} }
			intact := script(`grep -q kept "$1" && grep -q kept "$2" && grep -q kept "$3" && grep -q kept "$4"`)
			vandal := script(`echo >"$1"; rm "$2" "$3" "$4"; echo >new`)

			config := configFor(t, root)
			plan, err := NewPlan(t.Context(), config, []suite.Test{intact}, filepath.Join(root, ".covpipe"))
			if err != nil {
				t.Fatal(err)
			}
			if plan.copies && !copies {
				t.Skip("this system allows no overlay")
			}
			plan.copies = copies
			first, second := newRunner(t, plan, config), newRunner(t, plan, config)

			if !passes(t, first, intact) || !passes(t, first, vandal) || passes(t, first, intact) {
				t.Error("a runner should see the files, and then its own changes")
			}
			if !passes(t, second, intact) {
				t.Error("a runner sees the changes of another")
			}
			if err := first.Reset(); err != nil || !passes(t, first, intact) {
				t.Errorf("the changes outlast a reset (%v)", err)
			}
			wantUnchanged(t, root, files)
		})
	}
}

func wantUnchanged(t *testing.T, root string, files []string) {
	for _, file := range files {
		if content, err := os.ReadFile(pathname.Abs(root, file)); string(content) != "kept" {
			t.Errorf("the real %s holds %q (%v)", file, content, err)
		}
	}
	if pathname.IsFile(filepath.Join(root, "new")) {
		t.Error("a new file has reached the project")
	}
}

func newRunner(t *testing.T, plan *Plan, config measure.Config) *Runner {
	r, err := plan.NewRunner(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func passes(t *testing.T, r *Runner, test suite.Test) bool {
	seen, err := r.Run(t.Context(), measure.Task{Test: test})
	if err != nil {
		t.Fatal(err)
	}
	return !seen[0].Failed
}

// A program that exits with 127 is run a second time, to see whether the loader complains.
func TestTheCheckForMissingLibrariesIsProtectedToo(t *testing.T) {
	root := testenv.Files(t, map[string]string{"source": "kept"})
	test := suite.Test{Command: suite.ShellCommand("echo >source; exit 127")}
	config := configFor(t, root)
	config.Program.Binaries = []string{test.Program}
	plan, err := NewPlan(t.Context(), config, nil, filepath.Join(root, ".covpipe"))
	if err != nil {
		t.Fatal(err)
	}
	if passes(t, newRunner(t, plan, config), test) {
		t.Error("the test should fail")
	}
	wantUnchanged(t, root, []string{"source"})
}

func configFor(t *testing.T, root string) measure.Config {
	compiler := toolchain.Compiler{Command: []string{testenv.Tool(t, "gcc")}}
	return measure.Config{Program: &build.Program{Root: root, Compiler: compiler}, Form: suite.Shell}
}

func TestOnlyWholePathsLeadToTheCopy(t *testing.T) {
	c := &projectCopy{
		Plan: &Plan{folders: []string{"/app"}}, scratch: &process.Scratch{Dir: "/s"}, programs: map[string]string{"/app/prog": "/mutated"},
	}
	// Each @ marks a place where the copy's folder belongs.
	for _, marked := range []string{
		"@/app", "@/app/app/x", "--in=@/app/x", "-I@/app/x", "PATH=@/app:@/app/bin:/bin", `cd '@/app' && cat <@/app/x`, "@/app/prog.txt",
		"corpus/apple", "lib/app/x", "../app", "/apple", "/app-data/x", "${TOP}/app", "/app/prog", "/app/prog --help", "",
	} {
		if got, want := c.redirect(strings.ReplaceAll(marked, "@", "")), strings.ReplaceAll(marked, "@", "/s/copy"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
