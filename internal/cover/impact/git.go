package impact

import (
	"context"
	"crypto/sha1"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"

	"covpipe/internal/subprocess"
)

// mostBlobs keeps a huge corpus in git from slowing every measurement.
const mostBlobs = 100_000

// readBlobs gives git's name for the content of each tracked file, by its path from the root. It is empty without git.
func readBlobs(ctx context.Context, root string) map[string]string {
	staged, err := git(ctx, root, "ls-files", "-z", "--stage", "--", ":/")
	if err != nil || strings.Count(staged, "\x00") > mostBlobs {
		return nil
	}
	blobs := map[string]string{}
	for _, entry := range splitNames(staged) {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			blobs[path] = fields[1]
		}
	}
	modified, _ := git(ctx, root, "ls-files", "-z", "--modified", "--", ":/") // git has just answered the like.
	for _, path := range splitNames(modified) {
		delete(blobs, path)
		if content, err := os.ReadFile(filepath.Join(root, path)); err == nil {
			blobs[path] = blobName(sha1.New(), content)
		}
	}
	return blobs
}

func blobName(sum hash.Hash, content []byte) string {
	fmt.Fprintf(sum, "blob %d\x00%s", len(content), content)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// topOf returns the top of the repository that tracks the root, or else the root.
func topOf(ctx context.Context, root string) string {
	top, err := git(ctx, root, "rev-parse", "--show-toplevel")
	if _, ignoredErr := git(ctx, root, "check-ignore", "--quiet", "."); err != nil || ignoredErr == nil {
		return root
	}
	return strings.TrimSuffix(top, "\n")
}

// splitNames reads the output of git's -z.
func splitNames(listed string) []string {
	return strings.FieldsFunc(listed, func(r rune) bool { return r == 0 })
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := subprocess.Command{Words: append([]string{"git"}, args...), Dir: dir}.Output(ctx)
	return string(output), err
}
