package build

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/pathname"
)

// A survey lists the files below some folders that tell what a build made, and what it might have missed.
type survey struct {
	// sources and notes are keyed by base name.
	sources, notes map[string][]string
	// libraries are the shared ones, and code is the sources and the headers.
	libraries, code, programs, makefiles []string
}

// takeSurvey passes over the ignored folders, and over hidden ones other than libtool's.
// Programs are listed only on request, since that takes a look at every file.
func takeSurvey(ctx context.Context, folders, ignore []string, withPrograms bool) (survey, error) {
	s := survey{sources: map[string][]string{}, notes: map[string][]string{}}
	skip := map[string]bool{}
	for _, folder := range ignore {
		skip[pathname.Resolved(folder)] = true
	}
	walked := map[string]bool{}
	for _, top := range folders {
		err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case os.IsPermission(err), os.IsNotExist(err): // No build can have read it.
				return nil
			case err != nil:
				return err
			case !entry.IsDir():
				s.add(path, withPrograms && entry.Type().IsRegular())
				return nil
			case walked[path], path != top && (skip[path] || entry.Name()[0] == '.' && entry.Name() != ".libs"):
				return filepath.SkipDir
			}
			walked[path] = true
			return ctx.Err()
		})
		if err != nil {
			return survey{}, err
		}
	}
	slices.Sort(s.libraries)
	return s, nil
}

func (s *survey) add(path string, mayBeProgram bool) {
	switch name := filepath.Base(path); {
	case filepath.Ext(name) == ".gcno":
		s.notes[name] = append(s.notes[name], path)
	case objfile.IsLibraryName(name):
		s.libraries = append(s.libraries, path)
	case name[0] == '.', strings.Contains(path, "/CMakeFiles/"): // These are an editor's, or CMake's own.
	case flags.LanguageOf(name).Measured():
		s.sources[name], s.code = append(s.sources[name], path), append(s.code, path)
	case flags.LanguageOf(name) == flags.Header:
		s.code = append(s.code, path)
	case strings.HasSuffix(strings.ToLower(name), "makefile"), filepath.Ext(name) == ".mk":
		s.makefiles = append(s.makefiles, path)
	case mayBeProgram && objfile.IsProgram(path):
		s.programs = append(s.programs, path)
	}
}
