// Package pathname answers the questions about paths that every part of covpipe has.
package pathname

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Abs finds the file that path names from dir. Links are kept, except before a
// "..", where dropping the two elements would name another file.
func Abs(dir, path string) string {
	if !filepath.IsAbs(path) && dir != "" {
		path = dir + "/" + path
	}
	if strings.Contains(path, "/../") {
		i := strings.LastIndex(path, "/../")
		return filepath.Join(Resolved(path[:i+len("/..")]), path[i+len("/../"):])
	}
	return filepath.Clean(path)
}

// Resolved follows links, and leaves a path alone that leads nowhere.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Within reports whether path is one of dirs, or lies below one. All are clean.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
		return ok && dir != "" && (rest == "" || rest[0] == '/')
	})
}

// Short spells a path below root as the user would, and leaves others alone.
func Short(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// Rel spells a path from root, with ".." where it must, so that it is the same in copies of a project.
func Rel(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil {
		return rel
	}
	return path
}

// WithExt replaces the extension of a file's name.
func WithExt(path, ext string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ext }

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
