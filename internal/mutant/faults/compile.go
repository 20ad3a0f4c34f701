package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
)

// binaries are the original and its versions, all built alike and without coverage.
type binaries struct {
	original string
	versions []compiled
	broken   []Broken
}

type compiled struct{ name, binary string }

func compile(ctx context.Context, job Job, scratch string) (*binaries, error) {
	replacements, err := allReplacements(job)
	if err != nil {
		return nil, err
	}
	originalDir := filepath.Join(scratch, "original")
	if err := os.Mkdir(originalDir, 0o777); err != nil {
		return nil, err
	}
	original, err := build.Plain(ctx, job.Program, originalDir, nil)
	if err != nil {
		return nil, fmt.Errorf("building the original without coverage: %w", err)
	}

	built := make([]string, len(job.Versions))
	refusals := make([]*build.CompileError, len(job.Versions))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(job.workers())
	for i := range job.Versions {
		group.Go(func() (err error) {
			dir := filepath.Join(scratch, strconv.Itoa(i))
			if err := errors.Join(groupCtx.Err(), os.Mkdir(dir, 0o777)); err != nil {
				return err
			}
			built[i], err = build.Variant(groupCtx, job.Program, originalDir, dir, replacements[i])
			if errors.As(err, &refusals[i]) {
				return groupCtx.Err()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	b := &binaries{original: original}
	for i, version := range job.Versions {
		if refusals[i] != nil {
			b.broken = append(b.broken, Broken{version.Name, refusals[i].Error()})
		} else {
			b.versions = append(b.versions, compiled{version.Name, built[i]})
		}
	}
	if len(b.versions) == 0 {
		return nil, fmt.Errorf("no version compiles; mend them, or the compiler's flags. In %s, %s", b.broken[0].Name, b.broken[0].Message)
	}
	return b, nil
}

// allReplacements reports every version's mistake before anything is built.
func allReplacements(job Job) ([]map[string]string, error) {
	if job.Program.Recipe == nil {
		return nil, ErrNeedsSources
	}
	originals := originalsOf(job.Program)
	replacements := make([]map[string]string, len(job.Versions))
	problems := make([]error, len(job.Versions))
	for i, version := range job.Versions {
		replacements[i], problems[i] = originals.replacements(version)
	}
	return replacements, errors.Join(problems...)
}
