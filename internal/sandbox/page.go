package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A page is memory that a box shares with its server, so that a test which uses no file costs neither a message.
type page struct {
	file     *os.File
	memory   []byte
	words    *pageWords
	observed bool
}

// pageWords are laid out as in page.h of package csrc.
type pageWords struct {
	// serial numbers the test that is running.
	serial atomic.Uint32
	// dirty says that the box needs a reset, and dumped that the test has opened a counter file.
	dirty, dumped atomic.Uint32
	// accesses counts the uses of files.
	accesses atomic.Uint32
}

func newPage(dir string, observed bool) (*page, error) {
	const size = int(unsafe.Sizeof(pageWords{}))
	file, err := os.Create(filepath.Join(dir, "page"))
	if err != nil {
		return nil, err
	}
	_, err = file.Write(make([]byte, size))
	memory, mapErr := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err := errors.Join(err, mapErr); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	p := &page{file: file, memory: memory, words: (*pageWords)(unsafe.Pointer(&memory[0])), observed: observed}
	p.clean()
	return p, nil
}

func (p *page) serial() uint32 { return p.words.serial.Load() }

// clean readies the page for the next test. Without observation, any test may have done anything.
func (p *page) clean() {
	p.words.dirty.Store(1)
	if p.observed {
		p.words.dirty.Store(0)
	}
}

func (p *page) close() error { return errors.Join(unix.Munmap(p.memory), p.file.Close()) }
