package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/pathname"
)

// Glob lists the files that patterns name, each once: in the order of the
// patterns, and sorted within each. Those below root are relative to it.
// Wildcards pass over hidden files and folders, as a shell's do.
func Glob(root string, patterns []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := match(root, pattern)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, noMatch(root, pattern)
		}
		for _, path := range matches {
			if file := pathname.Resolved(path); !seen[file] {
				seen[file] = true
				files = append(files, pathname.Short(root, path))
			}
		}
	}
	return files, nil
}

// match gives absolute paths. A file's literal name wins over its reading as a glob.
func match(root, pattern string) ([]string, error) {
	if literal := pathname.Abs(root, pattern); pathname.IsFile(literal) {
		return []string{literal}, nil
	}
	// The root stays out of the pattern, since its name may hold wildcards.
	base, rest := doublestar.SplitPattern(filepath.Clean(pattern))
	base = pathname.Abs(root, base+"/")
	names, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithNoHidden(), doublestar.WithNoFollow())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%q is neither a file nor a valid glob: check its brackets and braces", pattern)
	} else if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		if path := filepath.Join(base, name); pathname.IsFile(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

func noMatch(root, pattern string) error {
	hint := ""
	switch {
	case pathname.IsDir(pathname.Abs(root, pattern)):
		return fmt.Errorf("%q is a folder: name its files, as in %q", pattern, filepath.Join(pattern, "*.c"))
	case strings.Contains(pattern, `\`):
		hint = "; separate folders with /"
	case strings.ContainsAny(pattern, " ,"):
		hint = "; write several names as a list, as in [a.c, b.c]"
	}
	return fmt.Errorf("no file matches %q in %s%s", pattern, root, hint)
}
