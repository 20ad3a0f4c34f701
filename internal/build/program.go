// Package build compiles a program with coverage counters, from a list of
// sources or through the project's own build system.
package build

import "covpipe/internal/toolchain"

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
