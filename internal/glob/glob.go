// Package glob finds the files and folders that users name by patterns such as src/**/*.c.
package glob

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/pathname"
)

// Expand gives the absolute paths of the files and of the folders that a pattern matches.
// Wildcards pass over hidden names, as a shell's do.
func Expand(root, pattern string) (files, folders []string, err error) {
	found, err := Search{Root: root, Pattern: pattern}.Find(context.Background())
	base := pathname.Abs(root, found.Base+"/")
	for _, name := range found.Files {
		files = append(files, filepath.Join(base, name))
	}
	for _, name := range found.Folders {
		folders = append(folders, filepath.Join(base, name))
	}
	return files, folders, err
}

// Files lists the files that patterns name, each once: in the order of the patterns,
// and sorted within each. Those below root are relative to it. Every pattern must match.
func Files(root string, patterns []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, _, err := Expand(root, pattern)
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

// Covers reports whether a pattern names a path, or a folder above it. Both are clean, and the disk is not read.
func Covers(pattern, path string) bool {
	if pattern == "." {
		return filepath.IsLocal(path)
	}
	return pathname.Within(path, pattern) ||
		doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**/*", path)
}
