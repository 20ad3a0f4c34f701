// Package build compiles a program with coverage counters. Each way to build is
// a Builder with a file of its own: Recipe, Command, CMake and Meson.
package build

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// System names the Builder that made a program.
type System string

// The systems.
const (
	FromSources System = "sources"
	FromCommand System = "command"
	FromCMake   System = "cmake"
	FromMeson   System = "meson"
)

// Program is an instrumented build. Its paths are absolute.
type Program struct {
	System System
	// Root is the project's folder, where the pipeline file is.
	Root string
	// Tree is the build folder that covpipe configured, or else where the build
	// command ran. It is empty for a list of sources.
	Tree string
	// Layer is what the build has changed outside the workdir. The paths here are the usual ones, so covpipe opens them through it.
	Layer sandbox.Layer
	// Origins are the other paths that the project had when some of its objects were compiled.
	Origins []string
	// Config is the configuration that CMake built, such as Debug. It may be empty.
	Config string
	// Binaries are the programs that tests run; most builds have one.
	Binaries []string
	// Libraries are the instrumented shared libraries that tests may load.
	Libraries []string
	// FuzzTargets are the binaries whose main is covpipe's driver.
	FuzzTargets []string
	// Unlinked are the sources that were compiled, but that none of the binaries and libraries holds.
	Unlinked []string
	// Objects are in an order that does not depend on where the project is.
	Objects []Object

	Compiler toolchain.Compiler
	Gcov     toolchain.Gcov
	// SystemDirs hold the headers of the compiler and of covpipe.
	SystemDirs []string

	// Recipe is set for a list of sources.
	Recipe *Recipe
	// Units and Links are the commands that made the binaries and the libraries.
	Units []record.Unit
	Links []record.Link
	// Digests holds the SHA-256 of each of Files, as it was compiled.
	Digests map[string]string
	// Removed maps each of Files that the build generated and then removed to covpipe's copy of it.
	Removed map[string]string
	// Setup identifies all else that decides the programs, and so stays the same when
	// a source is edited. It is empty if some of the commands are not known.
	Setup string
}

// Object is one instrumented translation unit.
type Object struct {
	// Notes is covpipe's own copy of the unit's .gcno file.
	Notes string
	// Counters is the path of the .gcda file that is compiled into the program.
	Counters string
	// Dir is where the compiler ran. Clang's notes do not say.
	Dir string
	// Holder is the program or library that holds the unit. It is empty if several do, or for a list of sources.
	Holder string
	// Code is that of the one among Units that it was compiled as. It is empty if that is not known.
	Code string
}

// Files lists the program's sources and headers, each once and sorted. The system's headers are left out.
func (p *Program) Files() []string {
	var files []string
	for _, u := range p.Units {
		files = append(files, u.Files...)
	}
	return lists.SortedSet(files)
}

// Sandbox says what the program's processes are to find.
func (p *Program) Sandbox() sandbox.Spec {
	return sandbox.Spec{Root: p.Root, Folders: []string{p.Tree}, Layer: p.Layer}
}

// Usual gives today's path of a file that the compiler has named, in its notes or in the code.
func (p *Program) Usual(path string) string {
	path = sandbox.OffSite(path)
	root := ""
	for _, known := range append([]string{p.Root}, p.Origins...) {
		if len(known) > len(root) && pathname.Within(path, known) {
			root = known
		}
	}
	if root == "" {
		return path
	}
	return p.Root + path[len(root):]
}

// isSystem reports whether a file is one of the compiler's headers. A project's own files are not, even within a system folder.
func (p *Program) isSystem(file string) bool {
	return slices.ContainsFunc(p.SystemDirs, func(dir string) bool {
		return pathname.Within(file, dir) && (!pathname.Within(p.Root, dir) || !pathname.Within(file, p.Root))
	})
}

// ReadJSON reads a file in which a build tool describes a build that lies in this layer.
func ReadJSON(layer sandbox.Layer, path string, into any) error {
	data, err := os.ReadFile(layer.Find(path))
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(layer.Usual(string(data))), into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
