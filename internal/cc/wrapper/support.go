package wrapper

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/csrc"
	"covpipe/internal/pathname"
	"covpipe/internal/subprocess"
)

// Support is a folder with the C code that covpipe adds to a user's build.
type Support string

const forkHeader = "covpipe-fork.h"

// InstallSupport writes the folder into a cache.
func InstallSupport(cache string) (Support, error) {
	s := Support(filepath.Join(cache, "support"))
	err := errors.Join(csrc.Write(s.path("src")), os.MkdirAll(s.path("include"), 0o777), os.MkdirAll(s.path("borrowed"), 0o777))
	if err != nil {
		return s, err
	}
	header := s.path("include", forkHeader)
	if err := os.Symlink(filepath.Join("..", "src", forkHeader), header); err != nil && !os.IsExist(err) {
		return s, err
	}
	return s, errors.Join(backdate(header), s.borrowFuzzerHeader())
}

// FuzzerHeader is the part of libFuzzer that fuzz targets include. It comes with Clang, and suits GCC too.
const FuzzerHeader = "fuzzer/FuzzedDataProvider.h"

// borrowFuzzerHeader copies the header from an installed Clang, if there is one.
func (s Support) borrowFuzzerHeader() error {
	copied := s.path("borrowed", FuzzerHeader)
	if pathname.IsFile(copied) {
		return nil
	}
	prefixes := []string{"/usr/lib/llvm*", "/usr/lib/llvm/*", "/usr", "/usr/local"}
	if clang, err := exec.LookPath("clang"); err == nil {
		prefixes = append([]string{filepath.Dir(filepath.Dir(pathname.Resolved(clang)))}, prefixes...)
	}
	for _, prefix := range prefixes {
		found, _ := filepath.Glob(filepath.Join(prefix, "lib*/clang/*/include", FuzzerHeader)) // An odd prefix just finds nothing.
		if len(found) > 0 {
			content, err := os.ReadFile(found[0])
			if err := errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o777)); err != nil {
				return err
			}
			return errors.Join(os.WriteFile(copied, content, 0o666), backdate(copied))
		}
	}
	return nil
}

// HeaderFlags let C++ code find FuzzerHeader where its compiler has none.
func (s Support) HeaderFlags(language flags.Language) flags.List {
	if language != flags.CXX {
		return nil
	}
	return flags.Parse("-idirafter", s.path("borrowed"))
}

func (s Support) path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

// ForkFlags bring in the header that keeps fork and exec counted under a strict -std.
// As a system header, it stays out of the files that a Makefile's -MMD writes.
func (s Support) ForkFlags() []string {
	return []string{"-isystem", s.path("include"), "-include", forkHeader}
}

// FuzzDriver returns the object that gives a fuzz target its main.
func (s Support) FuzzDriver(ctx context.Context, compiler []string, options flags.List) (string, error) {
	return s.object(ctx, "fuzz-driver", flags.ForOwnCode(compiler, options))
}

// Runtime is what a link needs for covpipe-runtime.c: words that go before its inputs, and after them.
type Runtime struct{ Before, After []string }

// hooked lists the functions that the runtime stands in for.
var hooked = strings.Fields("getenv secure_getenv _exit _Exit abort __assert_fail execv execvp execve execvpe fexecve execl execle execlp")

// Runtime returns covpipe's part of a link with these options. It is empty for a link that has no C library, or is not for Linux.
func (s Support) Runtime(ctx context.Context, compiler []string, options flags.List) (r Runtime, err error) {
	all := slices.Concat(flags.Parse(compiler...), options)
	if runtime.GOOS != "linux" || all.Has("-r", "-Wl,-r", "-nostdlib", "-nodefaultlibs", "-nostartfiles") {
		return r, nil
	}
	// The code is too little to gain from optimising, which would slow each first build.
	command := append(flags.ForOwnCode(compiler, options), "-O0")
	if slices.ContainsFunc(all.Values("-fsanitize="), func(names string) bool { return strings.Contains(names, "memory") }) {
		command = append(command, "-fsanitize=memory") // It takes what other code has written for uninitialised.
	}
	r.After = []string{"-ldl"}
	if all.Has("-shared") {
		command = append(command, "-DCOVPIPE_LIBRARY")
	}
	// A sanitizer's runtime may define the same names, and come first.
	if all.Has("-shared", "-static", "--static", "-static-pie", "-Wl,-static") || all.Values("-fsanitize=") != nil {
		command, r.After = append(command, "-DCOVPIPE_WRAP"), []string{"-Wl,--wrap=" + strings.Join(hooked, ",--wrap=")}
	}
	object, err := s.object(ctx, "covpipe-runtime", command)
	r.Before = []string{object}
	return r, err
}

// object compiles one of covpipe's files without counters, unless it has done so before.
func (s Support) object(ctx context.Context, name string, command []string) (string, error) {
	command = append(command, "-std=gnu99", name+".c")
	object := s.path(name + "-" + record.Digest(append(command, csrc.Digest(), record.Modified(command[0]).UTC().String())...) + ".o")
	if pathname.IsFile(object) {
		return object, nil
	}
	// Several links may want it at once.
	unfinished := object + "." + strconv.Itoa(os.Getpid())
	compile := subprocess.Command{Words: append(command, "-o", unfinished), Dir: s.path("src")}
	if _, err := compile.CombinedOutput(ctx); err != nil {
		return "", err
	}
	return object, os.Rename(unfinished, object)
}

// IsFuzzDriver reports whether a word of a link is an object that FuzzDriver made.
func IsFuzzDriver(word string) bool { return strings.Contains(word, "/support/fuzz-driver-") }

// backdate keeps a file from making the objects that depend on it look out of date.
func backdate(path string) error {
	longAgo := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	return os.Chtimes(path, longAgo, longAgo)
}
