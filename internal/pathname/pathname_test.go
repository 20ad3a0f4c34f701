package pathname_test

import (
	"os"
	"path/filepath"
	"testing"

	"covpipe/internal/pathname"
	"covpipe/internal/testenv"
)

func TestAbsNamesTheFileThatTheSystemOpens(t *testing.T) {
	root := testenv.Files(t, map[string]string{"x": "near", "far/x": "far", "far/deep/y": "deep"})
	if err := os.Symlink("far/deep", filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"x", "./x", "link/y", "link/../x", "link/../../x", "far/deep/../x"} {
		want, err := os.ReadFile(root + "/" + path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(pathname.Abs(root, path)); string(got) != string(want) {
			t.Errorf("%s: got %q, %v, want %q", path, got, err, want)
		}
	}
}

func TestPathsBelowAFolder(t *testing.T) {
	for _, c := range []struct {
		dir, path, short, rel string
		within                bool
	}{
		{"/a", "/a", ".", ".", true},
		{"/a", "/a/b/c", "b/c", "b/c", true},
		{"/a", "/ab", "/ab", "../ab", false},
		{"/", "/a", "a", "a", true},
	} {
		within, short, rel := pathname.Within(c.path, c.dir), pathname.Short(c.dir, c.path), pathname.Rel(c.dir, c.path)
		if within != c.within || short != c.short || rel != c.rel {
			t.Errorf("%+v: got %v, %q, %q", c, within, short, rel)
		}
	}
}
