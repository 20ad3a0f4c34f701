package build

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// A loader finds the libraries that programs use, reading each file once.
type loader struct {
	root string
	// libraries are the project's own.
	libraries []string
	// links is the folder that the wrappers put on every search path.
	links  string
	images map[string]*image
	// astray holds the project's libraries that no search path leads to, by the name that asks for them.
	astray map[string][]string
}

func (l *loader) open(path string) (*image, error) {
	path = pathname.Resolved(path)
	if l.images[path] == nil {
		opened, err := readImage(path)
		if err != nil {
			return nil, err
		}
		l.images[path] = opened
	}
	return l.images[path], nil
}

// load gives a program's image, then those of the libraries that it may use.
func (l *loader) load(program string) ([]*image, error) {
	var images []*image
	for queue := []string{program}; len(queue) > 0; queue = queue[1:] {
		m, err := l.open(queue[0])
		if err != nil {
			return nil, err
		}
		if slices.Contains(images, m) {
			continue
		}
		images = append(images, m)
		for _, name := range m.libraries {
			queue = append(queue, l.locate(name, slices.Concat(m.searchPath, images[0].searchPath))...)
		}
		// Which library dlopen gets is known only at run time.
		if _, opens := m.symbols["dlopen"]; opens {
			plugins, err := l.instrumentedLibraries()
			if err != nil {
				return nil, err
			}
			queue = append(queue, plugins...)
		}
	}
	return images, nil
}

// locate finds nothing for a library of the system's. Last it tries all the project's.
func (l *loader) locate(name string, searchPath []string) []string {
	if strings.Contains(name, "/") {
		searchPath = []string{l.root}
	}
	for _, folder := range append(searchPath, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...) {
		if path := pathname.Abs(pathname.Abs(l.root, folder), name); folder != l.links && isLinked(path) {
			return []string{path}
		}
	}
	name = filepath.Base(name)
	l.astray[name] = slices.DeleteFunc(endingIn(l.libraries, name), func(path string) bool { return !isLinked(path) })
	return l.astray[name]
}

// linkAstray leads the programs to the instrumented libraries that they would not find.
// Else the system's library of that name could run in its place, unnoticed.
func (l *loader) linkAstray(ctx context.Context, used []*image) error {
	if err := errors.Join(os.RemoveAll(l.links), os.MkdirAll(l.links, 0o777)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(l.astray)) {
		var paths []string
		for _, path := range l.astray[name] {
			if m := l.images[pathname.Resolved(path)]; len(m.counters) > 0 {
				paths = append(paths, m.path)
			}
		}
		cannotFollow := func(m *image) bool {
			return slices.Contains(m.libraries, name) && !slices.Contains(m.searchPath, l.links)
		}
		switch paths = sortedSet(paths); {
		case len(paths) == 0:
		case len(paths) > 1 || slices.ContainsFunc(used, cannotFollow):
			zerolog.Ctx(ctx).Warn().Msgf("no search path leads to %s, so it is measured only if LD_LIBRARY_PATH names its folder",
				text.Printable(strings.Join(fromRoot(l.root, paths), " or ")))
		default:
			if err := os.Symlink(paths[0], filepath.Join(l.links, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) instrumentedLibraries() ([]string, error) {
	var paths []string
	for _, path := range l.libraries {
		if !isLinked(path) {
			continue
		}
		m, err := l.open(path)
		if err != nil {
			return nil, err
		}
		if len(m.counters) > 0 {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
