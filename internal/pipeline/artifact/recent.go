package artifact

import (
	"io"
	"os"
	"sync"
)

// The stages of one run read a suite four times, and its coverage twice. With tens of thousands
// of quick tests, decoding those files takes longer than running the tests. So the last series
// that was written in each format stays in memory, unless it is too large, or too short to matter.
const (
	leastRecentItems = 1000
	mostRecentBytes  = 48 << 20
	// itemOverhead is about what an item takes in memory beyond its encoded bytes.
	itemOverhead = 100
)

// recentSeries maps the name of a format to a recent of its stored type.
var recentSeries sync.Map

// recent is the items of a series, and the file that they were written to.
type recent[S any] struct {
	file  os.FileInfo
	items []S
}

func (s series[T, S]) remember(dir string, items []S) {
	file, err := os.Stat(s.path(dir))
	if err != nil || len(items) < leastRecentItems {
		recentSeries.Delete(s.format.Name)
		return
	}
	recentSeries.Store(s.format.Name, recent[S]{file, items})
}

// recall returns nil unless the series in dir is the last that this process wrote, and is unchanged.
func (s series[T, S]) recall(dir string) []S {
	stored, _ := recentSeries.Load(s.format.Name)
	r, ok := stored.(recent[S])
	if !ok {
		return nil
	}
	file, err := os.Stat(s.path(dir))
	if err != nil || !os.SameFile(file, r.file) || file.Size() != r.file.Size() || !file.ModTime().Equal(r.file.ModTime()) {
		return nil
	}
	return r.items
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
