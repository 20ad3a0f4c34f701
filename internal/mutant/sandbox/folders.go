package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// systemFolders are no part of a project, unless its root lies in one.
var systemFolders = []string{"/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/run", "/sbin", "/sys", "/usr"}

// foldersOf lists the project's root, and each folder outside it that holds a source or a file that a test names.
// None lies in another.
func foldersOf(config measure.Config, tests []suite.Test) []string {
	program := config.Program
	folders := []string{program.Root}
	seen := map[string]bool{}
	add := func(dir, path string) {
		path = pathname.Abs(dir, path)
		if pathname.Within(path, systemFolders...) && !pathname.Within(path, program.Root) {
			return
		}
		if pathname.IsFile(path) {
			path = filepath.Dir(path)
		}
		if seen[path] {
			return
		}
		seen[path] = true
		// A link in the project may lead out of it.
		path = pathname.Resolved(path)
		if pathname.Within(path, folders...) || pathname.Within(path, systemFolders...) {
			return
		}
		// The folder of temporary files is left out, since covpipe has to see its own files there as the tests do.
		if pathname.IsDir(path) && !pathname.Within(temporary(), path) {
			folders = append(slices.DeleteFunc(folders, func(folder string) bool { return pathname.Within(folder, path) }), path)
		}
	}
	dir := pathname.Abs(program.Root, config.Settings.Dir)
	for _, path := range append(program.Files(), dir, program.Tree) {
		add(program.Root, path)
	}
	for _, t := range tests {
		add(program.Root, t.File)
		add(dir, t.StdinFile)
		for _, step := range t.Steps() {
			for _, word := range slices.Concat(step.Argv(), config.Settings.Args, []string{step.Dir}) {
				if strings.Contains(word, "/") {
					add(pathname.Abs(dir, step.Dir), word[strings.IndexByte(word, '=')+1:])
				}
			}
		}
	}
	return folders
}
