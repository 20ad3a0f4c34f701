package suite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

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
}

// Corpus is a set of files that have been read once, for their sizes and digests.
type Corpus struct {
	// blocks hold the files. One list of a million would be copied again and again as it grew.
	blocks   [][]corpusFile
	warnings []string
}

type corpusFile struct {
	path string
	// name is the path below the folder, or below the glob's fixed beginning.
	name    string
	sum     [sha256.Size]byte
	size    int64
	content string
}

// smallFile is the size up to which storing a file in the suite takes less time than opening it a second time.
const smallFile = 256

// Read reads the files, on all cores.
func (s FileSet) Read(ctx context.Context) (*Corpus, error) {
	const blockSize, readers = 256, 8
	c := &Corpus{}
	quiet, warnings := warning.Collect(zerolog.New(io.Discard).WithContext(ctx))
	err := s.each(quiet, func(path, name string) error {
		if len(c.blocks) == 0 || len(c.blocks[len(c.blocks)-1]) == blockSize {
			c.blocks = append(c.blocks, make([]corpusFile, 0, blockSize))
		}
		last := &c.blocks[len(c.blocks)-1]
		*last = append(*last, corpusFile{path: path, name: name})
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.warnings = warnings.All()
	// A reader often waits for the disk, so it pays to have more readers than cores.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(readers, runtime.GOMAXPROCS(0)))
	for _, files := range c.blocks {
		group.Go(func() (err error) {
			for i := 0; i < len(files) && err == nil && ctx.Err() == nil; i++ {
				f := &files[i]
				f.sum, f.size, f.content, err = pathname.Sum(pathname.Abs(s.Root, f.path), smallFile)
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	return c, group.Wait()
}

// Digest identifies the paths and contents of all the files.
func (c *Corpus) Digest() string {
	hash := sha256.New()
	var entry []byte
	for _, files := range c.blocks {
		for _, f := range files {
			entry = append(append(append(entry[:0], f.path...), 0), f.sum[:]...)
			hash.Write(entry)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Tests yields a test for each file, sorted by name. It first gives the warnings that reading has led to.
func (c *Corpus) Tests(ctx context.Context) iter.Seq2[Test, error] {
	return func(yield func(Test, error) bool) {
		for _, message := range c.warnings {
			warning.Addf(ctx, "%s", message)
		}
		for _, files := range c.blocks {
			for _, f := range files {
				test := Test{Name: f.name, Source: f.path, File: f.path, FileDigest: hex.EncodeToString(f.sum[:]), Size: f.size, Content: f.content}
				if !yield(test, ctx.Err()) {
					return
				}
			}
		}
	}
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
