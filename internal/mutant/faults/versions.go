package faults

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"covpipe/internal/glob"
	"covpipe/internal/pathname"
)

// Version is a folder of faulty replacements for a program's files.
type Version struct {
	// Name is the folder's name, with as much of its path as tells it from the others.
	Name string
	// Dir and Files are absolute. Files are all those below Dir that are not hidden.
	Dir   string
	Files []string
}

// FindVersions lists the folders that the patterns match, in natural order: v2 before v10.
func FindVersions(root string, patterns []string) ([]Version, error) {
	var dirs []string
	for _, pattern := range patterns {
		files, matched, err := glob.Expand(root, pattern)
		switch {
		case err != nil:
			return nil, err
		case len(files)+len(matched) == 0:
			return nil, fmt.Errorf("nothing matches %q in %s; give a glob of folders, such as \"versions/*\"", pattern, root)
		case len(matched) == 0:
			return nil, fmt.Errorf("%q matches only files, such as %s; "+
				"put each version in a folder of its own under the source's name (v1/p.c), and match the folders",
				pattern, pathname.Short(root, files[0]))
		}
		dirs = append(dirs, matched...)
	}
	slices.SortFunc(dirs, compareNaturally)
	dirs = slices.Compact(dirs)

	versions := make([]Version, len(dirs))
	parent := commonParent(dirs)
	for i, dir := range dirs {
		files, _, err := glob.Expand(dir, "**/*")
		if err != nil {
			return nil, err
		}
		versions[i] = Version{Name: pathname.Rel(parent, dir), Dir: dir, Files: files}
	}
	return versions, nil
}

var digitsOrOthers = regexp.MustCompile(`\d+|\D+`)

func compareNaturally(a, b string) int {
	order := slices.CompareFunc(digitsOrOthers.FindAllString(a, -1), digitsOrOthers.FindAllString(b, -1), func(a, b string) int {
		if unicode.IsDigit(rune(a[0])) && unicode.IsDigit(rune(b[0])) {
			a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		}
		return cmp.Compare(a, b)
	})
	return cmp.Or(order, cmp.Compare(a, b))
}

// commonParent is the deepest folder that is above all the absolute paths.
func commonParent(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	parent := filepath.Dir(paths[0])
	for _, path := range paths {
		for !pathname.Within(filepath.Dir(path), parent) {
			parent = filepath.Dir(parent)
		}
	}
	return parent
}
