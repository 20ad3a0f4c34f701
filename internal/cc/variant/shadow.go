package variant

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/flags"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// A shadow is a tree that shows the file system with some files replaced. The folders that lead
// to the program's files are real ones, filled with links to the originals. A compiler
// that runs there sees a new file under the original's name and among the original's
// neighbours, which no -I could arrange: a header beside the source comes first.
type shadow struct {
	// top is the shadow tree's "/".
	top   string
	layer sandbox.Layer
	// folders and the keys of replace are originals, with links resolved.
	folders map[string]bool
	replace map[string][]byte
	// files maps each of the program's sources and headers to its path with links resolved.
	files map[string]string
	// removed holds the copies of those files that are gone.
	removed map[string]string
}

func newShadow(top string, p *build.Program, replace map[string][]byte) *shadow {
	s := &shadow{
		top: top, layer: p.Layer, removed: p.Removed,
		folders: map[string]bool{}, replace: map[string][]byte{}, files: map[string]string{},
	}
	paths, folders := p.Files(), []string{p.Root}
	for _, file := range paths {
		s.files[file] = s.layer.Resolved(file)
	}
	for path, content := range replace {
		s.replace[s.resolve(path)] = content
		paths = append(paths, path)
	}
	for _, u := range p.Units {
		folders = append(folders, u.Dir)
		// An #include "../x.h" may pass through a folder that holds no header.
		for _, folder := range flags.Parse(u.Flags...).Values("-I", "-iquote") {
			folder = pathname.Abs(u.Dir, folder)
			if pathname.IsDir(s.layer.Find(folder)) && !pathname.Within(folder, p.SystemDirs...) {
				folders = append(folders, folder)
			}
		}
	}
	for _, link := range p.Links {
		folders, paths = append(folders, link.Dir), append(paths, link.Output)
		for _, input := range link.Inputs() {
			if pathname.IsFile(s.layer.Find(input)) || filepath.Ext(input) == ".o" {
				paths = append(paths, input)
			}
		}
	}
	for _, path := range paths {
		folders = append(folders, filepath.Dir(path), filepath.Dir(s.resolve(path)))
	}
	for _, folder := range lists.SortedSet(folders) {
		s.mirror(folder)
	}
	return s
}

// resolve follows the links in a path, whose last element need not exist.
func (s *shadow) resolve(path string) string {
	if resolved, known := s.files[path]; known {
		return resolved
	}
	return s.layer.Resolved(filepath.Join(s.layer.Resolved(filepath.Dir(path)), filepath.Base(path)))
}

// mirror adds a folder and all that lead to it, as spelled and as resolved.
func (s *shadow) mirror(dir string) {
	folder := s.resolve(dir)
	if !s.folders[folder] {
		s.folders[folder] = true
		s.mirror(filepath.Dir(folder))
	}
	if dir != folder {
		s.mirror(filepath.Dir(dir))
	}
}

func (s *shadow) path(original string) string { return filepath.Join(s.top, original) }

var absoluteInclude = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]/`)

func (s *shadow) create() error {
	if err := os.RemoveAll(s.top); err != nil {
		return err
	}
	for folder := range s.folders {
		if err := s.fill(folder); err != nil {
			return err
		}
	}
	for original, kept := range s.removed {
		if err := s.link(original, kept); err != nil {
			return err
		}
	}
	// CMake writes includes by absolute path into unity builds and precompiled headers. Those would lead out of the shadow tree.
	contents := maps.Clone(s.replace)
	for _, file := range s.files {
		if _, replaced := contents[file]; !replaced {
			if content, err := os.ReadFile(s.layer.Find(file)); err == nil && absoluteInclude.Match(content) {
				contents[file] = content
			}
		}
	}
	for original, content := range contents {
		content = absoluteInclude.ReplaceAllFunc(content, func(start []byte) []byte {
			return slices.Concat(start, []byte(s.top[1:]+"/"))
		})
		path, err := s.clear(original)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (s *shadow) fill(folder string) error {
	if err := os.MkdirAll(s.path(folder), 0o777); err != nil {
		return err
	}
	for _, name := range s.layer.Names(folder) {
		original := filepath.Join(folder, name)
		// A precompiled header would bring back the text of a replaced one.
		if ext := filepath.Ext(original); s.folders[original] || ext == ".gch" || ext == ".pch" {
			continue
		}
		target := s.layer.Find(original)
		// The project's own links stay inside the shadow tree.
		if s.layer.Readlink(original) != "" {
			if end := s.layer.Resolved(original); end != original && s.folders[filepath.Dir(end)] {
				target = s.path(end)
			}
		}
		if err := os.Symlink(target, s.path(original)); err != nil {
			return err
		}
	}
	return nil
}

// clear removes the link to an original, so that a new file can take its place without writing through it.
func (s *shadow) clear(original string) (string, error) {
	original = s.resolve(original)
	if !s.folders[filepath.Dir(original)] {
		return "", errors.New(original + " lies outside the folders of the build")
	}
	return s.path(original), os.RemoveAll(s.path(original))
}

// link shows another file in place of an original. An empty target changes nothing.
func (s *shadow) link(original, target string) error {
	if target == "" {
		return nil
	}
	path, err := s.clear(original)
	if err != nil {
		return err
	}
	return os.Symlink(target, path)
}

// absolutePath finds a path in a word: all of it, or the value of an option, or one of the values in -Wl,-rpath,/a:/b.
var absolutePath = regexp.MustCompile(`(^|^-[A-Za-z]+|[,=:])/[^,=:]*`)

// redirect turns the absolute paths in a command line towards the shadow tree. Macros keep their values.
func (s *shadow) redirect(words []string) []string {
	var redirected []string
	for _, option := range flags.Parse(words...) {
		for _, word := range option {
			whole := s.redirectPath(word)
			if whole == word && !option.Is("-D") {
				whole = absolutePath.ReplaceAllStringFunc(word, func(part string) string {
					at := strings.IndexByte(part, '/')
					return part[:at] + s.redirectPath(part[at:])
				})
			}
			redirected = append(redirected, whole)
		}
	}
	return redirected
}

// redirectCommand leaves the programs of a compiler's command alone, and redirects its flags.
func (s *shadow) redirectCommand(command []string) []string {
	options := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "-") })
	if options < 0 {
		return command
	}
	return slices.Concat(command[:options], s.redirect(command[options:]))
}

// redirectPath redirects a mirrored folder, and a file in one.
func (s *shadow) redirectPath(path string) string {
	if !filepath.IsAbs(path) || path == "/" || pathname.Within(path, s.top) {
		return path
	}
	resolved := s.resolve(pathname.Abs("", path))
	if s.folders[resolved] || s.folders[filepath.Dir(resolved)] && pathname.IsFile(s.path(resolved)) {
		return s.top + path
	}
	return path
}
