package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// Project is a project whose build system, such as CMake, configures a tree in covpipe's cache.
type Project struct {
	// Source is the folder of the top build file; empty means the root.
	Source string
	// Args are for configuring.
	Args []string
	// Binaries are names or globs. If there are none, every instrumented program and library counts.
	Binaries []string
	Settings
}

// A generator is a build system that configures a tree.
type generator interface {
	// configure prepares the tree. If forget is set, the options that the tree
	// remembers are dropped first, since they would overrule an edited default.
	configure(ctx context.Context, t *tree, forget bool) error
	describe(t *tree) (model, error)
	// build makes the default targets, and these too.
	build(ctx context.Context, t *tree, m model, targets []target) error
}

// A model is what a generator says of a configured tree.
type model struct {
	programs []target
	// libraries are the files of shared libraries and modules.
	libraries []string
	// scripts are the project's files that configuring read.
	scripts []string
	config  string
}

// A tree is a build folder that is used again while it can be trusted.
type tree struct {
	*projectBuild
	Project
	generator
	dir, source string
	// settings identifies all that the tree would remember of covpipe's choices.
	settings string
}

// A treeState says how a tree was configured. Its file is absent while a build runs, so a tree is thrown away after a kill.
type treeState struct {
	Settings string
	// Scripts holds a digest for each file that configuring read.
	Scripts map[string]string
}

func stateFile(tree string) string { return filepath.Join(tree, "covpipe-seal") }

// buildInTree builds a project with CMake or Meson, whose programs are named as their Systems are. topFile must be in the project.
func (b *projectBuild) buildInTree(ctx context.Context, p Project, g generator, topFile string) (*Result, error) {
	t := &tree{projectBuild: b, Project: p, generator: g, dir: filepath.Join(b.Cache, string(b.system))}
	t.source = strings.TrimSuffix(pathname.Abs(b.Root, p.Source), "/"+topFile)
	if !pathname.IsFile(filepath.Join(t.source, topFile)) {
		return nil, cause.Errorf(ErrNoProject, "there is no %s in %s", topFile, t.source)
	}
	tool, err := exec.LookPath(string(b.system))
	if err != nil {
		return nil, fmt.Errorf("%s was not found; install it, or add its folder to PATH", b.system)
	}
	environment := fmt.Sprint(tool, record.Modified(tool).UTC(), Variables())
	t.settings = record.Digest(environment, t.dir, t.source, b.wrappers.Digest, record.Digest(p.Args...))

	last := record.Load[treeState](stateFile(t.dir))
	if last != nil && last.Settings == t.settings {
		result, err := t.buildFrom(ctx, last)
		if !errors.Is(err, errLeftover) {
			return result, err
		}
		zerolog.Ctx(ctx).Info().Msg("the build tree holds old objects; building it afresh")
	}
	if err := os.RemoveAll(b.lastBuildFile()); err != nil {
		return nil, err
	}
	return t.buildFrom(ctx, nil)
}

// buildFrom goes on from an earlier state of the tree, if there is one.
func (t *tree) buildFrom(ctx context.Context, state *treeState) (*Result, error) {
	err := t.update(ctx, record.Digest(append([]string{t.settings}, t.Binaries...)...), []string{t.source}, func() error {
		// The state is removed first, so that a kill cannot leave half a tree that looks sound.
		err := os.RemoveAll(stateFile(t.dir))
		// A tree may take it that what it has written among the sources is still there.
		if t.last != nil && t.last.Layer.Dir != "" || state == nil || !pathname.IsDir(string(t.wrappers.Records)) {
			state, err = nil, errors.Join(err, os.RemoveAll(t.dir), os.RemoveAll(string(t.wrappers.Records)))
		}
		if err != nil {
			return err
		}
		return t.configureAndBuild(ctx, state == nil || state.scriptsChanged())
	})
	if err != nil {
		return nil, err
	}
	made, err := t.collect()
	if err != nil {
		return nil, err
	}
	return t.inspect(ctx, made)
}

func (s *treeState) scriptsChanged() bool {
	for path, digest := range s.Scripts {
		if record.DigestFile(path) != digest {
			return true
		}
	}
	return false
}

func (t *tree) configureAndBuild(ctx context.Context, forget bool) error {
	if err := t.configure(ctx, t, forget); err != nil {
		return err
	}
	m, err := t.describe(t)
	if err != nil {
		return err
	}
	m.scripts = append(m.scripts, t.argumentFiles()...)
	next := treeState{t.settings, map[string]string{}}
	for _, path := range m.scripts {
		path = sandbox.OffSite(path)
		next.Scripts[path] = record.DigestFile(path)
	}
	// A program that the user names may be one that is not built by default.
	var named []target
	for _, pattern := range t.Binaries {
		named = append(named, matchTargets(m.programs, pattern)...)
	}
	err = t.build(ctx, t, m, named)
	// A compile error leaves the tree sound; a signal may not.
	if exit, failed := errors.AsType[*exec.ExitError](err); err == nil || failed && exit.Exited() {
		err = errors.Join(err, record.Save(stateFile(t.dir), next))
	}
	return err
}

// argumentFiles lists the files that the arguments name, such as Meson's machine files and CMake's -C script.
// A tree reads those only when it is new, and does not list them among its scripts.
func (t *tree) argumentFiles() []string {
	paths := lists.Map(t.Args, func(arg string) string {
		return pathname.Abs(t.Root, strings.TrimPrefix(arg[strings.IndexByte(arg, '=')+1:], "-C"))
	})
	return slices.DeleteFunc(paths, func(path string) bool { return !pathname.IsFile(path) })
}

// collect lists what the build made. It goes by the targets, since the tree keeps the files of targets that were removed.
func (t *tree) collect() (made product, err error) {
	m, err := t.describe(t)
	if err != nil {
		return made, err
	}
	slices.SortFunc(m.programs, func(a, b target) int { return strings.Compare(a.name+"\x00"+a.path, b.name+"\x00"+b.path) })
	// A project may put its programs among its sources.
	layer := t.last.Layer
	for i, program := range m.programs {
		m.programs[i].file, m.programs[i].path = layer.Usual(program.file), layer.Usual(program.path)
	}
	made = product{tree: t.dir, config: m.config, named: len(t.Binaries) > 0, survey: t.last.Survey}
	made.Libraries = lists.Map(m.libraries, layer.Usual) // The survey leaves the tree out.
	if made.named {
		made.binaries, err = findBinaries(t.Binaries, layer, []string{t.dir, t.Root}, m.programs)
		return made, err
	}
	for _, program := range m.programs {
		if objfile.IsProgram(layer.Find(program.file)) {
			made.binaries = append(made.binaries, program.file)
		}
	}
	return made, nil
}
