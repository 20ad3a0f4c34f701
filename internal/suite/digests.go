package suite

import (
	"crypto/sha256"
	"time"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// knownDigests spares a corpus's larger files from being read again. A small one is about as quick to read as to look up.
type knownDigests map[string]knownDigest

type knownDigest struct {
	Stamp pathname.Stamp
	Sum   [sha256.Size]byte
}

// coarsestClock is the step in which some file systems date files. One that is younger could change again and keep its date.
const coarsestClock = 2 * time.Second

func loadDigests(path string) knownDigests {
	if known := record.Load[knownDigests](path); known != nil {
		return *known
	}
	return nil
}

// read fills in all but a file's path and name.
func (k knownDigests) read(f *corpusFile, path string) (err error) {
	if known, ok := k[f.path]; ok && pathname.StampOf(path) == known.Stamp {
		f.sum, f.stamp = known.Sum, known.Stamp
		return nil
	}
	f.sum, f.stamp, f.content, err = pathname.Sum(path, smallFile)
	return err
}

// SaveDigests lets a later Read pass over the files that are unchanged.
func (c *Corpus) SaveDigests() error {
	known := knownDigests{}
	for _, files := range c.blocks {
		for _, f := range files {
			if f.stamp.Size > smallFile && f.stamp.Changed < c.began.Add(-coarsestClock).UnixNano() {
				known[f.path] = knownDigest{f.stamp, f.sum}
			}
		}
	}
	return record.Save(c.digests, known)
}
