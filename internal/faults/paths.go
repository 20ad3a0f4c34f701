package faults

import (
	"os"
	"path/filepath"
)

func absolute(root, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(root, path)
}

func relative(root, path string) string {
	if short, err := filepath.Rel(root, path); err == nil {
		return short
	}
	return path
}

func isWithin(dir, path string) bool { return filepath.IsLocal(relative(dir, path)) }

// commonParent is the deepest folder that is above all the absolute paths.
func commonParent(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	parent := filepath.Dir(paths[0])
	for _, path := range paths {
		for !isWithin(parent, filepath.Dir(path)) {
			parent = filepath.Dir(parent)
		}
	}
	return parent
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
