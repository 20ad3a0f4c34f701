package sandbox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"covpipe/internal/pathname"
)

// mounts makes a box's view of the machine, in the keeper's mount namespace.
type mounts struct {
	Zones   zones
	Layer   Layer
	Replace map[string]string
	// Changes is the folder for all that is written. After each reset it holds a folder for each overlay.
	Changes string
	AsUser  bool

	// handles lead to the machine's own files, even once a mount hides them.
	handles map[string]string
	// points are the machine's mount points, and mounted ours.
	points, mounted []string
	// layer is where overlays find the layer's folder.
	layer  string
	resets int
}

func (m *mounts) open() error {
	all, err := mountinfo.GetMounts(nil)
	for _, mount := range all {
		m.points = append(m.points, mount.Mountpoint)
	}
	m.handles = map[string]string{}
	everything := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY, Propagation: unix.MS_PRIVATE}
	if err := cmp.Or(err, unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, everything)); err != nil {
		return fmt.Errorf("making the mounts read-only: %w", err)
	}
	_ = allowWrites("/proc") // Few programs write there, and a container may forbid it anyway.
	if err := cmp.Or(bind(m.Changes, m.Changes), allowWrites(m.Changes)); err != nil {
		return err
	}
	sources := slices.AppendSeq(slices.AppendSeq([]string{m.Changes}, maps.Keys(m.Zones)), maps.Values(m.Replace))
	for _, path := range sources {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return &fs.PathError{Op: "open", Path: path, Err: err}
		}
		// Such a name is also safe in the options of a mount, where a comma or a colon would split a path.
		m.handles[path] = "/proc/self/fd/" + strconv.Itoa(fd)
	}
	return cmp.Or(m.openLayer(), m.mountAll())
}

// openLayer shows the layer as a file system of its own, since an overlay refuses a lower folder that lies in another.
// Overlays stack only two deep, so a layer that is on one already is copied.
func (m *mounts) openLayer() error {
	if m.Layer.Dir == "" {
		return nil
	}
	m.layer = m.handles[m.Changes] + "/layer"
	var disk unix.Statfs_t
	if unix.Statfs(m.Layer.Dir, &disk) == nil && disk.Type == unix.OVERLAYFS_SUPER_MAGIC {
		return cmp.Or(os.RemoveAll(m.layer), copyTree(m.Layer.Dir, m.layer))
	}
	if err := cmp.Or(os.MkdirAll(m.layer, 0o700), os.MkdirAll(m.layer+"-empty", 0o700)); err != nil {
		return err
	}
	return overlay(m.layer, "", "", m.Layer.Dir, m.layer+"-empty")
}

// again throws away what has been written.
func (m *mounts) again() error {
	for _, target := range slices.Backward(m.mounted) {
		if err := unix.Unmount(target, unix.MNT_DETACH); err != nil {
			return fmt.Errorf("unmounting %s: %w", target, err)
		}
	}
	// A fork server may still hold the old overlay, so the new one gets other folders.
	old := m.generation()
	m.mounted, m.resets = nil, m.resets+1
	return cmp.Or(removeAll(old), m.mountAll())
}

func (m *mounts) generation() string { return m.handles[m.Changes] + "/" + strconv.Itoa(m.resets) }

func (m *mounts) mountAll() error {
	for _, folder := range slices.Sorted(maps.Keys(m.Zones)) {
		var err error
		switch above, top := m.Zones.of(filepath.Dir(folder)); {
		case m.Zones[folder] == writable:
			err = cmp.Or(bind(m.handles[folder], folder), allowWrites(folder))
		case above == private && m.isReached(folder, top):
			continue
		default:
			err = m.cover(folder, m.handles[folder])
		}
		if err != nil {
			return fmt.Errorf("mounting %s: %w", folder, err)
		}
		m.noteMount(folder)
	}
	for _, path := range m.Layer.Removed {
		if zone, _ := m.Zones.of(path); zone == private {
			_ = os.RemoveAll(path) // The user may have removed it since.
		}
	}
	for original, replacement := range m.Replace {
		if err := bind(m.handles[replacement], original); err != nil {
			return fmt.Errorf("mounting %s: %w", original, err)
		}
		m.noteMount(original)
	}
	return nil
}

// noteMount lists a mount for unmounting, unless it goes with one above it.
func (m *mounts) noteMount(target string) {
	if !pathname.Within(target, m.mounted...) {
		m.mounted = append(m.mounted, target)
	}
}

// isReached reports whether the overlay on top serves a folder below it. It cannot copy a folder on the way that is another user's.
func (m *mounts) isReached(folder, top string) bool {
	for ; folder != top; folder = filepath.Dir(folder) {
		if m.AsUser && !isMine(folder) {
			return false
		}
	}
	return true
}

// cover mounts an overlay on a folder, whose real files are at source.
func (m *mounts) cover(folder, source string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	own := filepath.Join(m.generation(), fmt.Sprintf("%x", sha256.Sum256([]byte(folder)))[:16])
	upper, lower := own+"/upper", source
	err = cmp.Or(os.MkdirAll(upper, 0o700), os.Chmod(upper, info.Mode()))
	if owner := info.Sys().(*syscall.Stat_t); !m.AsUser {
		err = cmp.Or(err, os.Chown(upper, int(owner.Uid), int(owner.Gid)))
	}
	if _, missing := os.Lstat(own + "/path"); missing != nil {
		err = cmp.Or(err, os.Symlink(folder, own+"/path"))
	}
	work, workErr := os.MkdirTemp(own, "work")
	if err := cmp.Or(err, workErr); err != nil {
		return err
	}
	// An overlay cannot show what is mounted below its lower folder. Such a folder is put together again entry by entry.
	var entries []fs.DirEntry
	if slices.ContainsFunc(m.points, func(point string) bool { return point != folder && pathname.Within(point, folder) }) {
		lower = work + "-lower"
		if entries, err = outline(source, lower); err != nil {
			return err
		}
	}
	lowers := []string{lower}
	if m.layer != "" && pathname.IsDir(m.layer+folder) {
		lowers = []string{m.layer + folder, lower}
	}
	if err := overlay(folder, upper, work, lowers...); err != nil {
		return err
	}
	for _, entry := range entries {
		path, from := filepath.Join(folder, entry.Name()), source+"/"+entry.Name()
		if !entry.IsDir() || m.cover(path, from) != nil {
			_ = bind(from, path) // It is read-only then, or else nothing that this user could look at.
		}
	}
	return nil
}

// outline makes a folder with the links and the small files of source. It returns the other entries, which are empty there.
func outline(source, dir string) (hollow []fs.DirEntry, err error) {
	const small = 1 << 20
	entries, err := os.ReadDir(source)
	if err := cmp.Or(err, os.Mkdir(dir, 0o700)); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		from, to := source+"/"+entry.Name(), dir+"/"+entry.Name()
		switch info, statErr := entry.Info(); {
		case entry.IsDir():
			hollow, err = append(hollow, entry), errors.Join(err, os.Mkdir(to, 0o777))
		case statErr == nil && (info.Size() > small || copyTree(from, to) != nil):
			hollow, err = append(hollow, entry), errors.Join(err, os.WriteFile(to, nil, 0o600))
		}
	}
	return hollow, err
}

// overlay is read-only if it has no upper folder.
func overlay(target, upper, work string, lowers ...string) error {
	var handles []string
	for _, lower := range lowers {
		dir, err := os.OpenFile(lower, unix.O_PATH, 0)
		if err != nil {
			return err
		}
		defer dir.Close()
		handles = append(handles, fmt.Sprint("/proc/self/fd/", dir.Fd()))
	}
	options := "userxattr,lowerdir=" + strings.Join(handles, ":")
	if upper != "" {
		// What is thrown away need not reach the disk.
		options += ",volatile,upperdir=" + upper + ",workdir=" + work
	}
	return unix.Mount("covpipe", target, "overlay", 0, options)
}

func bind(source, target string) error {
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func allowWrites(target string) error {
	return unix.MountSetattr(unix.AT_FDCWD, target, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
}
