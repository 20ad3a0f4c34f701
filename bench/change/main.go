// Command change holds `covpipe affected` and `covpipe test` against their targets on a real
// repository, and prints a Markdown table. Run it from the top of covpipe's repository:
//
//	go run ./bench/change -repo DIR -pipeline FILE -groups replay -last COMMIT -commits 20 \
//	    -build 'cmake -B b -DCMAKE_C_FLAGS=--coverage && make -C b' -list 'ls b/*_test' -run '"$1"' -scope src
//	go run ./bench/change -repo DIR -pipeline FILE -groups leaf -line src/file.c:LINE -build '...' -suite 'ctest --test-dir b'
//
// It works in clones, and leaves DIR alone. The pipeline needs `matrix: {export: true}`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"covpipe/bench/internal/score"
)

type bench struct {
	covpipe, repo, pipeline, work, last string
	commits, share                      int
	// build, list, run and suite are shell commands for a plain build, of which covpipe knows nothing.
	build, list, run, suite string
	scope, line             string
}

func main() {
	b := &bench{}
	flag.StringVar(&b.covpipe, "covpipe", "bin/covpipe", "the program to measure")
	flag.StringVar(&b.repo, "repo", "", "the git repository")
	flag.StringVar(&b.pipeline, "pipeline", "", "the pipeline file, which is copied into each clone")
	flag.StringVar(&b.work, "work", "", "a new folder for the clones, which is kept (default: a temporary one)")
	flag.StringVar(&b.last, "last", "HEAD", "the last commit")
	flag.IntVar(&b.commits, "commits", 20, "how many commits to replay")
	flag.IntVar(&b.share, "share", 30, "the target: the most that a commit may name on average, in percent")
	flag.StringVar(&b.build, "build", "", "a command for a plain build; for replay, with GCC's --coverage")
	flag.StringVar(&b.list, "list", "", "a command that prints the plain build's tests, as covpipe names them")
	flag.StringVar(&b.run, "run", "", "a command that runs the plain build's test $1, and prints nothing that varies")
	flag.StringVar(&b.suite, "suite", "", "a command that runs all of the plain build's tests")
	flag.StringVar(&b.scope, "scope", ".", "the folder whose coverage is compared")
	flag.StringVar(&b.line, "line", "", "a statement of a leaf function, as FILE:LINE")
	run := score.Choose([]score.Group[*bench]{{Name: "replay", Run: replay}, {Name: "leaf", Run: leaf}})
	score.Main(func(ctx context.Context, out *score.Table) (err error) {
		if b.work == "" {
			if b.work, err = os.MkdirTemp("", "covpipe-bench-"); err != nil {
				return err
			}
			defer os.RemoveAll(b.work)
		}
		for _, path := range []*string{&b.covpipe, &b.repo, &b.pipeline, &b.work} {
			if *path, err = filepath.Abs(*path); err != nil {
				return err
			}
		}
		return run(ctx, b, out)
	})
}

// A clone is a checkout with the pipeline in it.
type clone struct {
	*bench
	ctx context.Context
	dir string
}

func (b *bench) clone(ctx context.Context, name, commit string) (clone, error) {
	c := clone{b, ctx, filepath.Join(b.work, name)}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return c, err
	}
	_, err := c.shell(`git clone -q -n "$1" . && git checkout -q "$2" && cp "$3" pipeline.yaml`, b.repo, commit, b.pipeline)
	return c, err
}

// result is what a command printed, and the time on the clock and the processors that it took.
type result struct {
	output    string
	took, cpu time.Duration
}

func (c clone) shell(script string, args ...string) (result, error) {
	return c.call("sh", append([]string{"-c", script, "sh"}, args...)...)
}

// test runs `covpipe test`. A test of the project's that fails is no trouble of the benchmark's.
func (c clone) test() (result, error) {
	r, err := c.call(c.covpipe, "test")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 {
		return r, nil
	}
	return r, err
}

func (c clone) call(program string, args ...string) (result, error) {
	var stdout, stderr strings.Builder
	cmd, began := exec.CommandContext(c.ctx, program, args...), time.Now()
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &stdout, &stderr
	err := cmd.Run()
	r := result{output: stdout.String(), took: time.Since(began)}
	if state := cmd.ProcessState; state != nil {
		r.cpu = state.UserTime() + state.SystemTime()
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return r, nil
}
