package impact

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// Patch is a change given as a unified diff.
type Patch struct {
	files []*gitdiff.File
	// untracked lists, from the root, the new files that a diff of git's leaves out.
	untracked []string
	// applied says that the files on disk are known to have the change.
	applied bool
}

// ReadPatch reads the output of `git diff` or `diff -u`. An empty one is no change.
func ReadPatch(r io.Reader) (*Patch, error) {
	content, err := io.ReadAll(text.NewReader(r))
	if err != nil {
		return nil, err
	}
	// An editor may have dropped the last line end. A diff marks one that its file lacks with a line of its own.
	files, _, err := gitdiff.Parse(bytes.NewReader(append(withLF(content), '\n')))
	if err != nil {
		return nil, fmt.Errorf("it is not a whole unified diff: %w", err)
	}
	if len(files) == 0 && len(bytes.TrimSpace(content)) > 0 {
		return nil, errors.New("it is not a unified diff; write it with `git diff --no-color` or `diff -ruN`")
	}
	// Plain diff only mentions these files, and the parser passes over such lines.
	fromGit := bytes.Contains(content, []byte("diff --git "))
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "Only in ") || strings.HasPrefix(line, "Binary files ") && !fromGit {
			return nil, fmt.Errorf("it leaves out a change (%s); write it with `git diff` or `diff -ruNa`", strings.TrimSpace(line))
		}
	}
	return &Patch{files: files}, nil
}

// GitPatch is the change from a commit to the working tree, whatever the user's settings for diffs are.
func GitPatch(ctx context.Context, root, ref string) (*Patch, error) {
	commit, err := git(ctx, root, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git finds no commit %q here; in a shallow clone, fetch it first\n%w", ref, err)
	}
	diff, err := git(ctx, root, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative",
		"--submodule=short", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/", strings.TrimSpace(commit), "--")
	if err != nil {
		return nil, err
	}
	patch, err := ReadPatch(strings.NewReader(diff))
	if err != nil {
		return nil, err
	}
	untracked, err := git(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	patch.untracked, patch.applied = splitNames(untracked), true
	return patch, err
}

// withLF lets a diff fit a text whose line ends git or an editor has converted.
func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

// byPath sorts the diff by the paths from the root.
func (p *Patch) byPath(ctx context.Context, root string, known func(string) bool) map[string][]*gitdiff.File {
	folders := []string{topOf(ctx, root), root}
	files := map[string][]*gitdiff.File{}
	for _, f := range p.files {
		path := locate(cmp.Or(f.NewName, f.OldName), root, folders, known)
		files[path] = append(files[path], f)
	}
	return files
}

// locate finds the file that a diff means, dropping leading folders as `patch -p` does.
func locate(name, root string, folders []string, known func(string) bool) string {
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, folder := range folders {
			path := pathname.Rel(root, pathname.Abs(folder, rest))
			if _, err := os.Lstat(filepath.Join(root, path)); known(path) || err == nil && rest == name {
				return path
			}
		}
	}
	return pathname.Rel(root, pathname.Abs(folders[0], name))
}

// apply returns the text after the diff, and false if the diff is not of this text.
func apply(old []byte, files []*gitdiff.File) ([]byte, bool) {
	if prefix := files[0].OldOIDPrefix; !files[0].IsNew && !isBlob(old, prefix) && !isBlob(withLF(old), prefix) {
		return nil, false
	}
	content := old
	if !files[0].IsBinary {
		content = withLF(old)
	}
	for _, f := range files {
		var patched bytes.Buffer
		if f.IsBinary && f.BinaryFragment == nil || gitdiff.Apply(&patched, bytes.NewReader(content), f) != nil {
			return nil, false
		}
		content = patched.Bytes()
	}
	return content, true
}

// isBlob reports whether git's name for a content starts as given. A diff of git's states that name for the whole file.
func isBlob(content []byte, prefix string) bool {
	return strings.HasPrefix(blobName(sha1.New(), content), prefix) || strings.HasPrefix(blobName(sha256.New(), content), prefix)
}
