package build

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// A survey sorts the files that a build has used. They tell what it made, and what it might have missed.
type survey struct {
	// Sources and Notes are keyed by base name.
	Sources, Notes map[string][]string
	// Libraries are the shared ones.
	Libraries, Programs []string
}

// takeSurvey passes over what the build only read outside the project.
func (b *projectBuild) takeSurvey(log sandbox.Log, layer sandbox.Layer) survey {
	paths := layer.Files()
	for _, a := range log {
		if a.Kind == sandbox.Unseen {
			paths = append(paths, b.projectFiles()...)
		} else if pathname.Within(a.Name, append(layer.Folders, b.Root)...) || a.Kind == sandbox.Overwrote {
			paths = append(paths, a.Name)
		}
	}
	s := survey{Sources: map[string][]string{}, Notes: map[string][]string{}}
	for _, path := range lists.SortedSet(paths) {
		switch name, file := filepath.Base(path), layer.Find(path); {
		case pathname.Within(path, b.Ignore...), pathname.Within(path, string(b.wrappers.Support)), !pathname.IsFile(file):
		case filepath.Ext(name) == ".gcno":
			s.Notes[name] = append(s.Notes[name], path)
		case objfile.IsLibraryName(name):
			s.Libraries = append(s.Libraries, path)
		case strings.Contains(path, "/CMakeFiles/"): // These are CMake's own.
		case flags.LanguageOf(name).Measured():
			s.Sources[name] = append(s.Sources[name], path)
		case objfile.IsProgram(file):
			s.Programs = append(s.Programs, path)
		}
	}
	return s
}

func (b *projectBuild) projectFiles() (paths []string) {
	_ = filepath.WalkDir(b.Root, func(path string, entry fs.DirEntry, err error) error { // No build can have read what this cannot.
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || slices.Contains(b.Ignore, path)) {
			return fs.SkipDir
		}
		paths = append(paths, path)
		return nil
	})
	return paths
}

// isProduct reports whether a file of the user's may have come from a compiler. The instrumented build must make it anew.
func isProduct(path string) bool {
	byName := slices.Contains([]string{".o", ".obj", ".lo", ".a", ".la", ".gch", ".pch"}, filepath.Ext(path)) || objfile.IsLibraryName(path)
	return byName && pathname.IsFile(path) || objfile.IsProgram(path)
}
