package sandbox

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// opaqueAttribute marks a folder that was removed and made again.
const opaqueAttribute = "user.overlay.opaque"

// takeUppers moves into the layer what was written in the overlays whose folders are in changes.
func (l *Layer) takeUppers(changes string) error {
	links, err := filepath.Glob(changes + "/0/*/path")
	for _, link := range links {
		folder, linkErr := os.Readlink(link)
		err = errors.Join(err, linkErr, l.takeFolder(filepath.Dir(link)+"/upper", folder, false))
	}
	return err
}

// takeFolder takes the entries of an upper folder. An opaque one hides all that the machine has there.
func (l *Layer) takeFolder(upper, folder string, opaque bool) error {
	if _, err := unix.Getxattr(upper, opaqueAttribute, nil); err == nil || opaque {
		opaque = true
		for _, name := range (Layer{}).Names(folder) {
			if _, err := os.Lstat(filepath.Join(upper, name)); err != nil {
				l.Removed = append(l.Removed, filepath.Join(folder, name))
			}
		}
	}
	entries, err := os.ReadDir(upper)
	for _, entry := range entries {
		from, path := filepath.Join(upper, entry.Name()), filepath.Join(folder, entry.Name())
		switch info, statErr := entry.Info(); {
		case statErr != nil:
			return statErr
		case info.Mode()&fs.ModeCharDevice != 0: // This is how an overlay marks a removed file.
			l.Removed = append(l.Removed, path)
		case info.IsDir():
			err = errors.Join(err, os.Chmod(from, 0o700), l.take(from, path, info), l.takeFolder(from, path, opaque))
		default:
			err = errors.Join(err, l.take(from, path, info))
		}
	}
	return err
}

// makeMovable lets a process rename a folder. An overlay refuses that for a folder of its lower layer, so this puts a copy in its place.
func makeMovable(dir string) error {
	spare := filepath.Join(filepath.Dir(dir), "."+rand.Text())
	switch err := os.Rename(dir, spare); {
	case err == nil:
		return os.Rename(spare, dir)
	case !errors.Is(err, syscall.EXDEV):
		return nil // The process is about to get the same error.
	}
	if err := copyTree(dir, spare); err != nil {
		return errors.Join(err, removeAll(spare))
	}
	return errors.Join(removeAll(dir), os.Rename(spare, dir))
}
