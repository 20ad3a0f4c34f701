package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// Layer is what a build has changed. It is made of plain files, so that it can be cached and shared like the rest
// of the workdir. Its zero value changes nothing.
//
// Processes in a box find the changes at their usual paths. covpipe itself looks them up with Find.
type Layer struct {
	// Dir holds each file that was written, under its whole path.
	Dir     string
	Removed []string
	// Folders are those outside the root in which the build could write.
	Folders []string
	// Site, if the build was made in a copy, is what the paths in that copy start with.
	Site string
}

const siteName = "/covpipe-site"

// SiteIn gives the Site of a build that is kept in a folder, should it be made in a copy.
func SiteIn(dir string) string { return dir + siteName }

// OffSite gives one path as it is outside the copy of any build, even one of another workdir.
func OffSite(path string) string {
	if _, usual, ok := strings.Cut(path, siteName+"/"); ok {
		return "/" + usual
	}
	return path
}

// Usual gives the paths in a text, such as a command, as they are outside the copy that the build was made in.
func (l Layer) Usual(text string) string {
	if l.Site == "" {
		return text
	}
	return strings.ReplaceAll(text, l.Site+"/", "/")
}

// ClearSite drops the files that tests have fetched into the build's copy, since their originals may have changed.
func (l Layer) ClearSite() error { return removeAll(l.Site) }

func (l Layer) isEmpty() bool { return l.Dir == "" && l.Removed == nil }

// Find tells where covpipe can open the file that a process finds at an absolute path.
func (l Layer) Find(path string) string {
	if l.isEmpty() {
		return l.Usual(path)
	}
	return l.entry(l.Resolved(path))
}

// IsFile reports whether a process finds a regular file at a path.
func (l Layer) IsFile(path string) bool { return pathname.IsFile(l.Find(path)) }

// Resolved follows the links in a path as a process would.
func (l Layer) Resolved(path string) string {
	if l.isEmpty() {
		return pathname.Resolved(l.Usual(path))
	}
	return resolve(l.Usual(path), true, l.readlink)
}

// Readlink returns the target of a link, and nothing for any other file.
func (l Layer) Readlink(path string) string {
	return l.readlink(filepath.Join(l.Resolved(filepath.Dir(path)), filepath.Base(path)))
}

func (l Layer) readlink(path string) string {
	target, _ := os.Readlink(l.entry(path)) // Most paths are no links.
	return l.Usual(target)
}

// entry locates a path whose folders are no links. That of a removed file leads nowhere.
func (l Layer) entry(path string) string {
	if pathname.Within(path, l.Removed...) {
		return os.DevNull + path
	}
	if l.Dir == "" {
		return path
	}
	// A folder that the layer only shares with the machine keeps its own name.
	if info, err := os.Lstat(l.Dir + path); err == nil && (!info.IsDir() || !pathname.IsDir(path)) {
		return l.Dir + path
	}
	return path
}

// Names lists a folder, in order.
func (l Layer) Names(dir string) []string {
	dir = l.Resolved(dir)
	names := map[string]bool{}
	for _, top := range slices.Compact([]string{"", l.Dir}) {
		entries, _ := os.ReadDir(top + dir) // A process gets no names from a folder that cannot be listed either.
		for _, entry := range entries {
			if !pathname.Within(filepath.Join(dir, entry.Name()), l.Removed...) {
				names[entry.Name()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Glob lists the files that a pattern matches from dir, by their usual paths.
func (l Layer) Glob(dir, pattern string) ([]string, error) {
	paths, _, err := glob.Expand(dir, pattern)
	if l.Dir != "" && err == nil {
		if filepath.IsAbs(pattern) {
			dir, pattern = "/", pattern[1:]
		}
		var written []string
		written, _, err = glob.Expand(l.Dir+dir, pattern)
		for _, path := range written {
			paths = append(paths, strings.TrimPrefix(path, l.Dir))
		}
	}
	return slices.DeleteFunc(lists.SortedSet(paths), func(path string) bool { return pathname.Within(path, l.Removed...) }), err
}

// Files lists the files and links that the build wrote, by their usual paths.
func (l Layer) Files() (paths []string) {
	_ = filepath.WalkDir(l.Dir, func(path string, entry fs.DirEntry, _ error) error { // What cannot be read is not there.
		if entry != nil && !entry.IsDir() {
			paths = append(paths, path[len(l.Dir):])
		}
		return nil
	})
	return paths
}

// take moves a file, a link or an empty folder into the layer, as path.
func (l *Layer) take(from, path string, info fs.FileInfo) error {
	to := l.Dir + path
	if info.IsDir() {
		return os.MkdirAll(to, 0o777)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	switch err := os.Rename(from, to); {
	case !errors.Is(err, syscall.EXDEV):
		return err
	case info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink:
		return copyTree(from, to)
	}
	return nil // A socket or a pipe is of no use once the build has ended.
}

// resolve follows the links in an absolute path, the last one only if asked. readlink gives nothing for what is no link.
func resolve(path string, last bool, readlink func(path string) string) string {
	const mostLinks = 40 // as in Linux
	done, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0 && links <= mostLinks; {
		name := rest[0]
		next := filepath.Join(done, name)
		rest = rest[1:]
		if name == "" || name == "." || name == ".." || isKernels(next) {
			done = next
			continue
		}
		target := readlink(next)
		if target == "" || len(rest) == 0 && !last {
			done = next
			continue
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		rest, links = append(strings.Split(target, "/"), rest...), links+1
	}
	return done
}

// copyTree copies a file, a link or a folder, with permissions and dates.
func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink:
		return pathname.CopyFile(from, to)
	case !info.IsDir():
		return &fs.PathError{Op: "copy", Path: from, Err: errors.ErrUnsupported}
	}
	entries, err := os.ReadDir(from)
	err = errors.Join(err, os.Mkdir(to, 0o700))
	for _, entry := range entries {
		err = errors.Join(err, copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return errors.Join(err, os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
