// Package toolchain identifies a C or C++ compiler and finds the gcov that belongs to it.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/flags"
	"covpipe/internal/lists"
	"covpipe/internal/text"
)

// The kinds of error that another choice of tool may mend.
var (
	ErrCompiler = errors.New("no usable compiler")
	ErrGcov     = errors.New("no usable gcov")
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
		return Compiler{}, cause.Errorf(ErrCompiler, "compiler %w", err)
	}
	answer, err := ask(ctx, words, "-v")
	if err != nil {
		return Compiler{}, fmt.Errorf("the compiler does not run: %w", err)
	}
	version := versionLine.FindStringSubmatch(answer)
	if version == nil {
		return Compiler{}, cause.Errorf(ErrCompiler, "%q is neither GCC nor Clang, by its answer to -v", command)
	}
	c := Compiler{Command: words, Family: GCC}
	if version[1] == "clang" {
		c.Family = Clang
	}
	c.Version = string(c.Family) + " " + strings.TrimSpace(version[2])
	c.Major, _ = strconv.Atoi(version[3]) // The pattern matches only digits.
	if target := targetLine.FindStringSubmatch(answer); target != nil {
		c.Target = target[1]
	}
	return c, nil
}

// driverInCommand finds the C or C++ driver in a command, as in "ccache /opt/x86_64-linux-gnu-gcc-12 -m32".
var driverInCommand = regexp.MustCompile(`(?:^|[/ -])(gcc|g\+\+|clang|clang\+\+|cc|c\+\+)(?:-[\d.]+)?['"]?(?: |$)`)

var siblings = map[flags.Language]map[string]string{
	flags.C:   {"g++": "gcc", "clang++": "clang", "c++": "cc"},
	flags.CXX: {"gcc": "g++", "clang": "clang++", "cc": "c++"},
}

// FindCompilerFor is like FindCompiler. If the command is meant for the other
// language and has a sibling for this one, as gcc has g++, it finds the sibling.
func FindCompilerFor(ctx context.Context, language flags.Language, command, root string) (Compiler, error) {
	if at := driverInCommand.FindStringSubmatchIndex(command); at != nil {
		if sibling, ok := siblings[language][command[at[2]:at[3]]]; ok {
			if compiler, err := FindCompiler(ctx, command[:at[2]]+sibling+command[at[3]:], root); err == nil {
				return compiler, nil
			}
		}
	}
	return FindCompiler(ctx, command, root)
}

// Identity changes when the compiler would build another program. It includes
// the words after the program, since CC may carry flags.
func (c Compiler) Identity() string {
	return strings.Join(append([]string{c.Version, "for", c.Target}, c.Command[1:]...), " ")
}

// SearchVariables add the user's own folders to the compiler's search list.
var SearchVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// SystemDirs returns the compiler's own header folders for C and C++, with links resolved.
func (c Compiler) SystemDirs(ctx context.Context) ([]string, error) {
	var dirs []string
	// A command such as "gcc -Iinclude" adds folders that are not the compiler's own.
	command := flags.Parse(c.Command...).Without(flags.HeaderFolders...).Words()
	for _, language := range []string{"c", "c++"} {
		answer, err := ask(ctx, command, "-x", language, "-E", "-v", os.DevNull)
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
	return lists.SortedSet(dirs), nil
}
