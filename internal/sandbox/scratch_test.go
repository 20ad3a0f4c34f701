package sandbox_test

import (
	"path/filepath"
	"strings"
	"testing"

	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestScratchAvoidsAwkwardPaths(t *testing.T) {
	for _, name := range []string{"100%p", "a b", "a:b"} {
		awkward := testenv.Files(t, map[string]string{name + "/file": ""})
		t.Setenv("TMPDIR", filepath.Join(awkward, name))
		scratch, err := sandbox.NewScratch()
		check(t, err)
		if strings.Contains(scratch.Dir, name) {
			t.Errorf("scratch is at %s", scratch.Dir)
		}
		check(t, scratch.Close())
	}
}
