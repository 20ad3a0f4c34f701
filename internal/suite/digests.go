package suite

import (
	"crypto/sha256"
	"time"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// storedDigests spares a corpus's files from being read again. It has a list for each field, which loads
// many times faster than a list of structs does.
type storedDigests struct {
	Paths, Contents []string
	Inodes          []uint64
	Sizes, Changes  []int64
	Sums            []byte
}

func (s *storedDigests) isWhole() bool {
	n := len(s.Paths)
	return len(s.Contents) == n && len(s.Inodes) == n && len(s.Sizes) == n && len(s.Changes) == n && len(s.Sums) == n*sha256.Size
}

// knownDigests finds the stored files by their paths.
type knownDigests struct {
	storedDigests
	places map[string]int
}

// coarsestClock is the step in which some file systems date files. One that is younger could change again and keep its date.
const coarsestClock = 2 * time.Second

func loadDigests(path string) *knownDigests {
	stored := record.Load[storedDigests](path)
	if stored == nil || !stored.isWhole() {
		return &knownDigests{}
	}
	known := &knownDigests{*stored, make(map[string]int, len(stored.Paths))}
	for i, path := range stored.Paths {
		known.places[path] = i
	}
	return known
}

// read fills in all but a file's path and name.
func (k *knownDigests) read(f *corpusFile, path string) (err error) {
	if i, ok := k.places[f.path]; ok {
		f.sum, f.content = [sha256.Size]byte(k.Sums[i*sha256.Size:]), k.Contents[i]
		f.stamp = pathname.Stamp{Inode: k.Inodes[i], Size: k.Sizes[i], Changed: k.Changes[i]}
		// A copy that was damaged in the workdir must not be run in the place of its file.
		if pathname.StampOf(path) == f.stamp && (f.stamp.Size > smallFile || sha256.Sum256([]byte(f.content)) == f.sum) {
			return nil
		}
	}
	f.sum, f.stamp, f.content, err = pathname.Sum(path, smallFile)
	return err
}

// SaveDigests lets a later Read pass over the files that are unchanged.
func (c *Corpus) SaveDigests() error {
	n, settled := len(c.blocks)*blockSize, c.began.Add(-coarsestClock).UnixNano()
	s := storedDigests{
		make([]string, 0, n), make([]string, 0, n), make([]uint64, 0, n), make([]int64, 0, n), make([]int64, 0, n), make([]byte, 0, n*sha256.Size),
	}
	for _, files := range c.blocks {
		for _, f := range files {
			if f.stamp.Changed < settled {
				s.Paths, s.Contents, s.Sums = append(s.Paths, f.path), append(s.Contents, f.content), append(s.Sums, f.sum[:]...)
				s.Inodes, s.Sizes, s.Changes = append(s.Inodes, f.stamp.Inode), append(s.Sizes, f.stamp.Size), append(s.Changes, f.stamp.Changed)
			}
		}
	}
	return record.Save(c.digests, s)
}
