package suite

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rs/zerolog"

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
	base, glob, err := splitCorpus(root, pattern)
	if err != nil {
		return "", nil, err
	}
	start, err := filepath.EvalSymlinks(pathname.Abs(root, base))
	if err != nil {
		return "", nil, fmt.Errorf("no file matches %s: %w", pattern, err)
	}
	w := corpusWalk{glob: glob, depth: strings.Count(glob, "/") + 1}
	if strings.Contains(glob, "**") {
		w.depth = math.MaxInt
	}
	for _, dir := range ignore {
		// A folder that does not exist yet holds nothing, and one that holds the
		// whole project is not covpipe's alone.
		if dir, err := filepath.EvalSymlinks(pathname.Abs(root, dir)); err == nil && !pathname.Within(root, dir) {
			w.ignore = append(w.ignore, dir)
		}
	}
	if w.ignored(start) {
		return "", nil, fmt.Errorf("%s lies in the workdir or the output folder, whose files covpipe replaces; copy the tests elsewhere, or change `output`", pattern)
	}
	if err := w.visit(ctx, "", []string{start}); err != nil {
		return "", nil, err
	}
	if len(w.names) == 0 {
		return "", nil, w.whyEmpty(pattern)
	}
	if len(w.skipped) > 0 {
		zerolog.Ctx(ctx).Warn().Msgf("%s: left out %s", pattern, text.Some(w.skipped, 5))
	}
	slices.Sort(w.names)
	return base, w.names, nil
}

var globSyntax = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// splitCorpus reads pattern as a folder and a glob within it. A name that
// exists wins over its reading as a glob.
func splitCorpus(root, pattern string) (base, glob string, err error) {
	info, err := os.Stat(pathname.Abs(root, pattern))
	switch {
	case err == nil && info.IsDir():
		return pattern, "**", nil
	case err == nil:
		return filepath.Dir(pattern), globSyntax.Replace(filepath.Base(pattern)), nil
	case errors.Is(err, os.ErrPermission):
		return "", "", err
	case !strings.ContainsAny(pattern, "*?[{"):
		return "", "", fmt.Errorf("%s does not exist; paths are relative to %s", pattern, root)
	case !doublestar.ValidatePattern(pattern):
		return "", "", fmt.Errorf("%s does not exist, and as a glob it has a bracket that is not closed", pattern)
	}
	base, glob = doublestar.SplitPattern(path.Clean(pattern))
	return base, glob, nil
}

// corpusWalk collects the files that match a glob, following links.
type corpusWalk struct {
	glob   string
	depth  int // how many levels of folders the glob can reach
	ignore []string

	names      []string
	skipped    []string // each with its reason
	hasFolders bool     // the glob matched a folder too deep to enter
}

// visit reads the folder called name. trail holds the real paths of the
// folders that led to it, and its own last.
func (w *corpusWalk) visit(ctx context.Context, name string, trail []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir := trail[len(trail)-1]
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		matches := doublestar.MatchUnvalidated(w.glob, child)
		target, kind := follow(dir, entry)
		switch {
		case w.ignored(target):
		case kind.IsDir():
			w.hasFolders = w.hasFolders || matches && len(trail) == w.depth
			err = w.enter(ctx, child, target, trail)
		case !matches:
		case kind == os.ModeSymlink:
			w.skip(child, "a broken link")
		case !kind.IsRegular():
			w.skip(child, "not a regular file")
		case len(w.names) == MaxTests:
			err = errTooMany
		default:
			w.names = append(w.names, child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *corpusWalk) enter(ctx context.Context, name, target string, trail []string) error {
	own := path.Base(name)
	switch {
	case len(trail) == w.depth:
	case strings.HasPrefix(own, ".") && !slices.Contains(strings.Split(w.glob, "/"), own):
		// Fuzzers and version control keep their books in such folders.
		w.skip(name, "a hidden folder")
	case slices.ContainsFunc(trail, func(dir string) bool { return pathname.Within(dir, target) }):
		w.skip(name, "a link to a folder above it")
	default:
		return w.visit(ctx, name, append(trail, target))
	}
	return nil
}

func (w *corpusWalk) skip(name, reason string) {
	w.skipped = append(w.skipped, text.Printable(name)+" ("+reason+")")
}

func (w *corpusWalk) ignored(target string) bool {
	return slices.ContainsFunc(w.ignore, func(dir string) bool { return pathname.Within(target, dir) })
}

func (w *corpusWalk) whyEmpty(pattern string) error {
	switch {
	case w.hasFolders:
		return fmt.Errorf("%s matches only folders; write %s for the files in them", pattern, path.Join(pattern, "**"))
	case len(w.skipped) > 0:
		return fmt.Errorf("%s holds no tests; left out: %s", pattern, text.Some(w.skipped, 5))
	case w.glob == "**":
		return fmt.Errorf("%s holds no tests: there is no file in it", pattern)
	}
	return fmt.Errorf("no file matches %s", pattern)
}

// follow returns an entry's real path and type. Only a broken link stays a link.
func follow(dir string, entry os.DirEntry) (string, os.FileMode) {
	own := filepath.Join(dir, entry.Name())
	if entry.Type() != os.ModeSymlink {
		return own, entry.Type()
	}
	if target, err := filepath.EvalSymlinks(own); err == nil {
		if info, err := os.Stat(target); err == nil {
			return target, info.Mode().Type()
		}
	}
	return own, os.ModeSymlink
}
