package suite

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// knownFiles spares a corpus's files from being read again. It goes by their paths.
type knownFiles map[string]*corpusFile

// coarsestClock is the step in which some file systems date files. One that is younger could change again and keep its date.
const coarsestClock = 2 * time.Second

// loadDigests takes what can be read, since the rest only costs time.
func loadDigests(path string) knownFiles {
	known := knownFiles{}
	file, err := os.Open(path)
	if err != nil {
		return known
	}
	defer file.Close()
	for decoder := gob.NewDecoder(file); ; {
		var block []corpusFile
		if decoder.Decode(&block) != nil {
			return known
		}
		for i := range block {
			known[block[i].Path] = &block[i]
		}
	}
}

// read fills in all but the paths and names of some files.
func (k knownFiles) read(ctx context.Context, files []corpusFile, root string) error {
	var unknown []*corpusFile
	var paths []string
	for i := 0; i < len(files) && ctx.Err() == nil; i++ {
		f, path := &files[i], pathname.Abs(root, files[i].Path)
		if old := k[f.Path]; old != nil && old.isWhole() && pathname.StampOf(path) == old.Stamp {
			f.Digest, f.Stamp, f.Content = old.Digest, old.Stamp, old.Content
		} else {
			unknown, paths = append(unknown, f), append(paths, path)
		}
	}
	pathname.ReadAhead(paths)
	for i, f := range unknown {
		var err error
		f.Digest, f.Stamp, f.Content, err = pathname.Sum(paths[i], smallFile)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isWhole keeps a copy that was damaged in the workdir from being run in the place of its file.
func (f *corpusFile) isWhole() bool {
	return f.Stamp.Size > smallFile || record.DigestBytes([]byte(f.Content)) == f.Digest
}

// SaveDigests lets a later Read pass over the files that are unchanged.
func (c *Corpus) SaveDigests() error {
	if err := os.MkdirAll(filepath.Dir(c.digests), 0o777); err != nil {
		return err
	}
	file, err := os.Create(c.digests)
	if err != nil {
		return err
	}
	encoder, settled := gob.NewEncoder(file), c.began.Add(-coarsestClock).UnixNano()
	var block []corpusFile
	for i := 0; i < len(c.blocks) && err == nil; i++ {
		block = slices.DeleteFunc(append(block[:0], c.blocks[i]...), func(f corpusFile) bool { return f.Stamp.Changed >= settled })
		err = encoder.Encode(block)
	}
	return errors.Join(err, file.Close())
}
