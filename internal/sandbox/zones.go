package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"covpipe/internal/pathname"
)

// A zone says what becomes of writes in a folder.
type zone int

const (
	readOnly zone = iota
	private
	writable
)

// zones maps folders, with links resolved, to their zones. The deepest folder above a path decides.
type zones map[string]zone

// Temporary lists the folders in which programs make temporary files.
var Temporary = sync.OnceValue(func() []string {
	return []string{pathname.Resolved("/tmp"), pathname.Resolved("/var/tmp"), "/dev/shm", pathname.Resolved(os.TempDir())}
})

// newZones leaves the large folders read-only where they would have to be copied whole, for want of observation.
func newZones(spec Spec, policy Policy, scratches []*Scratch, observed bool) (zones, error) {
	z := zones{}
	folders := spec.project()
	if observed {
		folders = slices.Concat(folders, Temporary(), []string{home(), repositoryOf(spec.Root)})
	} else {
		z[filepath.Join(spec.Root, ".git")] = readOnly
		for _, own := range policy.Own {
			z[pathname.Resolved(own)] = readOnly
		}
	}
	for _, path := range slices.Concat(policy.Writable, spec.Writable) {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("`sandbox.writable`: %w; make the folder first", err)
		}
		z[pathname.Resolved(path)] = writable
	}
	for _, scratch := range scratches {
		z[filepath.Dir(scratch.Dir)] = writable
	}
	for _, folder := range folders {
		folder = pathname.Resolved(folder)
		// The project stays private even inside a writable folder, unless that is the project's own.
		zone, decider := z.of(folder)
		isOpen := zone == writable && (decider == folder || folder != pathname.Resolved(spec.Root))
		if filepath.IsAbs(folder) && folder != "/" && pathname.IsDir(folder) && !isOpen {
			z[folder] = private
		}
	}
	return z, nil
}

// project lists the folders that hold the project, its build and its tests.
func (s Spec) project() []string {
	folders := slices.Concat([]string{s.Root}, s.Folders, s.Layer.Folders)
	for original := range s.Replace {
		folders = append(folders, filepath.Dir(original))
	}
	return folders
}

// repositoryOf finds the checkout that holds a folder. A build may well write there, as `make -C ..` does.
func repositoryOf(dir string) string {
	for ; len(dir) > 1; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// of returns the zone of a path, and the folder that decides it.
func (z zones) of(path string) (zone, string) {
	for ; len(path) > 1; path = filepath.Dir(path) {
		if found, ok := z[path]; ok {
			return found, path
		}
	}
	return readOnly, ""
}

// folders lists those of one zone, each before the ones in it.
func (z zones) folders(wanted zone) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(z)), func(folder string) bool { return z[folder] != wanted })
}

// isKernels reports whether a path is a device or the like, which no sandbox keeps a process from.
func isKernels(path string) bool {
	return pathname.Within(path, "/proc", "/sys", "/dev") && !pathname.Within(path, "/dev/shm")
}

func isMine(path string) bool {
	var status syscall.Stat_t
	return syscall.Stat(path, &status) == nil && int(status.Uid) == os.Geteuid() && int(status.Gid) == os.Getegid()
}
