package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/testenv"
)

// shelf is a folder of pretend tools. Its bin is all of PATH.
type shelf struct {
	*testing.T
	dir string
}

func newShelf(t *testing.T) shelf {
	s := shelf{t, testenv.Files(t, nil)}
	t.Setenv("PATH", s.path("bin"))
	t.Setenv("LC_ALL", "de_DE.UTF-8")
	for _, major := range []int{11, 12} {
		s.gcc(fmt.Sprint("bin/gcc-", major), major)
		s.gcc(fmt.Sprint("bin/g++-", major), major)
		s.gcov(fmt.Sprint("bin/gcov-", major), major)
	}
	s.gcov("bin/gcov", 12)
	s.gcc("cross tools/arm-none-eabi-g++", 9)
	s.gcov("cross tools/arm-none-eabi-gcov", 9)
	s.gcc("bin/lonely-gcc", 14)
	s.tool("bin/clang++-19", "Debian clang version 19.1.7 (3)\nTarget: x86_64-pc-linux-gnu")
	s.tool("bin/llvm-cov-19", "Debian LLVM version 19.1.7")
	s.tool("bin/llvm-cov", "Debian LLVM version 14.0.6")
	s.tool("bin/tcc", "tcc version 0.9.27")
	s.script("bin/ccache", `exec "$@"`)
	s.script("bin/launcher", `exec gcc-11 "$@"`)
	s.link("alternatives/cc", "../bin/gcc-11")
	s.link("bin/cc", s.path("alternatives/cc"))
	s.link("masks/gcc", "../bin/launcher")
	return s
}

func (s shelf) path(name string) string { return filepath.Join(s.dir, name) }

func (s shelf) script(name, body string) {
	testenv.Write(s, s.path(name), "#!/bin/sh\n"+body+"\n")
	if err := os.Chmod(s.path(name), 0o755); err != nil {
		s.Fatal(err)
	}
}

// tool answers in English only when it is told to.
func (s shelf) tool(name, answer string) {
	s.script(name, fmt.Sprintf(`[ "$LC_ALL" = C ] && echo '%s' || echo Ziel`, answer))
}

func (s shelf) gcc(name string, major int) {
	s.tool(name, fmt.Sprintf("Target: x86_64-linux-gnu\ngcc version %d.2.0 (Vendor 1.0) ", major))
}

func (s shelf) gcov(name string, major int) {
	s.tool(name, fmt.Sprintf("gcov (Vendor 1.0 (Build 3.1)) %d.2.0 20240101", major))
}

func (s shelf) link(name, target string) {
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.Symlink(target, s.path(name)); err != nil {
		s.Fatal(err)
	}
}

func (s shelf) find(compiler, named string) (string, error) {
	c, err := FindCompiler(s.Context(), compiler, s.dir)
	if err != nil {
		return "", err
	}
	g, err := FindGcov(s.Context(), c, named, s.dir)
	return strings.TrimPrefix(strings.Join(g.Command, " "), s.dir+"/"), err
}

func TestEachCompilerGetsItsGcov(t *testing.T) {
	s := newShelf(t)
	for _, c := range []struct{ compiler, named, want string }{
		{"g++-12", "", "bin/gcov-12"},
		{"gcc-11 -m32", "", "bin/gcov-11"},
		{"cc", "", "bin/gcov-11"},
		{"ccache g++-11", "", "bin/gcov-11"},
		{"masks/gcc", "", "bin/gcov-11"},
		{"cross tools/arm-none-eabi-g++", "", "cross tools/arm-none-eabi-gcov"},
		{"ccache './cross tools/arm-none-eabi-g++'", "", "cross tools/arm-none-eabi-gcov"},
		{"clang++-19", "", "bin/llvm-cov-19 gcov"},
		{"clang++-19", "llvm-cov-19", "bin/llvm-cov-19 gcov"},
		{"clang++-19", "llvm-cov-19 gcov", "bin/llvm-cov-19 gcov"},
		{"gcc-12", "./bin/gcov", "bin/gcov"},
	} {
		if got, err := s.find(c.compiler, c.named); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestWhatIsWrongIsNamed(t *testing.T) {
	s := newShelf(t)
	for _, c := range []struct{ compiler, named, want string }{
		{"gcc-99 -O2", "", `"gcc-99" was not found`},
		{"", "", "names no program"},
		{"'gcc", "", "is not a command"},
		{"ccache gcc-99", "", "does not run"},
		{"tcc", "", "neither GCC nor Clang"},
		{"lonely-gcc", "", "install gcov-14"},
		{"gcc-12", "gcov-99", `"gcov-99" was not found`},
		{"gcc-12", "gcov-11", "gcov 11.2.0, which does not belong to GCC 12.2.0"},
		{"gcc-12", "tcc", "neither gcov nor llvm-cov"},
		{"clang++-19", "gcov", "it takes llvm-cov-19"},
	} {
		if _, err := s.find(c.compiler, c.named); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestIdentityHoldsVersionAndTarget(t *testing.T) {
	s := newShelf(t)
	c, err := FindCompiler(t.Context(), "./bin/cc", s.dir)
	if want := "GCC 11.2.0 (Vendor 1.0) for x86_64-linux-gnu"; err != nil || c.Identity() != want {
		t.Errorf("got %q, %v; want %q", c.Identity(), err, want)
	}
}

func TestSystemDirsAreTheCompilersOwn(t *testing.T) {
	own := testenv.Files(t, nil)
	t.Setenv("CPATH", own)
	testenv.Tool(t, "g++")
	for _, command := range []string{"gcc", "gcc -I" + own, "gcc -isystem " + own} {
		c, err := FindCompiler(t.Context(), command, "")
		if err != nil {
			t.Fatal(err)
		}
		dirs, err := c.SystemDirs(t.Context())
		if err != nil || slices.Contains(dirs, own) {
			t.Fatalf("%s: %v, %v", command, dirs, err)
		}
		for _, header := range []string{"stdio.h", "vector"} {
			if !slices.ContainsFunc(dirs, func(dir string) bool { _, err := os.Stat(filepath.Join(dir, header)); return err == nil }) {
				t.Errorf("%s: none of %v holds %s", command, dirs, header)
			}
		}
	}
}
