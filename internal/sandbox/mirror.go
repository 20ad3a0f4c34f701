package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"covpipe/internal/pathname"
)

// A mirror is a copy of the private folders, each under its whole path. Everything else in it is a link to the original.
// Where system calls are observed, an entry is made only when a process is about to use it, so a large project costs nothing.
type mirror struct {
	*Box
	top string
	// sparse leaves a file's content out until it is opened. A mirror that several boxes share cannot do that.
	sparse bool
	// made describes each entry as the mirror made it, by its original's path.
	made map[string]*entry
}

type entry struct {
	fs.FileInfo
	// source is the file whose content is still missing, if any.
	source string
}

func newMirror(b *Box, top string, sparse bool) *mirror {
	return &mirror{Box: b, top: top, sparse: sparse, made: map[string]*entry{}}
}

// open readies the mirror, if there is one.
func (m *mirror) open() error {
	if m == nil {
		return nil
	}
	err := os.MkdirAll(m.top, 0o777)
	if err := cmp.Or(err, m.remember("/", "")); err != nil || m.observed {
		return err
	}
	return m.fillFolder("/", true)
}

func (m *mirror) remember(path, source string) error {
	info, err := os.Lstat(m.top + path)
	if err == nil {
		m.made[path] = &entry{info, source}
	}
	return err
}

// fill makes the entry for a path, unless it has been made before or has no original. Its folder must have been filled.
func (m *mirror) fill(path string) error {
	if parent := m.made[filepath.Dir(path)]; m.made[path] != nil || parent == nil || !parent.IsDir() {
		return nil
	}
	source, to := cmp.Or(m.Replace[path], m.Layer.entry(path)), m.top+path
	info, err := os.Lstat(source)
	if err != nil || m.remember(path, "") == nil {
		return nil //nolint:nilerr // The process finds nothing here, as it would outside.
	}
	zone, _ := m.zones.of(path)
	missing := ""
	switch {
	case info.Mode().Type() == fs.ModeSymlink && (zone == private || m.leadsOn(path)):
		target := m.Layer.readlink(path)
		if filepath.IsAbs(target) {
			target = m.top + target
		}
		err = os.Symlink(target, to)
	case info.IsDir() && (zone == private || zone == readOnly && m.leadsOn(path)):
		err = os.Mkdir(to, info.Mode().Perm()|0o700)
	case zone != private || !info.Mode().IsRegular():
		err = os.Symlink(source, to)
	case m.sparse:
		missing = source
		err = errors.Join(os.WriteFile(to, nil, 0o600), os.Truncate(to, info.Size()), os.Chmod(to, info.Mode()))
		err = errors.Join(err, os.Chtimes(to, info.ModTime(), info.ModTime()))
	default:
		err = m.copyFile(source, path)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return m.remember(path, missing)
}

// leadsOn reports whether processes may work in or below a folder that is not copied.
func (m *mirror) leadsOn(dir string) bool {
	isBelow := func(folder string) bool { return pathname.Within(folder, dir) }
	return slices.ContainsFunc(m.zones.folders(private), isBelow) || isBelow(home()) || isBelow(pathname.Resolved(os.TempDir()))
}

// copyFile shows the copy only once it is whole. No process may start meanwhile: one that held the file open would make it "busy".
func (m *mirror) copyFile(source, path string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	unfinished := filepath.Join(m.top, rand.Text())
	err := pathname.CopyFile(source, unfinished)
	if errors.Is(err, fs.ErrPermission) {
		err = os.WriteFile(unfinished, nil, 0) // The process cannot read it either.
	}
	if err == nil && !m.observed && m.Outdated != nil && m.Outdated(path) {
		err = backdate(unfinished)
	}
	return cmp.Or(err, os.Rename(unfinished, m.top+path))
}

// load gives a sparse file its content.
func (m *mirror) load(path string) error {
	e := m.made[path]
	if e == nil || e.source == "" {
		return nil
	}
	return cmp.Or(m.copyFile(e.source, path), m.remember(path, ""))
}

// fillFolder makes the entries of a folder, and if deep is set, all that lies below with its content.
func (m *mirror) fillFolder(dir string, deep bool) error {
	if e := m.made[dir]; e == nil || !e.IsDir() {
		return nil
	}
	for _, name := range m.Layer.Names(dir) {
		path := filepath.Join(dir, name)
		err := m.fill(path)
		if deep {
			err = cmp.Or(err, m.load(path), m.fillFolder(path, true))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compare visits each entry that processes have made or changed, and lists those that they have removed.
func (m *mirror) compare(changed func(path string, now fs.FileInfo) error) (removed []string, err error) {
	gone := maps.Clone(m.made)
	delete(gone, "/")
	err = filepath.Walk(m.top, func(inside string, now fs.FileInfo, err error) error {
		path := inside[len(m.top):]
		if path == "" || now == nil {
			return err
		}
		delete(gone, path)
		then := m.made[path]
		if then != nil && then.Mode() == now.Mode() &&
			(now.IsDir() || os.SameFile(then.FileInfo, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())) {
			return nil
		}
		return changed(path, now)
	})
	return slices.Sorted(maps.Keys(gone)), err
}

// reset drops what processes have changed, so that it is filled anew.
func (m *mirror) reset() error {
	removed, err := m.compare(func(path string, now fs.FileInfo) error {
		delete(m.made, path)
		if err := removeAll(m.top + path); err != nil || !now.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	for _, path := range removed {
		delete(m.made, path)
	}
	if err != nil || m.observed {
		return err
	}
	return m.fillFolder("/", true)
}

// keep moves what processes have changed into a layer.
func (m *mirror) keep(l *Layer) error {
	removed, err := m.compare(func(path string, now fs.FileInfo) error { return l.take(m.top+path, path, now) })
	for _, path := range removed {
		if !pathname.Within(path, l.Removed...) {
			l.Removed = append(l.Removed, path)
		}
	}
	return cmp.Or(err, l.ClearSite())
}

// backdate makes a file older than any source. Some tools take the very first second for a missing file.
func backdate(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(24*60*60, 0)) }
