package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"covpipe/internal/pathname"
)

// Scratch is a temporary folder in which the processes of every box may write.
//
// Its path holds nothing that the loader or a program's runtime would split or
// expand, so it is safe in environment variables. All in one place are of one length.
type Scratch struct {
	Dir  string
	home *scratchHome
}

// A scratchHome holds this process's scratch folders in one place. It is locked while
// its owner lives, which is how Sweep tells it from one that a killed run left.
type scratchHome struct {
	lock        *os.File
	users, made int
}

var scratchHomes = struct {
	sync.Mutex
	in map[string]*scratchHome
}{in: map[string]*scratchHome{}}

// NewScratch makes a scratch folder among the user's temporary files.
func NewScratch() (*Scratch, error) { return newScratch(diskFolder()) }

// NewMemoryScratch makes a scratch folder in memory, where the system has room there.
func NewMemoryScratch() (*Scratch, error) {
	if !hasRoom(memoryFolder, 32<<20) {
		return NewScratch()
	}
	return newScratch(memoryFolder)
}

const memoryFolder = "/dev/shm"

func hasRoom(dir string, bytes uint64) bool {
	return room(dir) >= bytes && unix.Access(dir, unix.W_OK) == nil
}

func diskFolder() string {
	if dir := pathname.Resolved(os.TempDir()); filepath.IsAbs(dir) && !strings.ContainsAny(dir, "%$: ") {
		return dir
	}
	return pathname.Resolved("/tmp")
}

const scratchName = "covpipe-scratch-"

// IsScratch reports whether a path lies in a scratch folder, of this process or another.
func IsScratch(path string) bool { return strings.Contains(path, "/"+scratchName) }

func scratchPrefix() string { return fmt.Sprintf("%s%d-", scratchName, os.Getuid()) }

func newScratch(parent string) (*Scratch, error) {
	scratchHomes.Lock()
	defer scratchHomes.Unlock()
	home := scratchHomes.in[parent]
	for home == nil || home.users == 0 {
		dir := filepath.Join(parent, scratchPrefix()+rand.Text()[:10])
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make a scratch folder (TMPDIR says where): %w", err)
		}
		// Another run's Sweep may take the folder before it is locked.
		lock, err := claim(dir)
		if err == nil {
			home = &scratchHome{lock: lock}
			scratchHomes.in[parent] = home
			break
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EWOULDBLOCK) {
			return nil, err
		}
	}
	home.users, home.made = home.users+1, home.made+1
	s := &Scratch{Dir: fmt.Sprintf("%s/%06d", home.lock.Name(), home.made), home: home}
	if err := os.Mkdir(s.Dir, 0o700); err != nil {
		return nil, errors.Join(err, home.leave())
	}
	return s, nil
}

func (h *scratchHome) leave() error {
	if h.users--; h.users > 0 {
		return nil
	}
	return errors.Join(removeAll(h.lock.Name()), h.lock.Close())
}

func claim(dir string) (*os.File, error) {
	lock, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		lock.Close()
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return lock, nil
}

// Room returns how many more bytes the folder's disk can take.
func (s *Scratch) Room() uint64 { return room(s.Dir) }

func room(dir string) uint64 {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil || disk.Files > 0 && disk.Ffree == 0 {
		return 0
	}
	if disk.Blocks == 0 {
		return math.MaxUint64 // it has no limit
	}
	return disk.Bavail * uint64(disk.Bsize)
}

// Close removes the folder.
func (s *Scratch) Close() error {
	err := removeAll(s.Dir)
	scratchHomes.Lock()
	defer scratchHomes.Unlock()
	return errors.Join(err, s.home.leave())
}

// removeAll removes a folder, even if a test has made parts of it read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Whatever cannot be opened up is reported by the second attempt.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Sweep removes the scratch folders that killed runs of this user have left.
// What it cannot remove is left for the next sweep.
func Sweep() {
	ours := regexp.MustCompile(`^` + scratchPrefix() + `[A-Z2-7]{10}$`)
	for _, parent := range []string{memoryFolder, diskFolder()} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if !ours.MatchString(entry.Name()) {
				continue
			}
			if abandoned, err := claim(filepath.Join(parent, entry.Name())); err == nil {
				_ = removeAll(abandoned.Name())
				abandoned.Close()
			}
		}
	}
}
