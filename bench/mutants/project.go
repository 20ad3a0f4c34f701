package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/subprocess"
)

// The faulty versions only judge a pick. Some hang, and no test of these programs takes more than milliseconds.
const pipeline = `stages:
  - load-tests: {commands: universe.txt}
  - instrument: {sources: %s.c}
  - run-per-test: {timeout: 500ms}
  - gcov-parse
  - %s
  - matrix
  - optimal-reduce
  - rerun
`

// project is a copy of one program's folder.
type project struct {
	name, dir, covpipe string
	mutation           *artifact.Mutation
	// took is the time of the stage mutate, from nothing.
	took time.Duration
	// pick keeps the branches and the kills.
	pick []int
}

func (b *bench) project(ctx context.Context, name string) (p *project, err error) {
	if b.projects[name] != nil {
		return b.projects[name], nil
	}
	p = &project{name: name, dir: filepath.Join(b.dir, name), covpipe: b.covpipe}
	b.projects[name] = p
	if err := os.CopyFS(p.dir, os.DirFS(filepath.Join(b.from, name))); err != nil {
		return nil, err
	}
	if err := p.run(ctx, "mutate", "--until", "gcov-parse"); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := p.run(ctx, "mutate", "--only", "mutate"); err != nil {
		return nil, err
	}
	p.took = time.Since(began)
	if p.pick, err = p.reduce(ctx, "mutate"); err != nil {
		return nil, err
	}
	p.mutation, err = read(p, "mutate", artifact.Mutants)
	return p, err
}

// run runs the pipeline with one stage between the coverage and the matrix.
func (p *project) run(ctx context.Context, stage string, flags ...string) error {
	if err := os.WriteFile(filepath.Join(p.dir, "pipeline.yaml"), fmt.Appendf(nil, pipeline, p.name, stage), 0o666); err != nil {
		return err
	}
	_, err := subprocess.Command{Words: append([]string{p.covpipe, "run"}, flags...), Dir: p.dir}.CombinedOutput(ctx)
	return err
}

// reduce returns the pick, which rerun has verified.
func (p *project) reduce(ctx context.Context, stage string) ([]int, error) {
	if err := p.run(ctx, stage); err != nil {
		return nil, err
	}
	selection, err := read(p, "optimal-reduce", artifact.Selection)
	return selection.Tests, err
}

// read opens what a stage has stored, which says more than the reports do.
func read[T any](p *project, stage string, kind artifact.Kind[T]) (value T, err error) {
	dirs, err := filepath.Glob(filepath.Join(p.dir, ".covpipe", "*", "results", stage+"-*"))
	if err != nil || len(dirs) != 1 {
		return value, fmt.Errorf("%s has no single result of %s", p.name, stage)
	}
	return kind.Read(dirs[0])
}
