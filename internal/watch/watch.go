// Package watch tells whether the files and folders that a result depends on have changed.
package watch

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"covpipe/internal/pathname"
)

// Absent is the digest of what does not exist, or cannot be read.
const Absent = "absent"

// Digest identifies the content of a file and whether it may be run, or the names and contents of
// all that is below a folder. The folders in ignore and those named .git are left out.
func Digest(path string, ignore ...string) string {
	switch info, err := os.Stat(path); {
	case err != nil:
		return Absent
	case info.Mode().IsRegular() && IsExecutable(info):
		return "executable " + FileDigest(path)
	case !info.IsDir():
		return FileDigest(path)
	}
	hash := sha256.New()
	for name := range entries(path, ignore) {
		fmt.Fprintf(hash, "%q %s\n", name, FileDigest(filepath.Join(path, name)))
	}
	return fmt.Sprintf("folder %x", hash.Sum(nil))
}

// IsExecutable reports whether anyone may run a file.
func IsExecutable(info os.FileInfo) bool { return info.Mode()&0o111 != 0 }

// FileDigest is Absent for anything but a regular file.
func FileDigest(path string) string {
	digest, err := pathname.Digest(path)
	if err != nil {
		return Absent
	}
	return digest
}

// TouchedSince reports whether a file, or anything below a folder, was written
// or replaced after t, even if its content is again what it was.
func TouchedSince(path string, t time.Time, ignore ...string) bool {
	for name := range entries(path, ignore) {
		if FileTouchedSince(filepath.Join(path, name), t) {
			return true
		}
	}
	return false
}

// FileTouchedSince is TouchedSince for what is known to be no folder, at the cost of one system call.
func FileTouchedSince(path string, t time.Time) bool {
	var status unix.Stat_t
	if unix.Stat(path, &status) != nil {
		return false
	}
	// An editor or `cp -p` can set a file's modification time back, but not this one.
	changed := time.Unix(status.Ctim.Unix())
	// A time in the future comes from another machine's clock.
	return changed.After(t) && !changed.After(time.Now())
}

// entries yields "." and the name of everything below root, in a fixed order.
// It follows links, as a program that reads the folder would, and enters each folder once.
func entries(root string, ignore []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		entered := map[string]bool{}
		for _, dir := range ignore {
			entered[pathname.Resolved(dir)] = true
		}
		for pending := []string{"."}; len(pending) > 0; {
			name := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if path := filepath.Join(root, name); pathname.IsDir(path) {
				target := pathname.Resolved(path)
				if entered[target] || filepath.Base(name) == ".git" {
					continue
				}
				entered[target] = true
				children, _ := os.ReadDir(path) // a folder that cannot be listed holds nothing for its reader either
				for _, child := range slices.Backward(children) {
					pending = append(pending, filepath.Join(name, child.Name()))
				}
			}
			if !yield(name) {
				return
			}
		}
	}
}
