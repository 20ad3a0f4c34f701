package build

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// A model is what CMake's file API says of a configured tree.
type model struct {
	programs []target
	// libraries are the files of shared libraries and modules.
	libraries []string
	// files are the scripts that configuring read, other than CMake's own.
	files []string
}

// A target is a program that CMake can build.
type target struct {
	name, file string
	// path is the file's, within the tree.
	path string
}

const (
	fileAPI      = ".cmake/api/v1"
	targetsQuery = "codemodel-v2"
	filesQuery   = "cmakeFiles-v1"
)

func askForModel(tree string) error {
	queries := filepath.Join(tree, fileAPI, "query")
	return errors.Join(writeFile(filepath.Join(queries, targetsQuery), "", 0o666), writeFile(filepath.Join(queries, filesQuery), "", 0o666))
}

// A reply has the fields that are used of every kind of answer.
type reply struct {
	Reply          map[string]struct{ JSONFile string }
	Configurations []struct{ Targets []struct{ JSONFile string } }
	Name, Type     string
	Artifacts      []struct{ Path string }
	Paths          struct{ Source string }
	Inputs         []struct {
		Path                 string
		IsCMake, IsGenerated bool
	}
}

// A replyReader keeps its first error.
type replyReader struct {
	dir string
	err error
}

func (r *replyReader) read(name string) (answer reply) {
	if r.err == nil {
		var data []byte
		if data, r.err = os.ReadFile(filepath.Join(r.dir, name)); r.err == nil {
			r.err = json.Unmarshal(data, &answer)
		}
	}
	return answer
}

func readModel(tree string) (model, error) {
	r := replyReader{dir: filepath.Join(tree, fileAPI, "reply")}
	indexes, err := doublestar.Glob(os.DirFS(r.dir), "index-*.json")
	if err != nil || len(indexes) == 0 {
		return model{}, errors.Join(err, errors.New("no index in "+r.dir))
	}
	index := r.read(slices.Max(indexes)).Reply

	var m model
	scripts := r.read(index[filesQuery].JSONFile)
	for _, input := range scripts.Inputs {
		if !input.IsCMake && !input.IsGenerated {
			m.files = append(m.files, pathname.Abs(scripts.Paths.Source, input.Path))
		}
	}
	// A generator with several configurations builds the first by default.
	if configurations := r.read(index[targetsQuery].JSONFile).Configurations; len(configurations) > 0 {
		for _, listed := range configurations[0].Targets {
			m.add(tree, r.read(listed.JSONFile))
		}
	}
	slices.SortFunc(m.programs, func(a, b target) int { return strings.Compare(a.name, b.name) })
	return m, r.err
}

func (m *model) add(tree string, t reply) {
	if len(t.Artifacts) == 0 {
		return
	}
	file := pathname.Abs(tree, t.Artifacts[0].Path)
	switch t.Type {
	case "EXECUTABLE":
		m.programs = append(m.programs, target{name: t.Name, file: file, path: pathname.Short(tree, file)})
	case "SHARED_LIBRARY", "MODULE_LIBRARY":
		m.libraries = append(m.libraries, file)
	}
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

func listTargets(targets []target) string {
	var paths []string
	for _, t := range targets {
		paths = append(paths, t.path)
	}
	return text.Some(paths, 10)
}
