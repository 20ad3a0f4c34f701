package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"covpipe/internal/cause"
	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/pathname"
)

// Builder makes a program with counters. It is asked on every run, and does only
// the work that is needed. The result holds the commands that made the program,
// from which package variant builds it again with other sources.
type Builder interface {
	Build(context.Context, Job) (*Result, error)
}

// The kinds of error that a change of settings may mend.
var (
	ErrBinary     = errors.New("a named program was not made")
	ErrFlags      = errors.New("the flags spoil the compiler's output")
	ErrNoProject  = errors.New("the project's build file is missing")
	ErrConditions = errors.New("the compiler cannot count conditions")
	ErrNoProgram  = errors.New("the build made no program")
)

// Job says where a build happens.
type Job struct {
	// Root is the project's folder, with links resolved.
	Root string
	// Dir is a new, empty folder that is kept with the result and never moved.
	Dir string
	// Cache is a folder that lasts from run to run, for objects, build trees and the wrappers.
	Cache string
	// Ignore lists folders that hold nothing of the project's.
	Ignore []string
	// Gcov overrides the search for the compiler's gcov.
	Gcov string
	// Force makes anew what covpipe itself has cached. CMake and Meson still choose what to compile.
	Force bool
	// Jobs is how many compilers run at once; zero means one for each core.
	Jobs int
	// Progress may be nil, and may be called from many goroutines.
	Progress func(done, total int)
}

// Settings are the user's choices for the compiler.
type Settings struct {
	// Compiler is a command. If it is empty, CC and CXX count, or whichever compiler the build calls.
	Compiler string
	// Flags and LinkFlags come after the build's own, and after covpipe's.
	Flags, LinkFlags []string
	// Conditions adds counters for the outcomes of conditions.
	Conditions bool
}

// expanded reads the response files among the flags, so that an edit of one counts as a change of flags.
func (s Settings) expanded(root string) Settings {
	s.Flags, s.LinkFlags = flags.Expand(root, s.Flags), flags.Expand(root, s.LinkFlags)
	return s
}

// Result is a program, and what tells it from others.
type Result struct {
	Program *Program
	// Identity changes when the program or its sources do. It is equal in copies of the project.
	Identity string
	// Read lists the files that are known to have gone in, or that would if they existed. It serves to say why a build is out of date.
	Read []string
}

// buildVariables are those that make, configure and CMake take from the environment.
var buildVariables = []string{
	"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "LIBS", "PKG_CONFIG_PATH",
	"CMAKE_BUILD_TYPE", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE",
}

// Variables gives the usual variables of builds that are set, by their names with a $ in front.
func Variables() map[string]string {
	set := map[string]string{}
	for _, name := range slices.Concat(buildVariables, record.Variables) {
		if value := variable(name); value != "" {
			set["$"+name] = value
		}
	}
	return set
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (j Job) workers() int { return cmp.Or(max(j.Jobs, 0), runtime.GOMAXPROCS(0)) }

// userFlags leaves out those that covpipe overrules.
func userFlags(words []string) flags.List {
	return flags.Parse(words...).Measurable().Without(flags.Outputs...).Without(flags.Coverage...)
}

var (
	unknownConditions = regexp.MustCompile(`(unrecognized|unknown) .*` + flags.Conditions)
	missingHeader     = regexp.MustCompile(wrapper.FuzzerHeader + `(: No such file|' file not found)`)
)

// explain says what to install, if the output of a failed build shows that a tool is lacking.
func explain(failure error, output []byte) error {
	switch {
	case unknownConditions.Match(output):
		return cause.Errorf(ErrConditions, "only GCC 14 and later count conditions, and the build uses another compiler: "+
			"install the package gcc-14 (g++-14 for C++), or gxx_linux-64 from conda-forge")
	case missingHeader.Match(output):
		return fmt.Errorf("%w\n%s comes with Clang's runtime: install the package libclang-rt-dev "+
			"(compiler-rt outside Debian and Ubuntu), and covpipe lends it to any compiler", failure, wrapper.FuzzerHeader)
	}
	return failure
}

// tools are what belongs to a compiler. Asking for them takes four processes, so the cache keeps the answer.
type tools struct {
	Gcov       toolchain.Gcov
	SystemDirs []string
	// Key identifies the question, and the files of the compiler and of its gcov.
	Key string
}

// newProgram finds the tools that belong to a compiler.
func (j Job) newProgram(ctx context.Context, compiler toolchain.Compiler, support wrapper.Support) (p *Program, err error) {
	key := func(gcov toolchain.Gcov) string {
		return fmt.Sprint(j.Root, j.Gcov, os.Getenv("PATH"), record.Env(), compiler,
			record.Modified(compiler.Command[0]).UTC(), record.Modified(gcov.Command[0]).UTC())
	}
	path := filepath.Join(j.Cache, "tools")
	t := record.Load[tools](path)
	if t == nil || j.Force || len(t.Gcov.Command) == 0 || t.Key != key(t.Gcov) {
		t = &tools{}
		if t.Gcov, err = toolchain.FindGcov(ctx, compiler, j.Gcov, j.Root); err != nil {
			return nil, err
		}
		if t.SystemDirs, err = compiler.SystemDirs(ctx); err != nil {
			return nil, err
		}
		t.Key = key(t.Gcov)
		err = record.Save(path, t)
	}
	return &Program{Root: j.Root, Compiler: compiler, Gcov: t.Gcov, SystemDirs: append(t.SystemDirs, string(support))}, err
}

var oddCharacters = regexp.MustCompile(`[^\w-]+`)

// safeName reduces a file's name to characters that no compiler or coverage runtime will interpret.
func safeName(path string) string {
	return fmt.Sprintf("%.60s", oddCharacters.ReplaceAllString(stem(path), "_"))
}

// stem is a file's name without its folder and extension.
func stem(path string) string { return pathname.WithExt(filepath.Base(path), "") }

// addObject copies a unit's notes into the job's folder, since the next build overwrites them.
func (j Job) addObject(p *Program, source string, notes []byte, o Object) error {
	o.Notes = filepath.Join(j.Dir, "obj", fmt.Sprintf("%d-%s.gcno", len(p.Objects)+1, safeName(source)))
	p.Objects = append(p.Objects, o)
	return writeFile(o.Notes, notes)
}

// writeFile also makes the folders above the file.
func writeFile(path string, content []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
}
