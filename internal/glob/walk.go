package glob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// The errors of Find that its callers may want to explain.
var (
	ErrIgnored = errors.New("it lies in a folder that is left out")
	ErrTooMany = errors.New("it matches too many files")
)

// Search is a pattern to be looked up on disk. Links are followed.
type Search struct {
	// Root is the folder that a relative pattern starts in.
	Root    string
	Pattern string
	// Tree makes the name of a folder stand for all the files below it.
	Tree bool
	// HiddenFiles lets wildcards match files whose names start with a dot.
	// They never match such folders, where fuzzers and git keep their own records.
	HiddenFiles bool
	// Ignore lists folders that are never entered.
	Ignore []string
	// Limit, unless it is zero, is the most files that may match.
	Limit int
}

// Matches are what a search found.
type Matches struct {
	// Base is the pattern's beginning without wildcards, as the pattern spells it.
	Base string
	// Files and Folders are sorted, and relative to Base.
	Files, Folders []string
	// Skipped names what was passed over, each with the reason.
	Skipped []string
}

var escapeWildcards = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Find lists the matches, which may be none. A name that exists wins over its reading as a glob.
func (s Search) Find(ctx context.Context) (Matches, error) {
	w := walk{Search: s, depth: math.MaxInt}
	info, err := os.Stat(pathname.Abs(s.Root, s.Pattern))
	switch {
	case err == nil && info.IsDir() && !s.Tree:
		return Matches{Base: s.Pattern, Folders: []string{"."}}, nil
	case err == nil && info.IsDir():
		w.Base, w.glob = s.Pattern, "**"
	case err == nil:
		// filepath.Dir would cancel a ".." against a link before it.
		folder, name := filepath.Split(s.Pattern)
		w.Base, w.glob = cmp.Or(folder, "."), escapeWildcards.Replace(name)
	case errors.Is(err, os.ErrPermission):
		return Matches{}, err
	case !doublestar.ValidatePattern(s.Pattern):
		return Matches{}, fmt.Errorf("%q is neither a file nor a valid glob: it has a bracket that is not closed", s.Pattern)
	default:
		// The root stays out of the glob, since its name may hold wildcards.
		w.Base, w.glob = doublestar.SplitPattern(path.Clean(s.Pattern))
	}
	if !strings.Contains(w.glob, "**") {
		w.depth = strings.Count(w.glob, "/") + 1
	}
	for _, dir := range s.Ignore {
		// A folder that holds the whole project cannot be left out.
		if dir := pathname.Resolved(pathname.Abs(s.Root, dir)); !pathname.Within(s.Root, dir) {
			w.ignored = append(w.ignored, dir)
		}
	}
	switch start := pathname.Resolved(pathname.Abs(s.Root, w.Base+"/")); {
	case !pathname.IsDir(start):
		return w.Matches, nil
	case pathname.Within(start, w.ignored...):
		return Matches{}, ErrIgnored
	default:
		err = w.visit(ctx, "", []string{start})
	}
	slices.Sort(w.Files)
	slices.Sort(w.Folders)
	slices.Sort(w.Skipped)
	return w.Matches, err
}

type walk struct {
	Search
	Matches
	glob    string
	depth   int // how many levels of folders the glob can reach
	ignored []string
}

// visit reads the folder called name. trail holds the real paths of the
// folders that led to it, and its own last.
func (w *walk) visit(ctx context.Context, name string, trail []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir := trail[len(trail)-1]
	entries, err := readUnsorted(dir)
	// As in a shell, a locked folder holds no match. In a tree it would hide files that were asked for.
	if err != nil && (w.Tree || name == "") {
		return err
	}
	for _, entry := range entries {
		child := entry.Name()
		if name != "" {
			child = name + "/" + child
		}
		target, kind := follow(dir, entry)
		switch {
		case pathname.Within(target, w.ignored...):
		case kind.IsDir():
			if err := w.visitFolder(ctx, child, target, trail); err != nil {
				return err
			}
		case w.glob != "**" && !doublestar.MatchUnvalidated(w.glob, child), !w.HiddenFiles && w.hides(entry.Name()):
		case kind == os.ModeSymlink:
			w.skip(child, "a broken link")
		case !kind.IsRegular():
			w.skip(child, "not a regular file")
		case w.Limit > 0 && len(w.Files) == w.Limit:
			return ErrTooMany
		default:
			w.Files = append(w.Files, child)
		}
	}
	return nil
}

func (w *walk) visitFolder(ctx context.Context, name, target string, trail []string) error {
	hidden := w.hides(path.Base(name))
	if !hidden && doublestar.MatchUnvalidated(w.glob, name) {
		w.Folders = append(w.Folders, name)
	}
	switch {
	case len(trail) == w.depth:
	case hidden:
		w.skip(name, "a hidden folder")
	case slices.ContainsFunc(trail, func(dir string) bool { return pathname.Within(dir, target) }):
		w.skip(name, "a link to a folder above it")
	default:
		return w.visit(ctx, name, append(trail, target))
	}
	return nil
}

// hides reports whether a name starts with a dot that no part of the glob asks for.
func (w *walk) hides(name string) bool {
	return name[0] == '.' && !slices.ContainsFunc(strings.Split(w.glob, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && doublestar.MatchUnvalidated(part, name)
	})
}

func (w *walk) skip(name, reason string) {
	w.Skipped = append(w.Skipped, text.Printable(name)+" ("+reason+")")
}

// readUnsorted spares a folder of a million files a second sorting.
func readUnsorted(dir string) ([]os.DirEntry, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadDir(-1)
}

// follow returns an entry's real path and type. Only a broken link stays a link.
func follow(dir string, entry os.DirEntry) (string, os.FileMode) {
	own := strings.TrimSuffix(dir, "/") + "/" + entry.Name()
	if entry.Type() != os.ModeSymlink {
		return own, entry.Type()
	}
	info, err := os.Stat(own)
	if err != nil {
		return own, os.ModeSymlink
	}
	return pathname.Resolved(own), info.Mode().Type()
}
