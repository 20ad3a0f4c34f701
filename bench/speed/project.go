package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"covpipe/bench/internal/score"
)

const pipeline = `stages:
  - clean
  - generate-inputs: {n: %d}
  - instrument: {sources: "*.c*"}
  - run-per-test
  - gcov-parse
  - matrix: {export: %t}
  - greedy-reduce: {k: 5}
  - rerun
  - report
`

// project is a folder with sources and a pipeline file.
type project struct {
	ctx          context.Context
	dir, covpipe string
}

func (b bench) newFolder(ctx context.Context, pipeline string, sources map[string]string) (project, error) {
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return project{}, err
	}
	p := project{ctx: ctx, dir: dir, covpipe: b.covpipe}
	for name, content := range sources {
		if err := p.write(name, content); err != nil {
			return p, err
		}
	}
	return p, p.write("pipeline.yaml", pipeline)
}

// keepOnlyTheBuild leaves the build cached, and nothing else.
func (p project) keepOnlyTheBuild() error {
	if _, err := p.shell("rm -rf .covpipe out"); err != nil {
		return err
	}
	_, err := p.run("--only", "instrument")
	return err
}

// newProject generates its tests, and has its build cached.
func (b bench) newProject(ctx context.Context, tests int, sources map[string]string) (project, error) {
	// The course job exports its matrix; one of 100,000 columns would be of no use as text.
	p, err := b.newFolder(ctx, fmt.Sprintf(pipeline, tests, len(sources) == 1), sources)
	if err != nil {
		return p, err
	}
	return p, p.keepOnlyTheBuild()
}

func (b bench) newCourse(ctx context.Context, tests int) (project, error) {
	return b.newProject(ctx, tests, map[string]string{"p.cpp": b.course})
}

// runCourse runs the whole pipeline in a new project.
func (b bench) runCourse(ctx context.Context, tests int) (project, usage, error) {
	p, err := b.newCourse(ctx, tests)
	if err != nil {
		return p, usage{}, err
	}
	used, err := p.run()
	return p, used, err
}

func (p project) write(name, content string) error {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

func (p project) run(args ...string) (usage, error) {
	return p.command(p.covpipe, append([]string{"run"}, args...)...)
}

func (p project) shell(script string) (usage, error) { return p.command("sh", "-ec", script) }

func (p project) command(name string, args ...string) (usage, error) {
	cmd := exec.CommandContext(p.ctx, name, args...)
	cmd.Dir = p.dir
	return measure(cmd)
}

// exportedTests gives the lines of the suite, after a run.
func (p project) exportedTests() ([]string, error) {
	content, err := os.ReadFile(filepath.Join(p.dir, "out", "tests.txt"))
	return slices.Collect(strings.Lines(string(content))), err
}

func (p project) workdirBytes() (total int64, err error) {
	err = filepath.Walk(filepath.Join(p.dir, ".covpipe"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}

// usage is what one command took.
type usage struct {
	time   time.Duration
	memory int64
}

func (u usage) per(tests int) time.Duration { return u.time / time.Duration(tests) }

func measure(cmd *exec.Cmd) (usage, error) {
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return usage{time: time.Since(began), memory: score.PeakMemory(cmd.ProcessState)}, nil
}
