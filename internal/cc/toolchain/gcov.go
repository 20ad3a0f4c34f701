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

	"covpipe/internal/cause"
	"covpipe/internal/text"
)

// Gcov is a toolchain's own reader of coverage data.
type Gcov struct {
	// Command starts with an absolute program. For Clang it ends in "gcov".
	Command []string
	Family  Family
	// Version is for people, as in "gcov 12.2.0".
	Version string
}

// FindGcov finds the gcov that reads what c writes. If named is not empty, it
// is the only one tried.
func FindGcov(ctx context.Context, c Compiler, named, root string) (Gcov, error) {
	if named != "" {
		words, err := resolve(named, root)
		if err != nil {
			return Gcov{}, cause.Errorf(ErrGcov, "%w", err)
		}
		g, err := c.tryGcov(ctx, words)
		if err != nil {
			return Gcov{}, cause.Errorf(ErrGcov, "%w; it takes %s", err, c.usualGcov())
		}
		return g, nil
	}
	var tried []string
	refused := ""
	for _, name := range c.gcovNames(ctx) {
		path, err := lookPath(name, root)
		if err != nil || slices.Contains(tried, path) {
			continue
		}
		tried = append(tried, path)
		g, err := c.tryGcov(ctx, []string{path})
		if err == nil || ctx.Err() != nil {
			return g, err
		}
		refused = " (" + err.Error() + ")"
	}
	return Gcov{}, cause.Errorf(ErrGcov, "no gcov was found for %s%s; install %s", c.Version, refused, c.usualGcov())
}

func (c Compiler) usualGcov() string {
	if c.Family == Clang {
		return "llvm-cov-" + strconv.Itoa(c.Major)
	}
	return "gcov-" + strconv.Itoa(c.Major)
}

// driverName splits a compiler's file name into its prefix and its suffix.
var driverName = regexp.MustCompile(`^(.*-)?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-.*)?$`)

// gcovNames lists where the compiler's gcov may be, the likeliest first.
func (c Compiler) gcovNames(ctx context.Context) []string {
	tool := "gcov"
	if c.Family == Clang {
		tool = "llvm-cov"
	}
	var names []string
	for _, word := range c.Command {
		path, err := lookPath(word, "")
		if err != nil {
			continue
		}
		for _, alias := range linkChain(path) {
			if parts := driverName.FindStringSubmatch(filepath.Base(alias)); parts != nil {
				name := parts[1] + tool + parts[2]
				names = append(names, filepath.Join(filepath.Dir(alias), name), name)
			}
		}
	}
	if own, err := ask(ctx, c.Command, "-print-prog-name="+tool); err == nil {
		names = append(names, strings.TrimSpace(own))
	}
	return append(names, c.Target+"-"+c.usualGcov(), c.Target+"-"+tool, c.usualGcov(), tool)
}

// linkChain lists a path and each link's target in turn, as in cc, gcc, gcc-12.
// The path must lead to a file, so the chain has an end.
func linkChain(path string) []string {
	target, err := os.Readlink(path)
	if err != nil {
		return []string{path}
	}
	if !filepath.IsAbs(target) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return []string{path}
		}
		target = filepath.Join(dir, target)
	}
	return append([]string{path}, linkChain(target)...)
}

var (
	llvmVersion = regexp.MustCompile(`LLVM version ((\d+)\S*)`)
	// The package's name in brackets may hold a version of its own.
	gcovVersion = regexp.MustCompile(`(?m)^\S*gcov\S* \(.*?\) ((\d+)\.\S*)`)
)

// tryGcov asks a command what it is, and refuses it if it does not belong to c.
func (c Compiler) tryGcov(ctx context.Context, words []string) (Gcov, error) {
	if len(words) > 1 && words[len(words)-1] == "gcov" && c.Family == Clang {
		words = words[:len(words)-1]
	}
	answer, err := ask(ctx, words, "--version")
	if err != nil {
		return Gcov{}, err
	}
	var g Gcov
	var major string
	if version := llvmVersion.FindStringSubmatch(answer); version != nil {
		g, major = Gcov{Command: words, Family: Clang, Version: "llvm-cov " + version[1]}, version[2]
		// llvm-cov acts as gcov by itself when it is called by that name.
		if !strings.HasSuffix(words[len(words)-1], "gcov") {
			g.Command = append(slices.Clone(words), "gcov")
		}
	} else if version := gcovVersion.FindStringSubmatch(answer); version != nil {
		g, major = Gcov{Command: words, Family: GCC, Version: "gcov " + version[1]}, version[2]
	} else {
		return Gcov{}, fmt.Errorf("%s is neither gcov nor llvm-cov, by its answer to --version", text.ShellWords(words...))
	}
	if g.Family != c.Family || major != strconv.Itoa(c.Major) {
		return Gcov{}, fmt.Errorf("%s is %s, which does not belong to %s", text.ShellWords(words...), g.Version, c.Version)
	}
	return g, nil
}
