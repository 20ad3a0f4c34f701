package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/testenv"
)

const small = "cmd/covpipe/testdata/small"

// project is a folder to run covpipe in, for the tests that a script cannot express.
type project struct {
	*testing.T
	dir string
	// env is added to the environment of its commands.
	env []string
}

func newProject(t *testing.T, folder string) project { return newProjectIn(t, folder, t.TempDir()) }

func newProjectIn(t *testing.T, folder, dir string) project {
	t.Helper()
	testenv.Tool(t, "gcc")
	testenv.Tool(t, "gcov")
	p := project{T: t, dir: dir}
	p.check(copyProject(folder, dir))
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) read(name string) string {
	p.Helper()
	content, err := os.ReadFile(p.path(name))
	p.check(err)
	return string(content)
}

func (p project) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), name, args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	return cmd
}

// try runs `covpipe run`, and returns its exit code and its log.
func (p project) try(args ...string) (int, string) {
	p.Helper()
	var log strings.Builder
	cmd := p.command("covpipe", append([]string{"run"}, args...)...)
	cmd.Stderr = &log
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		p.check(err)
	}
	return cmd.ProcessState.ExitCode(), log.String()
}

func (p project) run(args ...string) string {
	p.Helper()
	code, log := p.try(args...)
	if code != 0 {
		p.Fatalf("covpipe run %s: exit %d\n%s", strings.Join(args, " "), code, log)
	}
	return log
}

// useSources writes a pipeline that measures tests.txt on all the folder's sources, and returns them.
func (p project) useSources(flags string) []string {
	p.Helper()
	sources, err := doublestar.Glob(os.DirFS(p.dir), "**/*.{c,cc,cpp}")
	p.check(err)
	slices.Sort(sources)
	if slices.ContainsFunc(sources, func(name string) bool { return !strings.HasSuffix(name, ".c") }) {
		testenv.Tool(p, "g++")
	}
	testenv.Write(p, p.path("pipeline.yaml"), `stages:
  - load-tests: {lines: tests.txt}
  - instrument: {sources: ["`+strings.Join(sources, `", "`)+`"], flags: [`+flags+`]}
  - run-per-test: {timeout: 5m}
  - gcov-parse
  - matrix: {export: true}
  - greedy-reduce
  - rerun
  - report: {formats: json}
`)
	return sources
}
