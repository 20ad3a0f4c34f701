package coverage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/pathname"
)

// largestSource is the size above which a source counts as unreadable.
const largestSource = 256 << 20

// source is a file that the notes name.
type source struct {
	File
	// absolute and relative hold its names with links resolved and as spelled. A system header has no relative ones.
	absolute, relative []string
	system             bool
	markers            markers
}

// sources numbers the files in scope, in the order in which the notes name them.
type sources struct {
	program *build.Program
	filter  filter
	kept    []*source
	// dropped holds the paths of the others, by the reason.
	dropped map[inclusion][]string
	// numbers is keyed by absolute paths, both as spelled and with links resolved.
	numbers map[string]int
}

func newSources(p *build.Program, s Scope) *sources {
	f := filter{s, newPatterns(s.Include), newPatterns(s.Exclude)}
	return &sources{program: p, filter: f, dropped: map[inclusion][]string{}, numbers: map[string]int{}}
}

// number returns the number of a file that a compiler in dir called name, or gcov.Unwanted.
func (all *sources) number(dir, name string) int {
	if strings.HasPrefix(name, "<") && strings.HasSuffix(name, ">") && name != "<stdin>" {
		return gcov.Unwanted // the compiler's own, such as <built-in>
	}
	spelled := name
	if !filepath.IsAbs(name) {
		// filepath.Join would cancel a ".." against the folder before it, which is wrong if that is a link.
		spelled = dir + "/" + name
	}
	spelled = all.program.Usual(spelled)
	if number, known := all.numbers[spelled]; known {
		return number
	}
	resolved := resolveLinks(all.program.Layer.Resolved(spelled))
	number, known := all.numbers[resolved]
	if !known {
		number = all.add(all.locate(resolved, filepath.Clean(spelled)))
	}
	all.numbers[spelled], all.numbers[resolved] = number, number
	return number
}

// resolveLinks resolves as much of a path as exists.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(path)
	dir = strings.TrimRight(dir, "/")
	if dir == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(resolveLinks(dir), name)
}

func (all *sources) locate(resolved, spelled string) *source {
	root := all.program.Root
	s := &source{File: File{Path: resolved}, absolute: []string{resolved}}
	if spelled != resolved && resolveLinks(spelled) == resolved {
		s.absolute = append(s.absolute, spelled)
	}
	s.system = slices.ContainsFunc(all.program.SystemDirs, func(dir string) bool {
		// A project may itself lie in a system folder.
		if pathname.Within(root, dir) && pathname.Within(resolved, root) {
			return false
		}
		return pathname.Within(resolved, dir) || pathname.Within(spelled, dir)
	})
	if s.system {
		return s
	}
	for _, name := range s.absolute {
		if relative, err := filepath.Rel(root, name); err == nil {
			s.relative = append(s.relative, relative)
		}
	}
	// Where a link leads out of the project, its name is the same in every copy and its target is not.
	if local := slices.IndexFunc(s.relative, filepath.IsLocal); len(s.relative) > 0 {
		s.Path = s.relative[max(local, 0)]
	}
	return s
}

func (all *sources) add(s *source) int {
	if v := all.filter.judge(s); v != kept {
		all.dropped[v] = append(all.dropped[v], s.Path)
		return gcov.Unwanted
	}
	s.Text = readSource(all.program.Layer.Find(s.absolute[0]))
	if !all.filter.IgnoreMarkers {
		s.markers = readMarkers(s.Text)
	}
	all.kept = append(all.kept, s)
	return len(all.kept) - 1
}

// readSource returns nil for anything but a readable file; #line can name a device or a pipe.
func readSource(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestSource {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return text
}

func (all *sources) marked(p gcov.Place) exclusion { return all.kept[p.File].markers.at(p.Line) }
