package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// FileSet is the files that a user names as tests.
type FileSet struct {
	Root string
	// Patterns are folders or globs. Exclude holds globs too, and one without a slash also matches a file's own name.
	Patterns, Exclude []string
	// Ignore lists folders that are never entered.
	Ignore []string
	// Layer holds the files that the build has made, which count too.
	Layer sandbox.Layer
}

// locator leads to the build's own version of a file, where there is one. It looks only in the folders that the build wrote to.
func (s FileSet) locator() func(path string) string {
	written := map[string]bool{}
	return func(path string) string {
		folder, _ := filepath.Split(path)
		if _, known := written[folder]; !known {
			written[folder] = s.Layer.Dir != "" && pathname.IsDir(s.Layer.Dir+pathname.Abs(s.Root, folder))
		}
		if !written[folder] {
			return path
		}
		if made := s.Layer.Dir + pathname.Abs(s.Root, path); pathname.IsFile(made) {
			return pathname.Short(s.Root, made)
		}
		return path
	}
}

// each visits every file once, with its path as its pattern spells it, and its name below the folder that holds all the patterns.
func (s FileSet) each(ctx context.Context, visit func(path, name string) error) error {
	found, top := make([]glob.Matches, len(s.Patterns)), ""
	for i, pattern := range s.Patterns {
		var err error
		if found[i], err = s.find(ctx, pattern); err != nil {
			return err
		}
		base := pathname.Abs(s.Root, found[i].Base)
		for top = cmp.Or(top, base); !pathname.Within(base, top); {
			top = filepath.Dir(top)
		}
	}
	seen, usedExcludes := map[string]bool{}, map[string]bool{}
	visited := false
	for _, matches := range found {
		folder := pathname.Rel(top, pathname.Abs(s.Root, matches.Base))
		for _, name := range matches.Files {
			path := filepath.Join(matches.Base, name)
			if len(found) > 1 {
				name = filepath.Join(folder, name)
				if seen[name] {
					continue
				}
				seen[name] = true
			}
			if s.excludes(path, usedExcludes) {
				continue
			}
			visited = true
			if err := cmp.Or(ctx.Err(), visit(path, name)); err != nil {
				return err
			}
		}
	}
	if !visited {
		return fmt.Errorf("%s holds no tests: every file is excluded", strings.Join(s.Patterns, ", "))
	}
	for _, pattern := range s.Exclude {
		if !usedExcludes[pattern] {
			warning.Addf(ctx, "%q excludes no test; paths are relative to the pipeline file", pattern)
		}
	}
	return nil
}

// excludes tries every pattern, and notes in used those that match.
func (s FileSet) excludes(path string, used map[string]bool) (excluded bool) {
	for _, pattern := range s.Exclude {
		absolute, clean := pathname.Abs(s.Root, path), filepath.Clean(pattern)
		if glob.Covers(clean, pathname.Rel(s.Root, absolute)) || glob.Covers(clean, absolute) || glob.Covers(clean, filepath.Base(path)) {
			excluded, used[pattern] = true, true
		}
	}
	return excluded
}

// find adds to the files of a pattern those that the build has made.
func (s FileSet) find(ctx context.Context, pattern string) (glob.Matches, error) {
	found, err := findCorpus(ctx, s.Root, pattern, s.Ignore)
	if s.Layer.Dir == "" || filepath.IsAbs(pattern) {
		return found, err
	}
	// Mostly the build has made none.
	made, madeErr := findCorpus(ctx, s.Layer.Dir+s.Root, pattern, nil)
	if madeErr != nil {
		return found, err
	}
	if err == nil {
		found.Files = lists.SortedSet(append(found.Files, made.Files...))
		made = found
	}
	return made, nil
}

// findCorpus returns the folder that a corpus starts in, and its files' names there.
func findCorpus(ctx context.Context, root, pattern string, ignore []string) (glob.Matches, error) {
	found, err := glob.Search{Root: root, Pattern: pattern, Tree: true, HiddenFiles: true, Ignore: ignore, Limit: MaxTests}.Find(ctx)
	switch {
	case errors.Is(err, glob.ErrIgnored):
		return found, fmt.Errorf("%s lies in the workdir or the output folder, whose files covpipe replaces; "+
			"copy the tests elsewhere, or publish to another folder", pattern)
	case errors.Is(err, glob.ErrTooMany):
		return found, errTooMany
	case err != nil:
		return found, err
	case len(found.Files) == 0 && len(found.Folders) > 0 && found.Base != pattern && !strings.HasSuffix(pattern, "**"):
		return findCorpus(ctx, root, path.Join(pattern, "**"), ignore)
	case len(found.Files) == 0:
		return found, whyNoFiles(root, pattern, found)
	}
	// AFL keeps these hidden folders, and nobody needs to hear of them.
	skipped := slices.DeleteFunc(found.Skipped, func(entry string) bool {
		return strings.Contains(entry, "queue/.state ") || strings.Contains("/"+entry, "/.synced ")
	})
	if len(skipped) > 0 {
		warning.Addf(ctx, "%s: left out %s", pattern, text.Some(skipped, 5))
	}
	found.Files = onlyQueues(found.Files)
	return found, nil
}

func whyNoFiles(root, pattern string, found glob.Matches) error {
	switch {
	case len(found.Skipped) > 0:
		return fmt.Errorf("%s holds no tests; left out: %s", pattern, text.Some(found.Skipped, 5))
	case found.Base == pattern:
		return fmt.Errorf("%s holds no tests: there is no file in it", pattern)
	case !strings.ContainsAny(pattern, "*?[{"):
		return fmt.Errorf("%s does not exist; paths are relative to %s", pattern, root)
	}
	return fmt.Errorf("no file matches %s", pattern)
}
