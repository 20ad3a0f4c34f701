package build

import (
	"context"
	"os"
	"slices"
	"strconv"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// Command builds a project with a shell command such as make. What that writes goes to a layer.
type Command struct {
	// Script runs in the root.
	Script string
	// Binaries are names or globs. If there are none, every instrumented program and library counts.
	Binaries []string
	Settings
}

// Build runs the command, and checks that what it made is instrumented throughout.
func (c Command) Build(ctx context.Context, job Job) (*Result, error) {
	b, err := startProject(ctx, job, FromCommand, c.Settings, "", "")
	if err != nil {
		return nil, err
	}
	err = b.update(ctx, c.Script, nil, func() error {
		// Only without a sandbox do objects outlast a build.
		if !sandbox.PolicyOf(ctx).Off {
			if err := os.RemoveAll(string(b.wrappers.Records)); err != nil {
				return err
			}
		}
		return b.run(ctx, "the build command "+strconv.Quote(c.Script), "/bin/sh", "-c", c.Script)
	})
	if err != nil {
		return nil, err
	}
	made := product{tree: b.Root, named: len(c.Binaries) > 0, survey: b.last.Survey}
	if made.named {
		made.binaries, err = findBinaries(c.Binaries, b.last.Layer, []string{b.Root}, nil)
	} else {
		made.binaries = b.linkedPrograms()
	}
	if err != nil {
		return nil, err
	}
	return b.inspect(ctx, made)
}

// linkedPrograms lists the programs that the wrappers linked, where they are now.
// If the wrappers linked none, any of the project's may have been instrumented by its user.
func (b *projectBuild) linkedPrograms() []string {
	var programs, moved []string
	layer := b.last.Layer
	_, links := b.records()
	for _, link := range links {
		if objfile.IsProgram(layer.Find(link.Output)) {
			programs = append(programs, layer.Resolved(link.Output))
		} else if !pathname.IsFile(layer.Find(link.Output)) {
			moved = append(moved, link.Digest)
		}
	}
	for _, path := range b.last.Survey.Programs {
		if len(links) == 0 || moved != nil && slices.Contains(moved, record.DigestFile(layer.Find(path))) {
			programs = append(programs, layer.Resolved(path))
		}
	}
	return lists.SortedSet(programs)
}
