package csrc

import (
	"crypto/sha256"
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

func TestABuildIsCachedForEachCompilerUnlessItIsDamaged(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	calls := filepath.Join(t.TempDir(), "calls")
	compiler := []string{"sh", "-c", `printf x >>"$0"; echo program >built`, calls}
	build := func(version, wantCalls string) {
		t.Helper()
		compiled.Clear()
		path, err := NewToolkit(compiler, version, t.TempDir()).Build(t.Context(), Launcher)
		built, _ := os.ReadFile(path)
		if got, _ := os.ReadFile(calls); err != nil || string(built) != "program\n" || string(got) != wantCalls {
			t.Errorf("built %q (%v) after the calls %q, want %q", built, err, got, wantCalls)
		}
	}
	build("12", "x")
	build("12", "x")
	build("14", "xx")

	cache, _ := os.UserCacheDir()
	kept, _ := filepath.Glob(filepath.Join(cache, "covpipe", "*"))
	for _, path := range kept {
		if err := os.Truncate(path, sha256.Size+1); err != nil {
			t.Fatal(err)
		}
	}
	build("12", "xxx")
	t.Setenv("HOME", calls) // No folder can be made below a file.
	build("12", "xxxx")
}
