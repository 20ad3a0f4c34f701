package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"covpipe/internal/pathname"
)

// store is the one folder of the workdir that covpipe writes and removes in.
// The rest of the workdir may be anybody's.
//
//	results/STAGE.result   the manifest, written last
//	results/STAGE-N/       the files that it lists
//	cache/STAGE/           what a stage keeps between results
//	scratch/               what lasts for one step
type store string

func newStore(workdir string) store { return store(filepath.Join(workdir, "covpipe-data")) }

func (s store) path(parts ...string) string {
	return filepath.Join(append([]string{string(s)}, parts...)...)
}

func (s store) manifest(stage string) string { return s.path("results", stage+".result") }
func (s store) dir(r *result) string         { return s.path("results", r.Dir) }

func (s store) create() error {
	for _, dir := range []string{"results", "scratch"} {
		if err := os.MkdirAll(s.path(dir), 0o777); err != nil {
			return err
		}
	}
	return os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o666)
}

// load returns nil and no error for a stage that has no result.
func (s store) load(stage string) (*result, error) {
	r, err := resultFormat.Read(s.manifest(stage))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if stageOf(r.Dir) != stage {
		return nil, fmt.Errorf("%s is the result of another stage", s.manifest(stage))
	}
	return &r, nil
}

func (s store) commit(stage string, r *result) error {
	err := replaceFile(s.manifest(stage), s.path("scratch"), func(w io.Writer) error { return resultFormat.Encode(w, *r) })
	if err != nil {
		return err
	}
	return pathname.RemoveEntries(s.path("results"), func(name string) bool { return stageOf(name) == stage && name != r.Dir })
}

// sweep removes what killed runs left behind.
func (s store) sweep() error {
	abandoned := func(name string) bool {
		if stageOf(name) == "" {
			return false
		}
		r, err := s.load(stageOf(name))
		return err == nil && (r == nil || r.Dir != name)
	}
	return errors.Join(pathname.RemoveEntries(s.path("results"), abandoned), pathname.RemoveEntries(s.path("scratch"), everything))
}

// stageOf names the stage that a folder of results belongs to, or nothing for a manifest.
func stageOf(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); stem != name {
		return strings.TrimSuffix(stem, "-")
	}
	return ""
}

func (s store) wipe() error {
	return errors.Join(pathname.RemoveEntries(s.path("results"), everything), os.RemoveAll(s.path("cache")))
}

func everything(string) bool { return true }

// replaceFile leaves either the old file or the whole new one.
func replaceFile(path, tempDir string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(tempDir), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
