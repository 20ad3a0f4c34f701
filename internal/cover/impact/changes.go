package impact

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"covpipe/internal/pathname"
	"covpipe/internal/watch"
)

// Role is a set of the things that a file is to the pipeline. A file with no
// role may be read by the build or by a test, for all that covpipe can tell.
type Role int

// The roles of files.
const (
	// Irrelevant files are read only after the measurement, or are judged in another way.
	Irrelevant Role = 1 << iota
	// SuiteFile holds tests. The suite is loaded again to see which ones differ.
	SuiteFile
	TestInput
	BuildInput
)

func (r Role) has(role Role) bool { return r&role != 0 }

// Watched is a file or folder that a stage depends on.
type Watched struct {
	Role    Role
	Changed bool
}

// change is one file that differs from the measured one.
type change struct {
	isNew, gone bool
	// text is the new text of a source.
	text []byte
	// onDisk is false for a change that a diff has yet to make.
	onDisk bool
}

// changesOnDisk compares the project with the baseline. The list is not complete if the project was or is too large to list.
func (q *Query) changesOnDisk(ctx context.Context) (changes map[string]change, complete bool) {
	var now map[string]string
	before, changes := q.Baseline.Files.Digests, map[string]change{}
	if before != nil {
		now = q.Baseline.Files.list(ctx, q.Root, q.Own)
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))
	if now == nil && q.Patch != nil {
		skipped := q.Baseline.Files.skipped(q.Root, q.Own)
		isSkipped := func(path string) bool { return pathname.Within(q.abs(path), skipped...) || products.MatchString(path) }
		paths = append(paths, slices.DeleteFunc(slices.Clone(q.Patch.untracked), isSkipped)...)
	}
	for _, path := range paths {
		// What a stage watches is judged below, by a record that may be newer than the baseline.
		_, watched := q.Watched[path]
		if !watched && (now == nil || before[path] != now[path]) && before[path] != watch.FileDigest(q.abs(path)) {
			changes[path] = change{isNew: before[path] == "", onDisk: true}
		}
	}
	for path, w := range q.Watched {
		if w.Changed && (!w.Role.has(BuildInput) || !q.isUnbuilt(path)) {
			changes[path] = change{onDisk: true}
		}
	}
	for _, s := range q.Baseline.Sources {
		delete(changes, s.Path)
		now, err := os.ReadFile(q.abs(s.Path))
		if !q.isUnbuilt(s.Path) && (err != nil || !bytes.Equal(withLF(now), withLF(s.Text))) {
			changes[s.Path] = change{gone: err != nil, text: now, onDisk: true}
		}
	}
	return changes, now != nil
}

// isUnbuilt reports whether a file is one that the build makes, and that a fresh checkout thus lacks.
func (q *Query) isUnbuilt(path string) bool {
	if pathname.Within(q.abs(path), q.Own...) {
		return true
	}
	listed := q.Baseline.Files.Digests
	_, err := os.Lstat(q.abs(path))
	return err != nil && filepath.IsLocal(path) && listed != nil && listed[path] == ""
}

// addPatch adds a diff's changes to those on disk. It returns the files that show that the diff starts from another state.
func (q *Query) addPatch(ctx context.Context, changes map[string]change) (mismatched []string) {
	known := func(path string) bool { return q.Baseline.source(path) != nil || q.Baseline.Files.Digests[path] != "" }
	patched := q.Patch.byPath(ctx, q.Root, known)
	for path, c := range changes {
		if patched[path] == nil && q.Baseline.source(path) != nil && !c.isNew {
			mismatched = append(mismatched, path)
		}
	}
	for path, files := range patched {
		c, s := changes[path], q.Baseline.source(path)
		switch {
		case s == nil:
			c.gone = files[0].IsDelete
			c.isNew = !known(path) && (files[0].IsNew || files[0].IsRename || files[0].IsCopy || c.isNew)
		case slices.ContainsFunc(files, func(f *gitdiff.File) bool { return f.IsDelete }):
			c.gone = true
		default:
			after, fits := apply(s.Text, files)
			if !fits || c.onDisk && !bytes.Equal(withLF(c.text), after) {
				mismatched = append(mismatched, path)
			}
			c.text = after
		}
		changes[path] = c
	}
	slices.Sort(mismatched)
	return mismatched
}

// roleOf also finds a file within a watched folder.
func (q *Query) roleOf(path string) Role {
	var role Role
	for _, name := range withFolders(path) {
		// A file takes no role from the root: a test may look at that folder, while the build reads the files in it.
		if name != "." || path == "." {
			role |= q.Watched[name].Role
		}
	}
	return role
}

// withFolders returns a path and the folders above it, up to the root.
func withFolders(path string) []string {
	names := []string{path}
	for path != "." && filepath.Base(path) != ".." {
		path = filepath.Dir(path)
		names = append(names, path)
	}
	return names
}

var (
	// prose matches the files that are written for people and for the hosting service.
	prose = regexp.MustCompile(`(?i)^(docs?/.*|[^/]*)\.(md|rst|adoc)$|^\.(github|circleci)/|^\.gitlab-ci\.yml$` +
		`|(^|/)((readme|licen[cs]e|copying|changelog|authors)(\.md|\.txt|\.rst)?|\.gitignore|\.clang-format|\.clang-tidy|\.editorconfig)$`)
	// buildable matches what a build may pick up merely because it exists.
	buildable = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|s|y|l|mk|cmake|am|ac|in)$` +
		`|makefile$|^(cmakelists\.txt|meson\.build)$`)
)

// cannotMatter reports whether a file that no stage watches is one that nothing can be expected to read.
// People keep their own new files in the root, while one in another folder may be a test's data.
func (q *Query) cannotMatter(path string, c change) bool {
	switch {
	case pathname.Within(q.abs(path), q.Own...), !filepath.IsLocal(path) && !q.Baseline.Files.Wide, prose.MatchString(path):
		return true
	case c.isNew && filepath.Dir(path) == ".":
		// A build from a list of sources watches every file that it would pick up, so this is not one of them.
		return q.Program.Recipe != nil || !buildable.MatchString(path)
	}
	return false
}

func (q *Query) abs(path string) string { return filepath.Join(q.Root, path) }
