package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rs/zerolog"

	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/suite"
	"covpipe/internal/watch"
)

// ledger records which files of an output folder covpipe wrote.
type ledger struct {
	dir string
	// digests holds, by a file's name, each content that is ours. There are two
	// while a file is being replaced, so that a kill leaves it known either way.
	digests map[string][]string
	// originals holds the user's file of which a published one is a copy, for the files that hold crashing inputs.
	originals map[string]string
}

type storedLedger struct {
	Digests   map[string][]string `cbor:"Digests"`
	Originals map[string]string   `cbor:"Originals"`
}

var ledgerFormat = artifact.Format[storedLedger]{Name: "ledger", Version: 2, Older: map[int]artifact.Migration[storedLedger]{
	1: artifact.Migrate(func(digests map[string][]string) storedLedger { return storedLedger{Digests: digests} }),
}}

func openLedger(ctx context.Context, dir string) *ledger {
	l := &ledger{dir: dir, digests: map[string][]string{}, originals: map[string]string{}}
	stored, err := ledgerFormat.Read(l.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		zerolog.Ctx(ctx).Warn().Msgf("%v; the files beside it now count as yours", err)
		_ = os.Remove(l.path()) // Removing the damaged ledger keeps the warning from being repeated.
	}
	for name, digests := range stored.Digests {
		if filepath.IsLocal(name) {
			l.digests[name] = digests
			if original := stored.Originals[name]; original != "" {
				l.originals[name] = original
			}
		}
	}
	return l
}

func (l *ledger) path() string    { return filepath.Join(l.dir, ".covpipe-ledger") }
func (l *ledger) tempDir() string { return filepath.Join(l.dir, ".covpipe-partial") }

func (l *ledger) owns(name, digest string) bool { return slices.Contains(l.digests[name], digest) }

// isLastCopy reports whether a file holds crashing inputs that may be nowhere else. A fuzzer can take days to find one again.
func (l *ledger) isLastCopy(name, digest string) bool {
	return suite.HoldsCrashes(name) && watch.FileDigest(pathname.Abs(l.dir, l.originals[name])) != digest
}

// staging gives write a folder of our own, so that a kill leaves no stray among the user's files.
func (l *ledger) staging(write func(temp string) error) error {
	if err := os.MkdirAll(l.tempDir(), 0o777); err != nil {
		return fmt.Errorf("cannot publish: %w; point `output` or --output at a folder that you may write to", err)
	}
	return errors.Join(write(l.tempDir()), os.RemoveAll(l.tempDir()))
}

func (l *ledger) save() error {
	if len(l.digests) == 0 {
		return os.RemoveAll(l.path())
	}
	return l.staging(func(temp string) error {
		return replaceFile(l.path(), temp, func(w io.Writer) error { return ledgerFormat.Encode(w, storedLedger{l.digests, l.originals}) })
	})
}

// remove takes away a file, and the folders that this leaves empty.
func (l *ledger) remove(name string) error {
	if err := os.Remove(filepath.Join(l.dir, name)); err != nil {
		return err
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		// Rmdir refuses a folder that still holds something, and a link to a folder.
		_ = syscall.Rmdir(filepath.Join(l.dir, dir))
	}
	return nil
}
