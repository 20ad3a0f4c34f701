// Package chunk keeps one record for each test of a suite, many to a file.
//
// Files are written once, atomically and under unique names, and records are
// found by key. So any number of processes may write to one folder, and
// folders may be copied together. Of two records with one key the later wins.
package chunk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const (
	keySize   = 12
	extension = ".chunk"
)

// Key identifies a test by its content.
type Key [keySize]byte

// Record is what is kept of a test.
type Record struct {
	Value []byte
	Time  time.Duration
}

// Store knows where the record of each test is. It is safe for concurrent use.
type Store struct {
	dir   string
	log   *zerolog.Logger
	keys  []Key
	tests map[Key]int32

	mu      sync.Mutex
	places  []place
	chunks  map[string]*chunk // by file name
	damaged map[string]bool
	latest  uint64 // the highest stamp among the chunks
}

type chunk struct {
	name       string // begins with a stamp, so that later chunks sort last
	count      int
	recordSize int // on average
}

type place struct {
	chunk  *chunk // nil: the test has no record
	record int32
}

// Open finds the records of the tests with these keys, which must all differ.
func Open(dir string, keys []Key, log *zerolog.Logger) (*Store, error) {
	s := &Store{
		dir: dir, log: log, keys: keys, tests: make(map[Key]int32, len(keys)),
		places: make([]place, len(keys)), chunks: map[string]*chunk{}, damaged: map[string]bool{},
	}
	for test, key := range keys {
		s.tests[key] = int32(test)
	}
	return s, s.Refresh()
}

// Refresh reads the chunks that are new in the folder.
func (s *Store) Refresh() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, extension) || s.chunks[name] != nil {
			continue
		}
		if f, err := s.read(name); err == nil {
			s.admit(name, f)
		} else if !s.damaged[name] {
			s.damaged[name] = true
			s.log.Warn().Msgf("%s is damaged (%v); its tests will be run again", filepath.Join(s.dir, name), err)
		}
	}
	return nil
}

func (s *Store) read(name string) (file, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		return file{}, err
	}
	return parse(data)
}

func (s *Store) admit(name string, f file) {
	c := &chunk{name: name, count: f.count, recordSize: int(f.size) / f.count}
	s.chunks[name] = c
	delete(s.damaged, name)
	digits, _, _ := strings.Cut(name, "-")
	if stamp, err := strconv.ParseUint(digits, 16, 63); err == nil {
		s.latest = max(s.latest, stamp)
	}
	for record := range f.count {
		test, ours := s.tests[f.key(record)]
		if ours && (s.places[test].chunk == nil || s.places[test].chunk.name < name) {
			s.places[test] = place{c, int32(record)}
		}
	}
}

// Has reports whether a test has a record.
func (s *Store) Has(test int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.places[test].chunk != nil
}

// Forget disregards a test's records so far.
func (s *Store) Forget(test int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.places[test] = place{}
}

// Prune removes the chunks that no test needs, the damaged ones, and the
// temporary files of writers that were killed.
func (s *Store) Prune() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	needed := map[*chunk]bool{}
	for _, p := range s.places {
		needed[p.chunk] = true
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		c := s.chunks[name]
		if c != nil && !needed[c] || s.damaged[name] || abandoned(entry) {
			if err := os.RemoveAll(filepath.Join(s.dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func abandoned(entry fs.DirEntry) bool {
	if !strings.HasPrefix(entry.Name(), ".") {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > time.Minute
}
