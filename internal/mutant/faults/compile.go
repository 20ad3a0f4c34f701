package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/variant"
)

// binaries are the original and its versions, all built alike and without coverage.
type binaries struct {
	original *variant.Variant
	versions []compiled
	broken   []Broken
}

type compiled struct {
	name string
	*variant.Variant
}

func compile(ctx context.Context, job Job, scratch string) (*binaries, error) {
	// Every version's mistake is reported before anything is built.
	originals := originalsOf(job.Program)
	replacements, problems := make([]map[string]string, len(job.Versions)), make([]error, len(job.Versions))
	for i, version := range job.Versions {
		replacements[i], problems[i] = originals.replacements(version)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	originalDir := filepath.Join(scratch, "original")
	original, err := buildVersion(ctx, job.Program, "", originalDir, nil, job.workers())
	if err != nil {
		return nil, fmt.Errorf("building the original without coverage: %w", err)
	}

	built := make([]*variant.Variant, len(job.Versions))
	refusals := make([]*variant.Error, len(job.Versions))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(job.workers())
	for i := range job.Versions {
		group.Go(func() (err error) {
			built[i], err = buildVersion(groupCtx, job.Program, originalDir, filepath.Join(scratch, strconv.Itoa(i)), replacements[i], 1)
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

// buildVersion builds the program with some of its files replaced by others.
func buildVersion(ctx context.Context, p *build.Program, base, dir string, replace map[string]string, jobs int) (*variant.Variant, error) {
	spec := variant.Spec{Dir: dir, Base: base, Replace: map[string][]byte{}, Jobs: jobs}
	for _, original := range slices.Sorted(maps.Keys(replace)) {
		content, err := os.ReadFile(replace[original])
		if err != nil {
			return nil, err
		}
		spec.Replace[original] = content
		// A version may bring along a header of its own.
		spec.RewrittenFlags = append(spec.RewrittenFlags, "-idirafter", filepath.Dir(replace[original]))
	}
	return variant.Build(ctx, p, spec)
}
