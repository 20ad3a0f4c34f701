package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"covpipe/internal/pathname"
)

// kinds says what each action tells a process of a file. One that changes a file may also read it.
var kinds = [...]Kind{
	probes: Probed, reads: Read, runs: Ran, listsFolder: Listed,
	makes: Made, overwrites: Overwrote, changes: Read, replaces: Overwrote, removes: Made, moves: Moved,
}

// use notes what a process is about to do with a path, and readies the box for it. An error is what the call then returns.
func (o *observer) use(spelled string, a action) (err error) {
	writes, path := a >= makes, filepath.Clean(spelled)
	inScratch := o.isScratch(path)
	if inScratch && strings.HasSuffix(path, ".gcda") {
		o.page.words.dumped.Store(1)
	}
	// Following links takes a system call for each folder, so it is left to the log's reader where that finds the same links.
	m, _ := o.mirrorOf(path)
	if m != nil || o.linked || writes && !inScratch || strings.Contains(spelled, "/..") {
		onLink := a == makes || a >= replaces
		if path, err = o.reach(o.view(), spelled, !onLink); err != nil {
			return err
		}
	}
	m, original := o.mirrorOf(path)
	if isKernels(path) || inScratch && m == nil && IsScratch(path) {
		return nil
	}
	o.note(kinds[a], original)
	// The name that the process used counts too, since a link on the way may change.
	if _, name := o.mirrorOf(filepath.Clean(spelled)); name != original && !inScratch {
		o.note(Probed, name)
	}
	if m != nil {
		err = m.ready(original, a)
	}
	if err == nil && o.Outdated != nil && a != listsFolder && !o.outdated[original] {
		err = o.outdate(m, path, original, a)
	}
	if err != nil || !writes {
		return err
	}
	return o.admit(path, original, a)
}

// isScratch allows for a project that lies in a scratch folder, and for scratch folders that lie in the project.
func (o *observer) isScratch(path string) bool {
	for _, top := range []string{o.Prefix(), o.Root} {
		if pathname.Within(path, top) {
			path = path[len(top):]
		}
	}
	return IsScratch(path)
}

// view is the folder in which covpipe finds what the process finds in "/".
func (o *observer) view() string {
	if o.strategy == overlays {
		return o.process() + "/root"
	}
	return ""
}

// ready fills as much of an entry as an action needs.
func (m *mirror) ready(path string, a action) error {
	switch a {
	case probes, makes:
		return nil
	case listsFolder, replaces, removes:
		return m.fillFolder(path, false)
	case moves:
		return cmp.Or(m.load(path), m.fillFolder(path, true))
	}
	return m.load(path)
}

// outdate dates a file back when a build first looks at it, if the box's user wants that. A file that the build writes is new.
func (o *observer) outdate(m *mirror, path, original string, a action) error {
	if a == reads || a == runs {
		return nil
	}
	o.outdated[original] = true
	if zone, _ := o.zones.of(original); a != probes || zone != private || o.copy != m || !o.Outdated(original) {
		return nil
	}
	if m == nil {
		_ = backdate(o.view() + path) // If the file stays as it is, the build's result shows that it has no counters.
		return nil
	}
	return cmp.Or(m.load(original), backdate(path), m.remember(original, ""))
}

// admit judges a write. The mounts or Landlock refuse it too, but could not say so.
func (o *observer) admit(path, original string, a action) error {
	zone, _ := o.zones.of(original)
	switch {
	case zone == writable, o.strategy == unconfined, o.off && !pathname.Within(path, o.Prefix()):
		return nil
	case o.strategy == overlays && zone == private:
		o.page.words.dirty.Store(1)
		if info, err := os.Lstat(o.view() + path); a == moves && err == nil && info.IsDir() {
			return makeMovable(o.view() + path)
		}
		return nil
	case o.copy != nil && (pathname.Within(path, o.copy.top) || o.admitStray(path)):
		o.page.words.dirty.Store(1)
		return nil
	}
	// These fail outside the box too.
	exists, hasFolder := unix.Lstat(path, new(unix.Stat_t)) == nil, unix.Access(filepath.Dir(path), unix.F_OK) == nil
	if exists && a == makes || !exists && a >= removes || !hasFolder {
		return nil
	}
	// Python does without its cache.
	if !strings.Contains(path, "/__pycache__") && (unix.Access(path, unix.W_OK) == nil || unix.Access(filepath.Dir(path), unix.W_OK) == nil) {
		o.note(Refused, original)
	}
	return unix.EROFS
}
