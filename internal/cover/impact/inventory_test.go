package impact

import (
	"path/filepath"
	"slices"
	"testing"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/record"
	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestALargeCorpusIsSkippedOnlyInAFolderOfItsOwn(t *testing.T) {
	root := t.TempDir()
	for _, path := range []string{"rules.mk", "src/table.tpl", "corpus/a"} {
		testenv.Write(t, filepath.Join(root, path), "text")
	}
	program := &build.Program{Root: root, Units: []record.Unit{{Files: []string{filepath.Join(root, "src/p.c")}}}}
	for file, want := range map[string]int{"a": 3, "src/a": 3, "corpus/a": 2} {
		tests := suite.Of(suite.Files, slices.Repeat([]suite.Test{{Name: "a", File: file}}, maxListedCorpus+1))
		inventory, err := TakeInventory(t.Context(), program, tests, nil)
		if err != nil || len(inventory.Digests) != want {
			t.Errorf("with the test %s, the inventory is %v, want %d files; error %v", file, inventory.Digests, want, err)
		}
	}
}
