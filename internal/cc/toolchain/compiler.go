// Package toolchain identifies a C or C++ compiler and finds the gcov that belongs to it.
package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/text"
)

// Family is a line of compilers that share a coverage format.
type Family string

// The families.
const (
	GCC   Family = "GCC"
	Clang Family = "Clang"
)

// Compiler is a compiler that was found and answered.
type Compiler struct {
	// Command starts with an absolute program, which may be a launcher such as ccache.
	Command []string
	Family  Family
	// Version is for people, as in "GCC 12.2.0 (Debian 12.2.0-14)".
	Version string
	Major   int
	// Target is the machine that it compiles for, as in "x86_64-linux-gnu".
	Target string
}

var (
	versionLine = regexp.MustCompile(`(?m)\b(gcc|clang) version ((\d+).*)$`)
	targetLine  = regexp.MustCompile(`(?m)^Target: (\S+)`)
)

// FindCompiler identifies a command, which may have several words. A relative
// path in it starts at root.
func FindCompiler(ctx context.Context, command, root string) (Compiler, error) {
	words, err := resolve(command, root)
	if err != nil {
		return Compiler{}, fmt.Errorf("compiler %w; install it, or name another in instrument.compiler", err)
	}
	answer, err := ask(ctx, words, "-v")
	if err != nil {
		return Compiler{}, fmt.Errorf("the compiler does not run: %w", err)
	}
	version := versionLine.FindStringSubmatch(answer)
	if version == nil {
		return Compiler{}, fmt.Errorf("%q is neither GCC nor Clang, by its answer to -v; name one of those in instrument.compiler", command)
	}
	c := Compiler{Command: words, Family: GCC}
	if version[1] == "clang" {
		c.Family = Clang
	}
	c.Version = string(c.Family) + " " + strings.TrimSpace(version[2])
	if c.Major, err = strconv.Atoi(version[3]); err != nil {
		return Compiler{}, fmt.Errorf("the version of %q: %w", command, err)
	}
	if target := targetLine.FindStringSubmatch(answer); target != nil {
		c.Target = target[1]
	}
	return c, nil
}

// Identity changes when the compiler would build another program.
func (c Compiler) Identity() string { return c.Version + " for " + c.Target }

// searchVariables add the user's own folders to the compiler's search list.
var searchVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// SystemDirs returns the compiler's own header folders for C and C++, with links resolved.
func (c Compiler) SystemDirs(ctx context.Context) ([]string, error) {
	var dirs []string
	for _, language := range []string{"c", "c++"} {
		answer, err := ask(ctx, withoutSearchFlags(c.Command), "-x", language, "-E", "-v", os.DevNull)
		// A C compiler may be installed without its C++ half.
		if err != nil && (language == "c" || ctx.Err() != nil) {
			return nil, fmt.Errorf("asking %s for its header folders: %w", text.ShellWords(c.Command...), err)
		}
		_, list, _ := strings.Cut(answer, "#include <...> search starts here:\n")
		list, _, _ = strings.Cut(list, "End of search list.")
		for line := range strings.Lines(list) {
			dir := strings.TrimSuffix(strings.TrimSpace(line), " (framework directory)")
			if resolved, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(resolved) {
				dirs = append(dirs, resolved)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// withoutSearchFlags drops the header folders that a command such as "gcc -Iinclude" adds.
func withoutSearchFlags(command []string) []string {
	var words []string
	for i := 0; i < len(command); i++ {
		switch word := command[i]; {
		case word == "-I" || word == "-isystem":
			i++
		case !strings.HasPrefix(word, "-I") && !strings.HasPrefix(word, "-isystem"):
			words = append(words, word)
		}
	}
	return words
}
