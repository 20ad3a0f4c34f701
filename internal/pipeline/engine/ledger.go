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

	"covpipe/internal/pipeline/artifact"
)

// ledger records which files of an output folder covpipe wrote.
type ledger struct {
	dir string
	// digests holds, by a file's name, each content that is ours. There are two
	// while a file is being replaced, so that a kill leaves it known either way.
	digests map[string][]string
}

var ledgerFormat = artifact.Format[map[string][]string]{Name: "ledger", Version: 1}

func openLedger(ctx context.Context, dir string) *ledger {
	l := &ledger{dir: dir, digests: map[string][]string{}}
	stored, err := ledgerFormat.Read(l.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		zerolog.Ctx(ctx).Warn().Msgf("%v; the files beside it now count as yours", err)
		_ = os.Remove(l.path()) // Removing the damaged ledger keeps the warning from being repeated.
	}
	for name, digests := range stored {
		if filepath.IsLocal(name) {
			l.digests[name] = digests
		}
	}
	return l
}

func (l *ledger) path() string    { return filepath.Join(l.dir, ".covpipe-ledger") }
func (l *ledger) tempDir() string { return filepath.Join(l.dir, ".covpipe-partial") }

func (l *ledger) owns(name, digest string) bool { return slices.Contains(l.digests[name], digest) }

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
		return replaceFile(l.path(), temp, func(w io.Writer) error { return ledgerFormat.Encode(w, l.digests) })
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
