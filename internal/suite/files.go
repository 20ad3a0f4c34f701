package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"covpipe/internal/glob"
	"covpipe/internal/pathname"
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
	// Known, unless nil, remembers the files that ReadFiles has read, so that a second pass reads none again.
	Known map[string]Content
}

// Content is what a test holds of its file.
type Content struct {
	digest string
	size   int64
}

// ReadFiles yields a test for each file of a set, sorted by name. A name is the path below the folder, or below the
// glob's fixed beginning.
func ReadFiles(ctx context.Context, files FileSet) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		return files.each(ctx, func(path, name string) (err error) {
			content, known := files.Known[path]
			if !known {
				content.digest, content.size, err = pathname.Digest(pathname.Abs(files.Root, path))
			}
			if err != nil {
				return err
			}
			if files.Known != nil {
				files.Known[path] = content
			}
			return emit(Test{Name: name, Source: path, File: path, FileDigest: content.digest, Size: content.size})
		})
	})
}

// each visits every file once, with its path as its pattern spells it, and its name below that pattern's beginning.
func (s FileSet) each(ctx context.Context, visit func(path, name string) error) error {
	seen, usedExcludes := map[string]bool{}, map[string]bool{}
	visited := false
	for _, pattern := range s.Patterns {
		base, names, err := findCorpus(ctx, s.Root, pattern, s.Ignore)
		if err != nil {
			return err
		}
		for _, name := range names {
			path := filepath.Join(base, name)
			if seen[path] || s.excludes(path, usedExcludes) {
				continue
			}
			if len(s.Patterns) > 1 {
				seen[path] = true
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

// findCorpus returns the folder that a corpus starts in, and its files' names there.
func findCorpus(ctx context.Context, root, pattern string, ignore []string) (base string, names []string, err error) {
	found, err := glob.Search{Root: root, Pattern: pattern, Tree: true, HiddenFiles: true, Ignore: ignore, Limit: MaxTests}.Find(ctx)
	switch {
	case errors.Is(err, glob.ErrIgnored):
		return "", nil, fmt.Errorf("%s lies in the workdir or the output folder, whose files covpipe replaces; "+
			"copy the tests elsewhere, or publish to another folder", pattern)
	case errors.Is(err, glob.ErrTooMany):
		return "", nil, errTooMany
	case err != nil:
		return "", nil, err
	case len(found.Files) == 0:
		return "", nil, whyNoFiles(root, pattern, found)
	case len(found.Skipped) > 0:
		warning.Addf(ctx, "%s: left out %s", pattern, text.Some(found.Skipped, 5))
	}
	return found.Base, found.Files, nil
}

func whyNoFiles(root, pattern string, found glob.Matches) error {
	switch {
	case len(found.Folders) > 0 && found.Base != pattern && !strings.Contains(pattern, "**"):
		return fmt.Errorf("%s matches only folders; write %s for the files in them", pattern, path.Join(pattern, "**"))
	case len(found.Skipped) > 0:
		return fmt.Errorf("%s holds no tests; left out: %s", pattern, text.Some(found.Skipped, 5))
	case found.Base == pattern:
		return fmt.Errorf("%s holds no tests: there is no file in it", pattern)
	case !strings.ContainsAny(pattern, "*?[{"):
		return fmt.Errorf("%s does not exist; paths are relative to %s", pattern, root)
	}
	return fmt.Errorf("no file matches %s", pattern)
}
