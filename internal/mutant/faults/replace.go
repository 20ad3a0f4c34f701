package faults

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// originals are the sources and headers of a program, by base name.
type originals struct {
	root   string
	byName map[string][]string
}

func originalsOf(p *build.Program) originals {
	o := originals{p.Root, map[string][]string{}}
	for _, file := range p.Files() {
		name := filepath.Base(file)
		o.byName[name] = append(o.byName[name], file)
	}
	return o
}

// replacements maps each original that a version replaces to the version's file.
func (o originals) replacements(v Version) (map[string]string, error) {
	replace := map[string]string{}
	for _, file := range v.Files {
		name := pathname.Rel(v.Dir, file)
		switch matches := o.match(name); {
		case len(matches) == 0:
		case len(matches) > 1:
			spelled := lists.Map(matches, func(path string) string { return pathname.Rel(o.root, path) })
			return nil, fmt.Errorf("version %s: %s could replace %s; put it under the same path as the one that you mean, such as %s",
				v.Name, name, strings.Join(spelled, " or "), filepath.Join(v.Name, o.pathInVersion(matches[0])))
		case replace[matches[0]] != "":
			return nil, fmt.Errorf("version %s: both %s and %s would replace %s; remove one of them",
				v.Name, pathname.Rel(v.Dir, replace[matches[0]]), name, pathname.Rel(o.root, matches[0]))
		default:
			replace[matches[0]] = file
		}
	}
	if len(replace) == 0 {
		return nil, fmt.Errorf("version %s replaces nothing: name its faulty file like the program's own (%s), or leave %s out",
			v.Name, text.Some(slices.Sorted(maps.Keys(o.byName)), 5), pathname.Rel(o.root, v.Dir))
	}
	return replace, nil
}

// match prefers the original at the same relative path, then those whose
// paths end like it, then all that have its base name.
func (o originals) match(name string) []string {
	namesakes := o.byName[filepath.Base(name)]
	if exact := filepath.Join(o.root, name); slices.Contains(namesakes, exact) {
		return []string{exact}
	}
	alike := slices.DeleteFunc(slices.Clone(namesakes), func(path string) bool {
		return !strings.HasSuffix(path, string(filepath.Separator)+name)
	})
	if len(alike) > 0 {
		return alike
	}
	return namesakes
}

// pathInVersion is a path that matches the original, even one outside the root.
func (o originals) pathInVersion(original string) string {
	return strings.ReplaceAll(pathname.Rel(o.root, original), ".."+string(filepath.Separator), "")
}
