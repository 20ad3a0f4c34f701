package artifact

import (
	"io"
	"os"
	"path/filepath"
	"sync"
)

// The stages of one run read a suite four times, and its coverage twice. With tens of thousands
// of quick tests, decoding those files takes longer than running the tests. So the last series
// that was written in each format stays in memory, unless it is too large, or too short to matter.
// The last matrix stays too, whatever its size, since each stage that reads it holds it whole.
const (
	leastRecentItems = 1000
	mostRecentBytes  = 48 << 20
	// itemOverhead is about what an item takes in memory beyond its encoded bytes.
	itemOverhead = 100
)

// recentValues maps the name of a file to a recent of what was last written to it or read from it.
var recentValues sync.Map

// recent is a value, and the file that holds it.
type recent[V any] struct {
	file  os.FileInfo
	value V
}

func remember[V any](path string, value V) {
	if file, err := os.Stat(path); err == nil {
		recentValues.Store(filepath.Base(path), recent[V]{file, value})
	}
}

// recall returns zero unless the file is the last of its name that was remembered, and is unchanged.
func recall[V any](path string) (value V) {
	stored, _ := recentValues.Load(filepath.Base(path))
	r, ok := stored.(recent[V])
	if !ok {
		return value
	}
	file, err := os.Stat(path)
	if err != nil || !os.SameFile(file, r.file) || file.Size() != r.file.Size() || !file.ModTime().Equal(r.file.ModTime()) {
		return value
	}
	return r.value
}

// countingWriter adds the bytes that pass through it to a total.
type countingWriter struct {
	io.Writer
	total *int
}

func (w countingWriter) Write(p []byte) (int, error) {
	*w.total += len(p)
	return w.Writer.Write(p)
}
