package measure

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

// largestInMemory is the size of the largest input that is copied to memory instead of to disk.
const largestInMemory = 1 << 20

// mirrorFolder holds the copies of an isolated test.
const mirrorFolder = "files"

// privateFiles holds what belongs to one run of a test: copies of the user's
// files, which the program may rewrite or delete, and its folder if it is isolated.
type privateFiles struct {
	pool *Pool
	// dir is made when it is first needed.
	dir  string
	made bool
	// err is the first error of any method.
	err error
}

func (w *Worker) privateFiles(t suite.Test, name string) *privateFiles {
	scratch := w.pool.memory
	if w.pool.Isolate || t.Size > largestInMemory {
		scratch = w.pool.disk
	}
	return &privateFiles{pool: w.pool, dir: scratch.Dir + "/" + w.name + "-" + name}
}

func (f *privateFiles) path(name string) string {
	if !f.made {
		f.made, f.err = true, os.Mkdir(f.dir, 0o700)
	}
	return filepath.Join(f.dir, name)
}

// workFolder returns an isolated command's folder. It is empty, except for what a shell
// line names: that cannot be given other paths, as a program's arguments can.
func (f *privateFiles) workFolder(command suite.Command) string {
	dir := f.path("work")
	f.err = cmp.Or(f.err, os.MkdirAll(dir, 0o700))
	for _, name := range command.Mentions(f.pool.dir) {
		if path := filepath.Join(f.pool.dir, name); f.pool.isData(path) {
			f.copy(path, filepath.Join(dir, name))
		}
	}
	return dir
}

// copyInput returns a copy of a corpus file. It has the file's own name, from which a program may tell its format.
func (f *privateFiles) copyInput(path string) string {
	if f.pool.Isolate {
		return f.mirror(path)
	}
	to := f.path(filepath.Base(path))
	f.fail(path, copyFile(path, to))
	return to
}

// copyNamed returns a copy of the file or folder that an argument names. It returns the path itself
// for what is not the user's data: a device, a program of the build, or a folder such as "/" or "..".
func (f *privateFiles) copyNamed(path string) string {
	if clean := pathname.Abs("", path); f.pool.isData(clean) {
		return f.mirror(clean) + path[len(strings.TrimRight(path, "/")):]
	}
	return path
}

// mirror copies to a place that ends in the whole path, so that copies lie to one another as their originals do.
func (f *privateFiles) mirror(path string) string {
	to := f.path(filepath.Join(mirrorFolder, path))
	f.copy(path, to)
	return to
}

func (f *privateFiles) copy(path, to string) {
	f.fail(path, os.MkdirAll(filepath.Dir(to), 0o700))
	if pathname.IsDir(path) {
		f.fail(path, copyFolder(path, to, nil))
	} else {
		f.fail(path, copyFile(path, to))
	}
}

func (f *privateFiles) fail(path string, err error) {
	if f.err == nil && err != nil {
		f.err = fmt.Errorf("cannot read %s into a copy for its test: %w", path, err)
	}
}

func copyFile(from, to string) error {
	if err := pathname.CopyFile(from, to); !os.IsExist(err) {
		return err
	}
	return nil // The command names it twice.
}

// copyFolder follows links, since a link in the copy would lead a test back to
// the user's files. It leaves out those that lead to a folder it is already in.
func copyFolder(from, to string, entered []string) error {
	from = pathname.Resolved(from)
	for _, dir := range entered {
		if pathname.Within(dir, from) {
			return nil
		}
	}
	entries, err := os.ReadDir(from)
	if err := cmp.Or(err, os.MkdirAll(to, fs.ModePerm)); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if pathname.IsDir(source) {
			err = copyFolder(source, target, append(entered, from))
		} else if pathname.IsFile(source) {
			err = copyFile(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
