package pathname

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// CopyFile makes a new link, or a new file that its owner can read. It keeps the permissions
// and the date, which a program or make may look at.
func CopyFile(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// RemoveEntries removes the chosen files and folders of dir. It goes on after an error.
func RemoveEntries(dir string, chosen func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if chosen(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
