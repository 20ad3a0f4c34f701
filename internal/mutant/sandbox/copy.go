package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/process"
	"covpipe/internal/suite"
)

// A projectCopy holds each protected folder below a scratch folder, under its whole path.
type projectCopy struct {
	*Plan
	scratch *process.Scratch
	tree    string
	// programs maps each of the build's binaries to the file that is run for it, and each library to itself.
	programs map[string]string
	paths    *strings.Replacer
}

// newProjectCopy also turns config towards the copy.
func newProjectCopy(p *Plan, config *measure.Config) (*projectCopy, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return nil, err
	}
	program := *config.Program
	c := &projectCopy{Plan: p, scratch: scratch, tree: program.Tree, programs: map[string]string{}}
	// Programs keep their paths, by which a worker knows them.
	var pairs []string
	for i, path := range slices.Concat(program.Binaries, program.Libraries) {
		c.programs[path] = path
		if i < len(config.Replacements) {
			c.programs[path] = config.Replacements[i]
		}
		pairs = append(pairs, path, path)
	}
	for _, folder := range p.folders {
		pairs = append(pairs, folder, c.path(folder))
	}
	c.paths = strings.NewReplacer(pairs...)

	settings := &config.Settings
	settings.Dir = c.paths.Replace(pathname.Abs(program.Root, settings.Dir))
	settings.Args, settings.Env = c.each(settings.Args), c.each(settings.Env)
	program.Root, config.Program = c.path(program.Root), &program
	if err := c.restore(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot copy the project for its mutants: %w", err), scratch.Close())
	}
	return c, nil
}

func (c *projectCopy) path(original string) string {
	return filepath.Join(c.scratch.Dir, "copy", original)
}

func (c *projectCopy) each(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		// covpipe's own variables lead to the changed build, which is not copied.
		if !strings.HasPrefix(word, "COVPIPE_") && !strings.HasPrefix(word, "LD_AUDIT=") {
			words[i] = c.paths.Replace(word)
		}
	}
	return words
}

func (c *projectCopy) relocate(t suite.Test) suite.Test {
	t = t.Relocate(c.paths)
	t.File, t.StdinFile = c.paths.Replace(t.File), c.paths.Replace(t.StdinFile)
	return t
}

func (c *projectCopy) restore() error {
	if err := process.RemoveAll(c.path("/")); err != nil {
		return err
	}
	for _, folder := range c.folders {
		if err := filepath.WalkDir(folder, c.copyEntry); err != nil {
			return err
		}
	}
	return nil
}

func (c *projectCopy) copyEntry(path string, entry fs.DirEntry, err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // A test could not read it either.
	} else if err != nil {
		return err
	}
	to := c.path(path)
	switch {
	case entry.IsDir() && c.isLeftOut(path):
		return fs.SkipDir
	case entry.IsDir():
		return os.MkdirAll(to, 0o777)
	case c.programs[path] != "":
		return os.Symlink(c.programs[path], to)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if resolved := pathname.Abs(filepath.Dir(path), target); filepath.IsAbs(target) || !pathname.Within(resolved, c.folders...) {
			target = c.paths.Replace(resolved)
		}
		return os.Symlink(target, to)
	case pathname.Within(path, c.store) && slices.Contains([]string{".o", ".gcno", ".gcda"}, filepath.Ext(path)):
		return nil // These are most of a build tree, and no test needs them.
	case entry.Type().IsRegular():
		if err := pathname.CopyFile(path, to); !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func (c *projectCopy) isLeftOut(dir string) bool {
	leadsToTree := pathname.Within(c.tree, c.store) && (pathname.Within(dir, c.tree) || pathname.Within(c.tree, dir))
	name := filepath.Base(dir)
	return name == ".git" || strings.HasPrefix(name, "covpipe-scratch-") || pathname.Within(dir, c.store) && !leadsToTree
}
