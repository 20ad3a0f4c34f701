package suite

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/glob"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// ReadFiles yields a test for each file in a folder tree, or that a glob
// matches, sorted by name. A name is the path below the folder, or below the
// glob's fixed beginning. The folders in ignore are never entered.
func ReadFiles(ctx context.Context, root, pattern string, ignore []string) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		base, names, err := findCorpus(ctx, root, pattern, ignore)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return err
			}
			test := Test{Name: name, File: filepath.Join(base, name)}
			test.Source = test.File
			if test.FileDigest, test.Size, err = pathname.Digest(pathname.Abs(root, test.File)); err != nil {
				return err
			}
			if err := emit(test); err != nil {
				return err
			}
		}
		return nil
	})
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
		zerolog.Ctx(ctx).Warn().Msgf("%s: left out %s", pattern, text.Some(found.Skipped, 5))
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
