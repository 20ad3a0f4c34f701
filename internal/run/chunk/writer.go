package chunk

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"
)

// A chunk is closed when it reaches any of these. Its age limit grows with the
// run, so that a long run makes few files and a kill loses a twentieth of it.
const (
	maxRecords = 1 << 13
	maxBytes   = 4 << 20
	minAge     = time.Second
	maxAge     = time.Minute
)

// Writer adds records to a store. It is safe for concurrent use.
type Writer struct {
	store *Store
	began time.Time

	mu     sync.Mutex
	buffer buffer
	timer  *time.Timer
	err    error
	// written, unless it is nil, will say how the writing of the last chunk went. Tests go on running meanwhile.
	written chan error
}

// NewWriter returns a writer, which must be flushed at the end.
func (s *Store) NewWriter() *Writer { return &Writer{store: s, began: time.Now()} }

// Add copies a test's record into the next chunk. Once a chunk could not be
// written, every call reports that.
func (w *Writer) Add(test int, r Record) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.buffer.keys) == 0 {
		age := min(max(time.Since(w.began)/20, minAge), maxAge)
		w.timer = time.AfterFunc(age, func() { _ = w.Flush() })
	}
	w.buffer.add(w.store.keys[test], r)
	if len(w.buffer.keys) >= maxRecords || len(w.buffer.values) >= maxBytes {
		w.closeChunk()
	}
	return w.err
}

// Flush writes the records that are waiting.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeChunk()
	w.awaitChunk()
	return w.err
}

func (w *Writer) awaitChunk() {
	if w.written == nil {
		return
	}
	if err := <-w.written; err != nil && w.err == nil {
		w.err = fmt.Errorf("cannot store the results of tests: %w", err)
	}
	w.written = nil
}

func (w *Writer) closeChunk() {
	if len(w.buffer.keys) == 0 {
		return
	}
	w.timer.Stop()
	w.awaitChunk()
	full, written := w.buffer, make(chan error, 1)
	go func() { written <- w.store.write(full.encode()) }()
	// The next chunk is likely to be as large.
	w.written, w.buffer = written, buffer{numbers: make(map[string]int, len(full.numbers)), values: make([]byte, 0, len(full.values))}
}

func (s *Store) write(data []byte) error {
	f, err := parse(data)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Another machine's clock may be ahead of ours.
	stamp := max(uint64(time.Now().UnixNano()), s.latest+1)
	name := fmt.Sprintf("%016x-%s%s", stamp, rand.Text()[:8], extension)
	if err := renameio.WriteFile(filepath.Join(s.dir, name), data, 0o666, renameio.WithTempDir(s.dir)); err != nil {
		return err
	}
	s.admit(name, f)
	return nil
}
