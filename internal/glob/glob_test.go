package glob

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

func TestFiles(t *testing.T) {
	top := testenv.Files(t, map[string]string{
		"[r]/b.c": "", "[r]/a.c": "", "[r]/[a].c": "", "[r]/src/deep/c.c": "", "[r]/src/d.cc": "",
		"[r]/.covpipe/hidden.c": "", "[r]/dir.c/x": "", "lib/e.c": "",
	})
	root := filepath.Join(top, "[r]")
	for patterns, want := range map[string][]string{
		"*.c":           {"[a].c", "a.c", "b.c"},
		"[a].c":         {"[a].c"},
		"b.c ./?.c":     {"b.c", "a.c"},
		"**/?*.c":       {"[a].c", "a.c", "b.c", "src/deep/c.c"},
		"src/*.{c,cc}":  {"src/d.cc"},
		".covpipe/*.c":  {".covpipe/hidden.c"},
		"../lib/*.c":    {filepath.Join(top, "lib/e.c")},
		root + "/a.c":   {"a.c"},
		top + "/*/e.c":  {filepath.Join(top, "lib/e.c")},
		"src/../src/d*": {"src/d.cc"},
	} {
		if got, err := Files(root, strings.Fields(patterns)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gave %q, %v; want %q", patterns, got, err, want)
		}
	}
	for pattern, want := range map[string]string{
		"*.cpp": `no file matches "*.cpp"`, "src": "is a folder", "a.c b.c": "as a list", `src\d.cc`: "with /", "[a.c": "valid glob",
	} {
		if _, err := Files(root, []string{"a.c", pattern}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", pattern, err, want)
		}
	}
}
