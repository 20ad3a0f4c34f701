// Package testenv finds the outside tools that tests compare covpipe with.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Strict reports whether a missing tool is a failure. CI installs them all and
// sets the variable, so that no test there is skipped unseen.
func Strict() bool { return os.Getenv("COVPIPE_TEST_STRICT") != "" }

// Missing ends a test for want of a tool.
func Missing(t testing.TB, what string) {
	t.Helper()
	if Strict() {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed", what)
}

// Tool returns the path of a program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Compilers names the C compilers that COVPIPE_TEST_COMPILERS lists, or else one of each family.
func Compilers() []string {
	return strings.Fields(cmp.Or(os.Getenv("COVPIPE_TEST_COMPILERS"), "gcc clang-14"))
}

// Files writes files, keyed by their relative paths, into a new folder and returns it.
func Files(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		Write(t, filepath.Join(dir, name), content)
	}
	return dir
}

// Write writes one file and the folders above it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
