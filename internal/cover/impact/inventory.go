package impact

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/subprocess"
	"covpipe/internal/suite"
	"covpipe/internal/watch"
)

// A project past these limits is not listed, since that would slow every measurement.
const (
	maxListedFiles = 20_000
	maxListedBytes = 256 << 20
	// maxListedCorpus is the size above which a corpus is left to its own stage.
	maxListedCorpus = 1000
)

// Inventory holds all files of a project. A build or a test may read any of them, unknown to covpipe.
type Inventory struct {
	// Digests is nil if the project is too large.
	Digests map[string]string
	// Wide says that the project is the whole git repository, since some of its sources lie outside the root.
	Wide bool
	// Skipped are programs and a large corpus, which are known in other ways.
	Skipped []string
}

// TakeInventory lists the project's files. The folders in own are covpipe's.
func TakeInventory(ctx context.Context, program *build.Program, tests suite.Suite, own []string) (Inventory, error) {
	outside := func(path string) bool { return !pathname.Within(path, program.Root) && !pathname.Within(path, own...) }
	inventory := Inventory{Wide: slices.ContainsFunc(program.Files(), outside)}
	for _, path := range slices.Concat(program.Binaries, program.Libraries) {
		inventory.Skipped = append(inventory.Skipped, pathname.Rel(program.Root, path))
	}
	if tests.Form == suite.Files && tests.Len > maxListedCorpus {
		first, err := tests.Pick([]int{0})
		if err != nil {
			return inventory, err
		}
		corpus := pathname.Abs(program.Root, strings.TrimSuffix(first[0].File, first[0].Name))
		// A glob can pick a corpus out of the root or a folder of sources, whose other files the build may read.
		if !slices.ContainsFunc(append(program.Files(), program.Root), func(path string) bool { return pathname.Within(path, corpus) }) {
			inventory.Skipped = append(inventory.Skipped, pathname.Rel(program.Root, corpus))
		}
	}
	inventory.Digests = inventory.list(ctx, program.Root, own)
	return inventory, ctx.Err()
}

// products matches what compilers and editors leave among the sources.
var products = regexp.MustCompile(`\.(o|lo|la|a|so|d|gcno|gcda|pyc|swp|orig)$|~$`)

// skipped returns the absolute paths that an inventory leaves out.
func (in Inventory) skipped(root string, own []string) []string {
	return append(lists.Map(in.Skipped, func(path string) string { return filepath.Join(root, path) }), own...)
}

// list digests the files that git does not ignore or, without git, all below the root.
func (in Inventory) list(ctx context.Context, root string, own []string) map[string]string {
	var files []string
	skipped, size := in.skipped(root, own), int64(0)
	tooLarge := func() bool { return len(files) > maxListedFiles || size > maxListedBytes }
	for _, start := range in.gitFiles(ctx, root) {
		// Errors are ignored, since a build cannot read such a file either.
		_ = filepath.WalkDir(filepath.Join(root, start), func(path string, entry fs.DirEntry, _ error) error {
			switch {
			case tooLarge():
				return fs.SkipAll
			case entry == nil:
			case pathname.Within(path, skipped...) || entry.Name() == ".git" || entry.Name() == "covpipe-data":
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir() && !products.MatchString(path):
				if info, err := entry.Info(); err == nil {
					files, size = append(files, path), size+info.Size()
				}
			}
			return nil
		})
	}
	if tooLarge() {
		return nil
	}
	digests := map[string]string{}
	for _, path := range files {
		digests[pathname.Rel(root, path)] = watch.FileDigest(path)
	}
	return digests
}

// gitFiles falls back on the root itself, which also serves a project in a folder that git ignores.
func (in Inventory) gitFiles(ctx context.Context, root string) []string {
	scope := "."
	if in.Wide {
		scope = ":/"
	}
	listed, err := git(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", scope)
	if err != nil || listed == "" {
		return []string{"."}
	}
	return splitNames(listed)
}

// splitNames reads the output of git's -z.
func splitNames(listed string) []string {
	return strings.FieldsFunc(listed, func(r rune) bool { return r == 0 })
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := subprocess.Command{Words: append([]string{"git"}, args...), Dir: dir}.Output(ctx)
	return string(output), err
}
