package suite

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"iter"
	"runtime"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/warning"
)

// Corpus is a set of files that have been read once, for their sizes and digests.
type Corpus struct {
	// blocks hold the files. One list of a million would be copied again and again as it grew.
	blocks   lists.Blocks[corpusFile]
	warnings []string
	began    time.Time
	digests  string
}

// The exported fields of a corpusFile are what SaveDigests stores.
type corpusFile struct {
	Path string
	// name is the path below the folder, or the glob's fixed beginning. With several, it is below the folder that holds them all.
	name            string
	Stamp           pathname.Stamp
	Digest, Content string
}

// smallFile is the size up to which storing a file in the suite takes less time than opening it a second time.
const smallFile = 256

// Read reads the files that are new or changed, on all cores. digests is the file for SaveDigests, which need not exist.
func (s FileSet) Read(ctx context.Context, digests string) (*Corpus, error) {
	const blockSize, readers = 256, 8
	c, loaded := &Corpus{began: time.Now(), digests: digests}, make(chan knownFiles, 1)
	go func() { loaded <- loadDigests(digests) }()
	locate := s.locator()
	quiet, warnings := warning.Collect(zerolog.New(io.Discard).WithContext(ctx))
	err := s.each(quiet, func(path, name string) error {
		c.blocks.Add(corpusFile{Path: locate(path), name: name}, blockSize)
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.warnings = warnings.All()
	known := <-loaded
	// A reader often waits for the disk, so it pays to have more readers than cores.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(readers, runtime.GOMAXPROCS(0)))
	for _, files := range c.blocks {
		group.Go(func() error { return known.read(ctx, files, s.Root) })
	}
	return c, group.Wait()
}

// Digest identifies the paths and contents of all the files.
func (c *Corpus) Digest() string {
	hash := sha256.New()
	var entry []byte
	for _, files := range c.blocks {
		for _, f := range files {
			entry = append(append(append(entry[:0], f.Path...), 0), f.Digest...)
			hash.Write(entry)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Tests yields a test for each file, sorted by name. It first gives the warnings that reading has led to.
func (c *Corpus) Tests(ctx context.Context) iter.Seq2[Test, error] {
	return func(yield func(Test, error) bool) {
		for _, message := range c.warnings {
			warning.Addf(ctx, "%s", message)
		}
		for _, files := range c.blocks {
			for _, f := range files {
				test := Test{Name: f.name, Source: f.Path, File: f.Path, FileDigest: f.Digest, Size: f.Stamp.Size, Content: f.Content}
				if !yield(test, ctx.Err()) {
					return
				}
			}
		}
	}
}
