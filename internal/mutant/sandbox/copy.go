package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/lists"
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
}

// newProjectCopy makes the copy, and changes config so that tests run in it.
func newProjectCopy(p *Plan, config *measure.Config) (*projectCopy, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return nil, err
	}
	program := *config.Program
	c := &projectCopy{Plan: p, scratch: scratch, tree: program.Tree, programs: map[string]string{}}
	for i, path := range slices.Concat(program.Binaries, program.Libraries) {
		c.programs[path] = path
		if i < len(config.Replacements) {
			c.programs[path] = config.Replacements[i]
		}
	}
	settings := &config.Settings
	settings.Dir = c.redirect(pathname.Abs(program.Root, settings.Dir))
	settings.Args, settings.Env = c.redirectAll(settings.Args), c.redirectAll(settings.Env)
	program.Root, config.Program = c.path(program.Root), &program
	if err := c.restore(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot copy the project for its mutants: %w", err), scratch.Close())
	}
	return c, nil
}

func (c *projectCopy) path(original string) string {
	return filepath.Join(c.scratch.Dir, "copy", original)
}

// A folder's path is one only where a path can begin and a name can end: /app is in -I/app/x, but not in lib/app or /apple.
var (
	beforePath = regexp.MustCompile(`(^|[^\pL\d_.})]|(^|\s)-\pL+)$`)
	afterName  = regexp.MustCompile(`^([^\pL\d_.-]|$)`)
)

// redirect makes each absolute path in a word lead to the copy, if it lies in a protected folder.
// The build's programs keep their paths, by which a worker knows them.
func (c *projectCopy) redirect(word string) string {
	var redirected strings.Builder
	for i := range len(word) {
		if word[i] == '/' && startsWithAny(word[i:], slices.Values(c.folders)) &&
			!startsWithAny(word[i:], maps.Keys(c.programs)) && beforePath.MatchString(word[:i]) {
			redirected.WriteString(c.path("/"))
		}
		redirected.WriteByte(word[i])
	}
	return redirected.String()
}

func startsWithAny(text string, paths iter.Seq[string]) bool {
	for path := range paths {
		if rest, ok := strings.CutPrefix(text, path); ok && afterName.MatchString(rest) {
			return true
		}
	}
	return false
}

func (c *projectCopy) redirectAll(words []string) []string {
	return lists.Map(words, func(word string) string {
		// covpipe's own variables lead to the changed build, which is not copied.
		if strings.HasPrefix(word, "COVPIPE_") || strings.HasPrefix(word, "LD_AUDIT=") {
			return word
		}
		return c.redirect(word)
	})
}

func (c *projectCopy) relocate(task measure.Task) measure.Task {
	command := func(step suite.Command) suite.Command {
		step.Program, step.Dir = c.redirect(step.Program), c.redirect(step.Dir)
		step.Args, step.Env = c.redirectAll(step.Args), c.redirectAll(step.Env)
		return step
	}
	t := &task.Test
	t.Setup, t.Command, t.Cleanup = lists.Map(t.Setup, command), command(t.Command), lists.Map(t.Cleanup, command)
	t.File, t.StdinFile = c.redirect(t.File), c.redirect(t.StdinFile)
	return task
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
			target = c.redirect(resolved)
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
