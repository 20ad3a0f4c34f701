package impact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"covpipe/internal/pathname"
)

// Fit is how a patch relates to a measurement and to the files on disk. Its paths are relative to the root.
type Fit struct {
	// Mismatched lists the files which show that the patch does not start from what was measured.
	Mismatched []string
	// Pending holds the new content of the files that the patch has yet to change on disk. It is nil for one to be removed.
	Pending map[string][]byte
}

// Fit compares the patch with a measurement, and with the project at root.
func (p *Patch) Fit(ctx context.Context, root string, measured *Baseline) Fit {
	fit := Fit{Pending: map[string][]byte{}}
	patched := p.byPath(ctx, root, func(path string) bool { return measured.Sources[path] != nil || measured.Blobs[path] != "" })
	for path, files := range patched {
		if files[0].IsRename {
			// The file under its old name is what the patch starts from.
			old := locate(files[0].OldName, root, []string{topOf(ctx, root), root}, func(path string) bool { return measured.Blobs[path] != "" })
			fit.addRename(root, old, path, files)
			patched[old] = []*gitdiff.File{}
		}
	}
	for path, files := range patched {
		if len(files) > 0 && !files[0].IsRename && !fit.add(root, path, files, measured, p.applied) {
			fit.Mismatched = append(fit.Mismatched, path)
		}
	}
	for path, text := range measured.Sources {
		// A source that git does not track may be one that the build writes.
		if _, known := patched[path]; !known && measured.Blobs[path] != "" {
			if now, err := os.ReadFile(filepath.Join(root, path)); err != nil || !bytes.Equal(withLF(now), withLF(text)) {
				fit.Mismatched = append(fit.Mismatched, path)
			}
		}
	}
	slices.Sort(fit.Mismatched)
	return fit
}

func (fit *Fit) addRename(root, old, path string, files []*gitdiff.File) {
	if before, err := os.ReadFile(filepath.Join(root, old)); err == nil {
		after, fits := apply(before, files)
		if !fits {
			fit.Mismatched = append(fit.Mismatched, old)
			return
		}
		fit.Pending[old], fit.Pending[path] = nil, append([]byte{}, after...)
	}
}

// add reports false if the patch of a file starts from neither the measured file nor the one on disk.
func (fit *Fit) add(root, path string, files []*gitdiff.File, measured *Baseline, applied bool) bool {
	first, last := files[0], files[len(files)-1]
	onDisk, err := os.ReadFile(filepath.Join(root, path))
	text, isSource := measured.Sources[path]
	if blob := measured.Blobs[path]; !isSource && blob != "" && (first.IsNew || !strings.HasPrefix(blob, first.OldOIDPrefix)) {
		return false
	}
	if isSource {
		after, fits := apply(text, files)
		switch {
		case !fits || first.IsNew:
			return false
		case last.IsDelete && err != nil, err == nil && bytes.Equal(withLF(onDisk), after):
			return true
		case !bytes.Equal(withLF(onDisk), withLF(text)):
			return false
		}
	}
	after, fits := apply(onDisk, files)
	switch {
	case applied, first.IsNew != (err != nil):
	case !fits:
		// Either it is applied, or it cannot be, as where a diff only says that a binary file differs.
		return last.NewOIDPrefix == "" || isBlob(onDisk, last.NewOIDPrefix) || isBlob(withLF(onDisk), last.NewOIDPrefix)
	case last.IsDelete:
		fit.Pending[path] = nil
	default:
		fit.Pending[path] = append([]byte{}, after...)
	}
	return true
}

// CopyPatched copies the project into dir, without the folders in own, and makes the pending changes there. It returns the copy's root.
func (fit Fit) CopyPatched(ctx context.Context, root, dir string, own []string) (string, error) {
	top := topOf(ctx, root)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if entry.IsDir() && pathname.Within(path, append(own, dir, filepath.Join(top, ".git"))...) {
			return fs.SkipDir
		}
		return copyEntry(path, filepath.Join(dir, pathname.Rel(top, path)), entry)
	})
	root = filepath.Join(dir, pathname.Rel(top, root))
	for _, name := range slices.Sorted(maps.Keys(fit.Pending)) {
		err = errors.Join(err, writeWithin(dir, pathname.Rel(dir, filepath.Join(root, name)), fit.Pending[name]))
	}
	return root, err
}

// copyEntry leaves a file writable, for the patch.
func copyEntry(from, to string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return os.MkdirAll(to, 0o777)
	case entry.Type() == fs.ModeSymlink:
		return pathname.CopyFile(from, to)
	case !entry.Type().IsRegular():
		return nil
	}
	return cmp.Or(pathname.CopyFile(from, to), os.Chmod(to, info.Mode().Perm()|0o200))
}

// writeWithin refuses a name or a link that leads out of dir, and so to the user's own files.
func writeWithin(dir, name string, content []byte) error {
	within, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer within.Close()
	if content == nil {
		return within.Remove(name)
	}
	return errors.Join(within.MkdirAll(filepath.Dir(name), 0o777), within.WriteFile(name, content, 0o666))
}
