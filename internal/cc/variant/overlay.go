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

// An overlay shows the file system with some files replaced. The folders that lead
// to the program's files are real ones, filled with links to the originals. A compiler
// that runs there sees a new file under the original's name and among the original's
// neighbours, which no -I could arrange: a header beside the source comes first.
type overlay struct {
	// top is the overlay's "/".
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

func newOverlay(top string, p *build.Program, replace map[string][]byte) *overlay {
	o := &overlay{
		top: top, layer: p.Layer, removed: p.Removed,
		folders: map[string]bool{}, replace: map[string][]byte{}, files: map[string]string{},
	}
	paths, folders := p.Files(), []string{p.Root}
	for _, file := range paths {
		o.files[file] = o.layer.Resolved(file)
	}
	for path, content := range replace {
		o.replace[o.resolve(path)] = content
		paths = append(paths, path)
	}
	for _, u := range p.Units {
		folders = append(folders, u.Dir)
		// An #include "../x.h" may pass through a folder that holds no header.
		for _, folder := range flags.Parse(u.Flags...).Values("-I", "-iquote") {
			folder = pathname.Abs(u.Dir, folder)
			if pathname.IsDir(o.layer.Find(folder)) && !pathname.Within(folder, p.SystemDirs...) {
				folders = append(folders, folder)
			}
		}
	}
	for _, link := range p.Links {
		folders, paths = append(folders, link.Dir), append(paths, link.Output)
		for _, input := range link.Inputs() {
			if pathname.IsFile(o.layer.Find(input)) || filepath.Ext(input) == ".o" {
				paths = append(paths, input)
			}
		}
	}
	for _, path := range paths {
		folders = append(folders, filepath.Dir(path), filepath.Dir(o.resolve(path)))
	}
	for _, folder := range lists.SortedSet(folders) {
		o.mirror(folder)
	}
	return o
}

// resolve follows the links in a path, whose last element need not exist.
func (o *overlay) resolve(path string) string {
	if resolved, known := o.files[path]; known {
		return resolved
	}
	return o.layer.Resolved(filepath.Join(o.layer.Resolved(filepath.Dir(path)), filepath.Base(path)))
}

// mirror adds a folder and all that lead to it, as spelled and as resolved.
func (o *overlay) mirror(dir string) {
	folder := o.resolve(dir)
	if !o.folders[folder] {
		o.folders[folder] = true
		o.mirror(filepath.Dir(folder))
	}
	if dir != folder {
		o.mirror(filepath.Dir(dir))
	}
}

func (o *overlay) path(original string) string { return filepath.Join(o.top, original) }

var absoluteInclude = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]/`)

func (o *overlay) create() error {
	if err := os.RemoveAll(o.top); err != nil {
		return err
	}
	for folder := range o.folders {
		if err := o.fill(folder); err != nil {
			return err
		}
	}
	for original, kept := range o.removed {
		if err := o.link(original, kept); err != nil {
			return err
		}
	}
	// CMake writes includes by absolute path into unity builds and precompiled headers. Those would lead out of the overlay.
	contents := maps.Clone(o.replace)
	for _, file := range o.files {
		if _, replaced := contents[file]; !replaced {
			if content, err := os.ReadFile(o.layer.Find(file)); err == nil && absoluteInclude.Match(content) {
				contents[file] = content
			}
		}
	}
	for original, content := range contents {
		content = absoluteInclude.ReplaceAllFunc(content, func(start []byte) []byte {
			return slices.Concat(start, []byte(o.top[1:]+"/"))
		})
		path, err := o.clear(original)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (o *overlay) fill(folder string) error {
	if err := os.MkdirAll(o.path(folder), 0o777); err != nil {
		return err
	}
	for _, name := range o.layer.Names(folder) {
		original := filepath.Join(folder, name)
		// A precompiled header would bring back the text of a replaced one.
		if ext := filepath.Ext(original); o.folders[original] || ext == ".gch" || ext == ".pch" {
			continue
		}
		target := o.layer.Find(original)
		// The project's own links stay inside the overlay.
		if o.layer.Readlink(original) != "" {
			if end := o.layer.Resolved(original); end != original && o.folders[filepath.Dir(end)] {
				target = o.path(end)
			}
		}
		if err := os.Symlink(target, o.path(original)); err != nil {
			return err
		}
	}
	return nil
}

// clear removes the link to an original, so that a new file can take its place without writing through it.
func (o *overlay) clear(original string) (string, error) {
	original = o.resolve(original)
	if !o.folders[filepath.Dir(original)] {
		return "", errors.New(original + " lies outside the folders of the build")
	}
	return o.path(original), os.RemoveAll(o.path(original))
}

// link shows another file in place of an original. An empty target changes nothing.
func (o *overlay) link(original, target string) error {
	if target == "" {
		return nil
	}
	path, err := o.clear(original)
	if err != nil {
		return err
	}
	return os.Symlink(target, path)
}

// absolutePath finds a path in a word: all of it, or the value of an option, or one of the values in -Wl,-rpath,/a:/b.
var absolutePath = regexp.MustCompile(`(^|^-[A-Za-z]+|[,=:])/[^,=:]*`)

// redirect turns the absolute paths in a command line towards the overlay. Macros keep their values.
func (o *overlay) redirect(words []string) []string {
	var redirected []string
	for _, option := range flags.Parse(words...) {
		for _, word := range option {
			whole := o.redirectPath(word)
			if whole == word && !option.Is("-D") {
				whole = absolutePath.ReplaceAllStringFunc(word, func(part string) string {
					at := strings.IndexByte(part, '/')
					return part[:at] + o.redirectPath(part[at:])
				})
			}
			redirected = append(redirected, whole)
		}
	}
	return redirected
}

// redirectCommand leaves the programs of a compiler's command alone, and redirects its flags.
func (o *overlay) redirectCommand(command []string) []string {
	options := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "-") })
	if options < 0 {
		return command
	}
	return slices.Concat(command[:options], o.redirect(command[options:]))
}

// redirectPath redirects a mirrored folder, and a file in one.
func (o *overlay) redirectPath(path string) string {
	if !filepath.IsAbs(path) || path == "/" || pathname.Within(path, o.top) {
		return path
	}
	resolved := o.resolve(pathname.Abs("", path))
	if o.folders[resolved] || o.folders[filepath.Dir(resolved)] && pathname.IsFile(o.path(resolved)) {
		return o.top + path
	}
	return path
}
