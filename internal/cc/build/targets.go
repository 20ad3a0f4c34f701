package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/cause"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/text"
)

// A target is a program that a build system knows by name.
type target struct {
	name, file string
	// path is the file's, within the tree.
	path string
}

// findBinaries tries each pattern in the first folder, then as the name of a target or of
// its file, and last in the other folders, where another build may have left one of that name.
func findBinaries(patterns []string, layer sandbox.Layer, folders []string, targets []target) ([]string, error) {
	var binaries []string
	for _, pattern := range patterns {
		found, err := findBinary(pattern, layer, folders, targets)
		if err != nil {
			return nil, cause.Errorf(ErrBinary, "%w", err)
		}
		binaries = append(binaries, found...)
	}
	return lists.Distinct(binaries), nil
}

func findBinary(pattern string, layer sandbox.Layer, folders []string, targets []target) ([]string, error) {
	var named, paths, others []string
	for _, t := range matchTargets(targets, pattern) {
		named, paths = append(named, t.file), append(paths, t.path)
	}
	for _, folder := range folders {
		matches, err := layer.Glob(folder, pattern)
		if err != nil {
			return nil, err
		}
		others = append(others, matches...)
		programs := slices.DeleteFunc(matches, func(path string) bool { return !objfile.IsProgram(layer.Find(path)) })
		if len(programs) > 0 {
			return programs, nil
		}
		if named != nil {
			break
		}
	}
	switch {
	case len(named) > 1 && !strings.ContainsAny(pattern, "*?[{"):
		return nil, fmt.Errorf("%q could be any of %s; give its path", pattern, strings.Join(paths, ", "))
	case len(named) > 0:
		return named, nil
	case len(others) > 0:
		return nil, fmt.Errorf("%s is not a compiled program; if it is a script, name the program that it starts "+
			"(libtool keeps it in .libs)", pathname.Short(folders[0], others[0]))
	case len(targets) == 0:
		return nil, fmt.Errorf("the build made no %q in %s", pattern, folders[0])
	}
	paths = lists.Map(targets, func(t target) string { return t.path })
	return nil, fmt.Errorf("the build made no %q; its programs are %s", pattern, text.Some(paths, 10))
}

// matchTargets prefers a match of the path to one of the file's name, and that to one of the target's.
func matchTargets(targets []target, pattern string) []target {
	pattern = filepath.Clean(pattern)
	for _, spell := range []func(target) string{
		func(t target) string { return t.path },
		func(t target) string { return filepath.Base(t.file) },
		func(t target) string { return t.name },
	} {
		matches := slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
			return spell(t) != pattern && !doublestar.MatchUnvalidated(pattern, spell(t))
		})
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}
