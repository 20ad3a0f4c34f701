package csrc

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"covpipe/internal/testenv"
)

// Each file is compiled alone, which also shows that it includes all that it needs.
func TestEveryFileCompilesWithoutWarnings(t *testing.T) {
	sources, err := filepath.Glob("src/*.c")
	if err != nil || len(sources) == 0 {
		t.Fatal("no sources: ", err)
	}
	for _, compiler := range testenv.Compilers() {
		t.Run(filepath.Base(compiler), func(t *testing.T) {
			for _, source := range sources {
				flags := []string{"-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-S", "-o", os.DevNull, source}
				if output, err := exec.Command(testenv.Tool(t, compiler), flags...).CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", source, err, output)
				}
			}
		})
	}
}

func TestWriteMendsOnlyWhatDiffers(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Unix(1e9, 0)
	kept, damaged := filepath.Join(dir, "wire.h"), filepath.Join(dir, "wire.c")
	testenv.Write(t, kept, string(files()["wire.h"]))
	testenv.Write(t, damaged, "")
	if err := os.Chtimes(kept, longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(kept); err != nil || !info.ModTime().Equal(longAgo) {
		t.Errorf("an unchanged file was written again (%v)", err)
	}
	if content, _ := os.ReadFile(damaged); string(content) != string(files()["wire.c"]) {
		t.Error("a damaged file was kept")
	}
}
