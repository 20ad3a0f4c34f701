package build

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// Command builds a project in its own folders, with a shell command such as make.
type Command struct {
	// Script runs in the root.
	Script string
	// Binaries are names or globs. If there are none, every instrumented program and library counts.
	Binaries []string
	Settings
}

// Build runs the command, and checks that what it made is instrumented throughout and up to date.
func (c Command) Build(ctx context.Context, job Job) (*Result, error) {
	b, err := startProject(ctx, job, FromCommand, c.Settings, "", "")
	if err != nil {
		return nil, err
	}
	b.mayRetry = true
	result, err := c.run(ctx, b)
	if errors.Is(err, errUnrecorded) {
		zerolog.Ctx(ctx).Info().Msg("the workdir has no record of the instrumented objects; building them again")
		b.mayRetry = false
		return c.run(ctx, b)
	}
	return result, err
}

func (c Command) run(ctx context.Context, b *projectBuild) (result *Result, err error) {
	if err := b.run(ctx, "the build command "+strconv.Quote(c.Script), "/bin/sh", "-c", c.Script); err != nil {
		return nil, err
	}
	made := product{tree: b.Root, named: len(c.Binaries) > 0}
	units, links := b.wrappers.Records.All()
	// The command may leave the root, as `make -C ..` does.
	folders := []string{b.Root}
	for _, u := range units {
		if u.Settings == b.wrappers.Digest {
			folders = append(folders, u.Dir)
		}
	}
	folders = lists.SortedSet(folders)
	if made.survey, err = takeSurvey(ctx, folders, b.Ignore, !made.named); err != nil {
		return nil, err
	}
	made.scripts = slices.DeleteFunc(made.makefiles, func(path string) bool { return !slices.Contains(folders, filepath.Dir(path)) })
	if made.named {
		made.binaries, err = findBinaries(c.Binaries, []string{b.Root}, nil)
	} else {
		made.binaries = linkedPrograms(made.programs, links)
	}
	if err != nil {
		return nil, err
	}
	return b.inspect(ctx, made)
}

// linkedPrograms lists the programs that the wrappers linked, where they are now.
// If the wrappers linked none, any of the project's may have been instrumented by its user.
func linkedPrograms(found []string, links []*record.Linked) []string {
	var programs, moved []string
	for _, link := range links {
		if objfile.IsProgram(link.Output) {
			programs = append(programs, pathname.Resolved(link.Output))
		} else if !pathname.IsFile(link.Output) {
			moved = append(moved, link.Digest)
		}
	}
	for _, path := range found {
		if len(links) == 0 || moved != nil && slices.Contains(moved, record.DigestFile(path)) {
			programs = append(programs, path)
		}
	}
	return lists.SortedSet(programs)
}
