package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
)

func (p Project) cmakeSource(root string) string {
	source := pathname.Abs(root, p.CMakeSource)
	if filepath.Base(source) == "CMakeLists.txt" {
		return filepath.Dir(source)
	}
	return source
}

// cmakeVariable gives the value of the last -DNAME=value or -DNAME:TYPE=value.
func (p Project) cmakeVariable(name string) string {
	value := ""
	for _, arg := range p.CMakeArgs {
		definition, given, _ := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		if defined, _, _ := strings.Cut(definition, ":"); strings.TrimSpace(defined) == name {
			value = given
		}
	}
	return value
}

// A cmakeTree is a build folder that is used again while it can be trusted.
type cmakeTree struct {
	dir, source string
	// settings stands for all that CMake's cache would remember.
	settings string
}

// seal is a file that holds the settings. It is absent while a build runs, so
// a kill leaves a tree that is thrown away.
func (t cmakeTree) seal() string { return filepath.Join(t.dir, "covpipe-settings-v1") }

func (t cmakeTree) sealed() bool {
	settings, err := os.ReadFile(t.seal())
	return err == nil && string(settings) == t.settings
}

func (b *projectBuild) withCMake(ctx context.Context) (*Result, error) {
	t := cmakeTree{dir: filepath.Join(pathname.Resolved(b.Cache), "cmake"), source: b.cmakeSource(b.Root)}
	if !pathname.IsFile(filepath.Join(t.source, "CMakeLists.txt")) {
		return nil, fmt.Errorf("there is no CMakeLists.txt in %s; name its folder in instrument.cmake.source", t.source)
	}
	cmake, err := exec.LookPath("cmake")
	if err != nil {
		return nil, errors.New("cmake was not found; install it, or add its folder to PATH")
	}
	t.settings = digest(append([]string{
		cmake, modified(cmake).UTC().String(), t.dir, t.source, b.wrappers.settings, fmt.Sprint(toolFacts(b.wrappers.compilers, b.Root)),
	}, b.CMakeArgs...)...)

	if t.sealed() {
		result, err := b.buildTree(ctx, t)
		if _, ok := errors.AsType[*leftoverError](err); !ok {
			return result, err
		}
		zerolog.Ctx(ctx).Info().Msg("CMake's tree holds old objects; building it afresh")
	}
	// The seal goes first, in case of a kill between the two.
	if err := errors.Join(os.RemoveAll(t.seal()), os.RemoveAll(t.dir)); err != nil {
		return nil, err
	}
	return b.buildTree(ctx, t)
}

func (b *projectBuild) buildTree(ctx context.Context, t cmakeTree) (*Result, error) {
	// CMake's cache would overrule the edited default of an option. The objects outlast it.
	cache := filepath.Join(t.dir, "CMakeCache.txt")
	if err := errors.Join(os.RemoveAll(t.seal()), os.RemoveAll(cache), askForModel(t.dir)); err != nil {
		return nil, err
	}
	// Configuring every time lets file(GLOB) see new sources.
	cc, cxx := b.wrappers.usualNames()
	err := b.run(ctx, "configuring with CMake", slices.Concat([]string{"cmake", "--no-warn-unused-cli"}, b.CMakeArgs, []string{
		"-S", t.source, "-B", t.dir,
		"-DCMAKE_C_COMPILER=" + filepath.Join(b.wrappers.dir, cc), "-DCMAKE_CXX_COMPILER=" + filepath.Join(b.wrappers.dir, cxx),
	})...)
	if err != nil {
		return nil, err
	}
	m, err := readModel(t.dir)
	if err != nil {
		return nil, fmt.Errorf("CMake did not describe its targets (that takes version 3.14 or later): %w", err)
	}
	// A program that the user names may be one that is left out of "all".
	words := []string{"cmake", "--build", t.dir, "--parallel", strconv.Itoa(b.workers()), "--target", "all"}
	for _, pattern := range b.Binaries {
		for _, target := range matchTargets(m.programs, pattern) {
			words = append(words, target.name)
		}
	}
	err = b.run(ctx, "building with CMake", words...)
	// A compile error leaves the tree sound; a signal may not.
	if exit, failed := errors.AsType[*exec.ExitError](err); err == nil || failed && exit.Exited() {
		err = errors.Join(err, os.WriteFile(t.seal(), []byte(t.settings), 0o666))
	}
	if err != nil {
		return nil, err
	}
	made, err := b.collect(ctx, t, m)
	if err != nil {
		return nil, err
	}
	return b.inspect(ctx, made)
}

// collect goes by CMake's list of targets, since the tree keeps those that were removed.
func (b *projectBuild) collect(ctx context.Context, t cmakeTree, m model) (product, error) {
	project, err := b.surveyAgain(ctx)
	if err != nil {
		return product{}, err
	}
	tree, err := takeSurvey(ctx, []string{t.dir}, nil)
	if err != nil {
		return product{}, err
	}
	made := product{
		tree: t.dir, named: len(b.Binaries) > 0,
		survey: survey{inputs: append(project.inputs, m.files...), libraries: m.libraries, notes: tree.notes},
	}
	if made.named {
		made.binaries, err = findBinaries(b.Binaries, []string{t.dir, b.Root}, m.programs)
		return made, err
	}
	for _, program := range m.programs {
		if isProgram(program.file) {
			made.binaries = append(made.binaries, program.file)
		}
	}
	if len(made.binaries) == 0 {
		return product{}, errors.New("CMake built no program; if an option turns the tests on, add it to instrument.cmake.args")
	}
	return made, nil
}
