// Package build compiles a program with coverage counters, from a list of
// sources or through the project's own build system.
package build

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/pathname"
)

// Program is an instrumented build. Its paths are absolute unless noted.
type Program struct {
	// Root is the project's folder, where the pipeline file is.
	Root string
	// Tree is the folder of a CMake build, or else where the build command ran.
	// It is empty for a list of sources.
	Tree string
	// Binaries are the programs that tests run; most builds have one.
	Binaries []string
	// Objects are in an order that does not depend on where the project is.
	Objects []Object

	Compiler toolchain.Compiler
	Gcov     toolchain.Gcov
	// SystemDirs are the compiler's own header folders.
	SystemDirs []string

	// Recipe is set for a list of sources, so that variants can be built alike.
	Recipe *Recipe
	// Includes holds, for each source that Recipe compiles, the files that it
	// read outside SystemDirs: itself and its headers.
	Includes map[string][]string
}

// Files lists, each once and sorted, the sources and headers of Includes.
func (p *Program) Files() []string {
	return sortedSet(slices.Concat(slices.Collect(maps.Values(p.Includes))...))
}

// isSystem allows for a project that itself lies in a system folder.
func (p *Program) isSystem(file string) bool {
	return pathname.Within(file, p.SystemDirs...) && !pathname.Within(file, p.Root)
}

// Object is one instrumented translation unit.
type Object struct {
	// Notes is covpipe's own copy of the unit's .gcno file.
	Notes string
	// Counters is the path of the .gcda file that is compiled into the program.
	Counters string
	// Dir is where the compiler ran. Clang's notes do not say.
	Dir string
}

// Recipe builds a program from a list of sources.
type Recipe struct {
	// Sources are relative to the root, or absolute.
	Sources []string
	// Compiler is a command; empty means CC or CXX, else gcc or g++.
	Compiler  string
	Flags     []string
	LinkFlags []string
}

// Job says where a build happens.
type Job struct {
	// Root is the project's folder, with links resolved.
	Root string
	// Dir is a new, empty folder that is kept with the result and never moved.
	Dir string
	// Cache is a folder that lasts from run to run, for CMake's tree and the wrappers.
	Cache string
	// Ignore lists folders that hold nothing of the project's.
	Ignore []string
	// Gcov overrides the search for the compiler's gcov.
	Gcov string
	// Jobs is how many compilers run at once; zero means one for each core.
	Jobs int
	// Progress may be nil, and may be called from many goroutines.
	Progress func(done, total int)
}

// Result is a program and what its freshness depends on.
type Result struct {
	Program *Program
	// Read lists every source, header and build file that went in, sorted.
	Read []string
	// Absent lists files that would go in if they existed.
	Absent []string
	// Made lists the binaries and libraries outside Job.Dir, sorted.
	Made []string
	// Identity tells apart the programs that a project's own build can make of the
	// same files, as with other flags. It is equal in copies of the project.
	Identity string
}

func (j Job) workers() int { return cmp.Or(max(j.Jobs, 0), runtime.GOMAXPROCS(0)) }

// newProgram finds the tools that belong to a compiler.
func (j Job) newProgram(ctx context.Context, compiler toolchain.Compiler) (*Program, error) {
	gcov, err := toolchain.FindGcov(ctx, compiler, j.Gcov, j.Root)
	if err != nil {
		return nil, err
	}
	systemDirs, err := compiler.SystemDirs(ctx)
	if err != nil {
		return nil, err
	}
	return &Program{Root: j.Root, Compiler: compiler, Gcov: gcov, SystemDirs: systemDirs}, nil
}
