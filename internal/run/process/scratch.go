package process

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

	"golang.org/x/sys/unix"
)

// Scratch is a temporary folder. It is locked while its owner lives, which is
// how Sweep tells it from one that a killed run left.
//
// Its path holds nothing that the loader or a program's runtime would split or
// expand, so it is safe in environment variables.
type Scratch struct {
	Dir  string
	lock *os.File
}

// NewScratch makes a scratch folder among the user's temporary files.
func NewScratch() (*Scratch, error) { return newScratch(diskFolder()) }

// NewMemoryScratch makes a scratch folder in memory, where the system has room there.
func NewMemoryScratch() (*Scratch, error) {
	const enough = 32 << 20
	if room(memoryFolder) < enough || unix.Access(memoryFolder, unix.W_OK) != nil {
		return NewScratch()
	}
	return newScratch(memoryFolder)
}

func diskFolder() string {
	if dir := os.TempDir(); filepath.IsAbs(dir) && !strings.ContainsAny(dir, "%$: ") {
		return dir
	}
	return "/tmp"
}

func scratchPrefix() string { return fmt.Sprintf("covpipe-scratch-%d-", os.Getuid()) }

func newScratch(parent string) (*Scratch, error) {
	for {
		dir := filepath.Join(parent, scratchPrefix()+rand.Text()[:10])
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make a scratch folder (TMPDIR says where): %w", err)
		}
		// Another run's Sweep may take the folder before it is locked.
		s, err := claim(dir)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EWOULDBLOCK) {
			return s, err
		}
	}
}

func claim(dir string) (*Scratch, error) {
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
	return &Scratch{Dir: dir, lock: lock}, nil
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
	defer s.lock.Close()
	return RemoveAll(s.Dir)
}

// RemoveAll removes a folder, even if a test has made parts of it read-only.
func RemoveAll(dir string) error {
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
				abandoned.Close()
			}
		}
	}
}
