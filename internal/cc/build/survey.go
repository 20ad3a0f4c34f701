package build

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// A survey lists the files below some folders that matter to a build.
type survey struct {
	// inputs are the sources, headers and build files.
	inputs []string
	// libraries are the shared ones.
	libraries []string
	notes     []string
}

var (
	buildFile = regexp.MustCompile(`(?i)^((gnu)?makefile(\..*)?|cmakelists\.txt|cmake(user)?presets\.json|configure|meson\.build|` +
		`meson_options\.txt|sconstruct|sconscript)$|\.(mk|mak|make|cmake|ninja|ac|am|in|m4|y|yy|l|ll|def|proto)$`)
	sharedLibrary = regexp.MustCompile(`\.(so(\.[\d.]+)?|dylib)$`)
)

// takeSurvey passes over the ignored folders, and hidden ones other than libtool's.
func takeSurvey(ctx context.Context, folders, ignore []string) (survey, error) {
	var s survey
	for _, top := range folders {
		err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case os.IsPermission(err), os.IsNotExist(err): // no build can have read it
				return nil
			case err != nil:
				return err
			case path == top:
				return nil
			case !entry.IsDir():
				s.add(path, path[len(top):])
				return nil
			case slices.Contains(ignore, path), entry.Name()[0] == '.' && entry.Name() != ".libs":
				return filepath.SkipDir
			}
			return ctx.Err()
		})
		if err != nil {
			return survey{}, err
		}
	}
	return survey{sortedSet(s.inputs), sortedSet(s.libraries), sortedSet(s.notes)}, nil
}

func (s *survey) add(path, below string) {
	name := filepath.Base(path)
	switch l := languageOf(name); {
	case filepath.Ext(name) == ".gcno":
		s.notes = append(s.notes, path)
	case sharedLibrary.MatchString(name):
		s.libraries = append(s.libraries, path)
	case name[0] == '.', strings.Contains(below, "/CMakeFiles/"): // editors' and CMake's own
	case (l != unknown && l != linkerInput || buildFile.MatchString(name)) && pathname.IsFile(path):
		s.inputs = append(s.inputs, path)
	}
}

var (
	// A recipe names outputs and test data as well, so only other lines count.
	recipeOrComment = regexp.MustCompile(`(?m)^\t.*|#.*`)
	pathWord        = regexp.MustCompile(`(?:\$[({]\w+[)}]/)?([\w./+-]+)`)
	// notInput is what builds make, and covpipe's own pipeline files.
	notInput = regexp.MustCompile(`\.(o|a|d|gcno|gcda|gcov|log|ya?ml)$`)
)

// mentioned lists the files that a script or a Makefile in dir names, such as
// the table that a source is generated from.
func mentioned(script, dir string) []string {
	var words []string
	for _, found := range pathWord.FindAllStringSubmatch(script, -1) {
		words = append(words, pathname.Abs(dir, found[1]))
	}
	return slices.DeleteFunc(sortedSet(words), func(path string) bool {
		return notInput.MatchString(path) || !pathname.IsFile(path) || isLinked(path)
	})
}

func isMakefile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasSuffix(name, "makefile") || filepath.Ext(name) == ".mk"
}

// withMentioned adds to inputs the files that the build files among them name.
func withMentioned(inputs []string) ([]string, error) {
	all := slices.Clone(inputs)
	for _, path := range inputs {
		if !isMakefile(path) && !strings.EqualFold(filepath.Base(path), "CMakeLists.txt") {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if isMakefile(path) {
			data = recipeOrComment.ReplaceAll(data, nil)
		}
		all = append(all, mentioned(string(data), filepath.Dir(path))...)
	}
	return all, nil
}

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)`)

// withIncluded adds to files the project's headers that they seem to include.
// It serves where no wrapper saw the compiler's own list.
func (s survey) withIncluded(files []string) []string {
	for i := 0; i < len(files); i++ {
		code, _ := os.ReadFile(files[i]) // a generated source may be gone
		for _, found := range includeLine.FindAllSubmatch(code, -1) {
			if path := s.findHeader(string(found[1]), filepath.Dir(files[i])); path != "" && !slices.Contains(files, path) {
				files = append(files, path)
			}
		}
	}
	return files
}

func (s survey) findHeader(name, includerDir string) string {
	if beside := pathname.Abs(includerDir, name); pathname.IsFile(beside) {
		return beside
	}
	if paths := endingIn(s.inputs, name); len(paths) == 1 {
		return paths[0]
	}
	return ""
}

// endingIn picks the paths whose last elements are name.
func endingIn(paths []string, name string) []string {
	var picked []string
	name = "/" + name
	for _, path := range paths {
		if strings.HasSuffix(path, name) {
			picked = append(picked, path)
		}
	}
	return picked
}
