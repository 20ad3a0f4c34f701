package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/subprocess"
	"covpipe/stage"
)

// The faulty versions only judge a pick. Some hang, and no test of these programs takes more than milliseconds.
// There is no rerun, since a few tests of replace read unset memory, and so take some branches by chance.
const pipeline = `stages:
  - load-tests: {commands: universe.txt}
  - instrument: {sources: %s.c}
  - run-per-test: {timeout: 500ms}
  - gcov-parse
  %s
  - matrix
  - optimal-reduce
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
	if err := errors.Join(os.RemoveAll(p.dir), os.CopyFS(p.dir, os.DirFS(filepath.Join(b.siemens, name)))); err != nil {
		return nil, err
	}
	var log []byte
	if p.pick, log, err = p.reduce(ctx, "- mutate"); err != nil {
		return nil, err
	}
	took := mutateTime.FindSubmatch(log)
	if took == nil {
		return nil, fmt.Errorf("the log does not say how long mutate took:\n%s", log)
	}
	if p.took, err = time.ParseDuration(string(took[1])); err != nil {
		return nil, err
	}
	p.mutation, err = read(p, "mutate", artifact.Mutants)
	return p, err
}

var mutateTime = regexp.MustCompile(`mutate +done in (\S+)`)

// reduce runs the pipeline with one stage between the coverage and the matrix. It returns the pick.
func (p *project) reduce(ctx context.Context, stage string) (pick []int, log []byte, err error) {
	if err := os.WriteFile(filepath.Join(p.dir, "pipeline.yaml"), fmt.Appendf(nil, pipeline, p.name, stage), 0o666); err != nil {
		return nil, nil, err
	}
	run := subprocess.Command{Words: []string{p.covpipe, "run"}, Dir: p.dir}
	if log, err = run.CombinedOutput(ctx); err != nil {
		return nil, nil, err
	}
	selection, err := read(p, "optimal-reduce", artifact.Selection)
	return selection.Tests, log, err
}

// read opens what a stage has stored, which says more than the reports do.
func read[T any](p *project, maker string, kind stage.Kind[T]) (value T, err error) {
	dirs, err := filepath.Glob(filepath.Join(p.dir, ".covpipe", "*", "results", maker+"-*"))
	if err != nil || len(dirs) != 1 {
		return value, fmt.Errorf("%s has no single result of %s", p.name, maker)
	}
	return kind.Read(dirs[0])
}
