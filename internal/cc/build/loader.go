package build

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// A loader finds the libraries that programs use, reading each file once.
type loader struct {
	*inspection
	// links is the folder that the wrappers put on every search path.
	links  string
	images map[string]*objfile.Image
	// unreachable holds the project's libraries that no search path leads to, by the name that asks for them.
	unreachable map[string][]string
}

func newLoader(in *inspection) *loader {
	return &loader{in, in.wrappers.Libraries, map[string]*objfile.Image{}, map[string][]string{}}
}

func (l *loader) open(path string) (*objfile.Image, error) {
	path = l.layer.Resolved(path)
	if l.images[path] == nil {
		opened, err := objfile.ReadImage(l.find(path), l.find)
		if err != nil {
			return nil, err
		}
		opened.Path = path
		for i, folder := range opened.SearchPath {
			// $ORIGIN is where the process finds the file.
			opened.SearchPath[i] = strings.TrimPrefix(l.layer.Usual(folder), l.layer.Dir)
		}
		l.images[path] = opened
	}
	return l.images[path], nil
}

// load gives a program's image, then those of the libraries that it may use.
func (l *loader) load(program string) ([]*objfile.Image, error) {
	var images []*objfile.Image
	for queue := []string{program}; len(queue) > 0; queue = queue[1:] {
		m, err := l.open(queue[0])
		if err != nil {
			return nil, err
		}
		if slices.Contains(images, m) {
			continue
		}
		images = append(images, m)
		for _, name := range m.Libraries {
			queue = append(queue, l.locate(name, slices.Concat(m.SearchPath, images[0].SearchPath))...)
		}
		// Which library dlopen gets is known only at run time.
		if _, opens := m.Symbols["dlopen"]; opens {
			plugins, err := l.instrumentedLibraries()
			if err != nil {
				return nil, err
			}
			queue = append(queue, plugins...)
		}
	}
	return images, nil
}

// locate follows the search path to a library. Failing that, it gives all the project's libraries of that name,
// which are none if the library is the system's.
func (l *loader) locate(name string, searchPath []string) []string {
	if strings.Contains(name, "/") {
		searchPath = []string{l.Root}
	}
	for _, folder := range append(searchPath, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...) {
		if path := pathname.Abs(pathname.Abs(l.Root, folder), name); folder != l.links && objfile.IsLinked(l.find(path)) {
			return []string{path}
		}
	}
	name = filepath.Base(name)
	l.unreachable[name] = slices.DeleteFunc(slices.Clone(l.Libraries), func(path string) bool {
		return filepath.Base(path) != name || !objfile.IsLinked(l.find(path))
	})
	return l.unreachable[name]
}

// linkUnreachable leads the programs to the instrumented libraries that they would not find.
// Otherwise the system's library of that name could run in its place, unnoticed.
func (l *loader) linkUnreachable(ctx context.Context, used []*objfile.Image) error {
	if err := errors.Join(os.RemoveAll(l.links), os.MkdirAll(l.links, 0o777)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(l.unreachable)) {
		var paths []string
		for _, path := range l.unreachable[name] {
			if m := l.images[l.layer.Resolved(path)]; len(m.Counters) > 0 {
				paths = append(paths, m.Path)
			}
		}
		cannotFollow := func(m *objfile.Image) bool {
			return slices.Contains(m.Libraries, name) && !slices.Contains(m.SearchPath, l.links)
		}
		paths = lists.SortedSet(paths)
		switch {
		case len(paths) == 0:
		case len(paths) > 1 || slices.ContainsFunc(used, cannotFollow):
			paths = lists.Map(paths, func(path string) string { return pathname.Rel(l.Root, path) })
			warning.Addf(ctx, "no search path leads to %s, so it is measured only if LD_LIBRARY_PATH names its folder",
				text.Printable(strings.Join(paths, " or ")))
		default:
			if err := os.Symlink(l.layer.Site+paths[0], filepath.Join(l.links, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) instrumentedLibraries() ([]string, error) {
	var paths []string
	for _, path := range l.Libraries {
		if !objfile.IsLinked(l.find(path)) {
			continue
		}
		m, err := l.open(path)
		if err != nil {
			return nil, err
		}
		if len(m.Counters) > 0 {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
