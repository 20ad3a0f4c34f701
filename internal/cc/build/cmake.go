package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/glob"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
)

// CMake builds a CMake project.
type CMake Project

// Build configures and builds the project in the job's cache.
func (c CMake) Build(ctx context.Context, job Job) (*Result, error) {
	b, err := startProject(ctx, job, FromCMake, c.Settings, c.variable("CMAKE_C_COMPILER"), c.variable("CMAKE_CXX_COMPILER"))
	if err != nil {
		return nil, err
	}
	return b.buildInTree(ctx, Project(c), c, "CMakeLists.txt")
}

// variable gives the value of the last -DNAME=value or -DNAME:TYPE=value.
func (c CMake) variable(name string) string {
	value := ""
	for _, arg := range c.Args {
		definition, given, _ := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		if defined, _, _ := strings.Cut(definition, ":"); strings.TrimSpace(defined) == name {
			value = given
		}
	}
	return value
}

// CMake's file API answers the queries that it finds as empty files in the tree.
const (
	fileAPI      = ".cmake/api/v1"
	targetsQuery = "codemodel-v2"
	scriptsQuery = "cmakeFiles-v1"
)

// configure runs CMake every time, so that file(GLOB) sees new sources.
func (c CMake) configure(ctx context.Context, t *tree, forget bool) error {
	if err := checkCMake(ctx); err != nil {
		return err
	}
	queries := filepath.Join(t.dir, fileAPI, "query")
	err := errors.Join(writeFile(filepath.Join(queries, targetsQuery), nil), writeFile(filepath.Join(queries, scriptsQuery), nil))
	if forget {
		err = errors.Join(err, os.RemoveAll(filepath.Join(t.dir, "CMakeCache.txt")))
	}
	if err != nil {
		return err
	}
	words := slices.Concat([]string{"cmake", "--no-warn-unused-cli"}, c.Args, []string{"-S", t.source, "-B", t.dir})
	// Compilers that the arguments name are behind the wrappers already. Otherwise CC and CXX lead there.
	if cc, cxx := t.wrappers.Names(); c.variable("CMAKE_C_COMPILER")+c.variable("CMAKE_CXX_COMPILER") != "" {
		words = append(words,
			"-DCMAKE_C_COMPILER="+filepath.Join(t.wrappers.Dir, cc), "-DCMAKE_CXX_COMPILER="+filepath.Join(t.wrappers.Dir, cxx))
	}
	return t.run(ctx, "configuring with CMake", words...)
}

func (c CMake) describe(t *tree) (model, error) {
	m, err := c.readModel(t.dir)
	if err != nil {
		return m, fmt.Errorf("CMake did not describe its targets: %w", err)
	}
	return m, nil
}

// oldestCMake is the first to build several targets in one call. The file API is one version older.
var oldestCMake = []int{3, 15}

func checkCMake(ctx context.Context) error {
	answer, err := subprocess.Command{Words: []string{"cmake", "--version"}}.Output(ctx)
	version := make([]int, 2)
	if _, scanErr := fmt.Sscanf(string(answer), "cmake version %d.%d", &version[0], &version[1]); scanErr != nil {
		return err
	}
	if slices.Compare(version, oldestCMake) < 0 {
		return fmt.Errorf("CMake %d.%d is too old; install version %d.%d or later", version[0], version[1], oldestCMake[0], oldestCMake[1])
	}
	return nil
}

func (c CMake) build(ctx context.Context, t *tree, m model, targets []target) error {
	words := []string{"cmake", "--build", t.dir, "--parallel", strconv.Itoa(t.workers())}
	if m.config != "" {
		words = append(words, "--config", m.config)
	}
	words = append(words, "--target", "all")
	for _, target := range targets {
		words = append(words, target.name)
	}
	return t.run(ctx, "building with CMake", words...)
}

// A reply has the fields that are used of every kind of answer.
type reply struct {
	Reply          map[string]struct{ JSONFile string }
	Configurations []configuration
	Name, Type     string
	Artifacts      []struct{ Path string }
	Paths          struct{ Source string }
	Inputs         []struct {
		Path                 string
		IsCMake, IsGenerated bool
	}
}

type configuration struct {
	Name    string
	Targets []struct{ JSONFile string }
}

func (c CMake) readModel(tree string) (m model, err error) {
	dir := filepath.Join(tree, fileAPI, "reply")
	indexes, err := glob.Files(dir, []string{"index-*.json"})
	if err != nil {
		return m, err
	}
	read := func(name string) (answer reply) {
		err = cmp.Or(err, ReadJSON(sandbox.Layer{}, filepath.Join(dir, name), &answer))
		return answer
	}
	index := read(slices.Max(indexes)).Reply
	scripts := read(index[scriptsQuery].JSONFile)
	for _, input := range scripts.Inputs {
		if !input.IsCMake && !input.IsGenerated {
			m.scripts = append(m.scripts, pathname.Abs(scripts.Paths.Source, input.Path))
		}
	}
	chosen := c.choose(read(index[targetsQuery].JSONFile).Configurations)
	m.config = chosen.Name
	for _, listed := range chosen.Targets {
		switch t := read(listed.JSONFile); {
		case len(t.Artifacts) == 0:
		case t.Type == "EXECUTABLE":
			file := pathname.Abs(tree, t.Artifacts[0].Path)
			m.programs = append(m.programs, target{name: t.Name, file: file, path: pathname.Short(tree, file)})
		case t.Type == "SHARED_LIBRARY", t.Type == "MODULE_LIBRARY":
			m.libraries = append(m.libraries, pathname.Abs(tree, t.Artifacts[0].Path))
		}
	}
	return m, err
}

// choose picks among the configurations of a generator that has several: the one that the arguments name, or else the first.
func (c CMake) choose(all []configuration) configuration {
	wanted := cmp.Or(c.variable("CMAKE_DEFAULT_BUILD_TYPE"), c.variable("CMAKE_BUILD_TYPE"))
	if len(all) == 0 {
		return configuration{}
	}
	return all[max(0, slices.IndexFunc(all, func(one configuration) bool { return strings.EqualFold(one.Name, wanted) }))]
}
