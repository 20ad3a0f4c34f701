package build

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// absolute finds the file that path names from dir. Links are kept, except
// before a "..", where dropping the two elements would name another file.
func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	if i := strings.LastIndex(path, "/../"); i >= 0 {
		return filepath.Join(resolved(path[:i+len("/..")]), path[i+len("/../"):])
	}
	return filepath.Clean(path)
}

// resolved follows links, and leaves a path alone that leads nowhere.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// within reports whether path is one of dirs, or lies below one.
func within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
		return ok && dir != "" && (rest == "" || rest[0] == '/')
	})
}

// relative spells a path below root as the user would, and leaves others alone.
func relative(root, path string) string {
	if short, err := filepath.Rel(root, path); err == nil && within(path, root) {
		return short
	}
	return path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// stem is a file's name without its folder and extension.
func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func withExt(path, ext string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + ext
}

// modified is the zero time for a file that is gone.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// digest tells lists of strings apart.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// sortedSet sorts items in place and drops repeats.
func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
