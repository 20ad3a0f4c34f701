package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// thisSystem tries what the kernel offers, since containers and security modules refuse parts of it in many ways.
var thisSystem = sync.OnceValue(func() system {
	s := system{strategy: overlays, landlocks: landlockVersion() > 0, observed: true}
	if os.Geteuid() == 0 && s.works() {
		return s
	}
	if s.mountsAsUser = true; s.works() {
		return s
	}
	s.strategy = unconfined
	s.observed, s.strategy = s.works(), s.bestCopy()
	return s
})

// works has a keeper make a box for an empty folder, and look at that.
func (s system) works() bool {
	project, err := NewMemoryScratch()
	if err != nil {
		return true // Every box will fail in the same way, and say why.
	}
	defer project.Close()
	b := &Box{Spec: Spec{Root: project.Dir}, system: s, logs: map[uint32]*recorder{}}
	defer b.Close()
	if b.prepare(Policy{}) != nil {
		return true
	}
	b.zones = zones{project.Dir: private}
	cmd := &exec.Cmd{Dir: project.Dir, Env: []string{}}
	return b.launch(cmd, false) == nil && cmd.Wait() == nil && slices.Contains(b.Take(0), Access{Probed, project.Dir, true})
}

// changesFolder chooses where the changes go: into memory for tests, and onto the disk for builds and copies.
// An overlay needs a local file system with extended attributes for them, which tmpfs has only since Linux 6.6.
func (b *Box) changesFolder() string {
	folders := []string{diskFolder(), memoryFolder}
	if b.KeepIn == "" && hasRoom(memoryFolder, 1<<30) {
		slices.Reverse(folders)
	}
	if b.strategy != overlays {
		return diskFolder()
	}
	for _, folder := range folders {
		var disk unix.Statfs_t
		_, err := unix.Getxattr(folder, opaqueAttribute, nil)
		if err == unix.ENODATA && hasRoom(folder, 1) && unix.Statfs(folder, &disk) == nil &&
			disk.Type != unix.OVERLAYFS_SUPER_MAGIC && disk.Type != unix.NFS_SUPER_MAGIC {
			return folder
		}
	}
	return memoryFolder
}
