package main

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/testenv"
)

var smallStages = []string{"load-tests", "instrument", "run-per-test", "gcov-parse", "matrix", "greedy-reduce", "rerun", "report"}

// outcome finishes the pipeline, and returns all that must not depend on the way there:
// the published files, and the names of the results and scratch files that are stored.
func (p project) outcome() map[string]string {
	p.Helper()
	p.run()
	files := map[string]string{}
	p.check(fs.WalkDir(os.DirFS(p.dir), "out", func(name string, entry fs.DirEntry, err error) error {
		files[name] = ""
		// The other files hold run times or paths.
		if err == nil && (filepath.Ext(name) == ".txt" && entry.Name() != "results.txt" || entry.Name() == "results.json") {
			files[name] = p.read(name)
		}
		return err
	}))
	stored, err := fs.Glob(os.DirFS(p.dir), ".covpipe/covpipe-data/[rs]*/*")
	p.check(err)
	for _, name := range stored {
		files[strings.TrimRight(name, "0123456789")] += "once "
	}
	return files
}

func (p project) wantOutcome(want map[string]string, after string) {
	p.Helper()
	if diff := cmp.Diff(want, p.outcome()); diff != "" {
		p.Fatalf("after %s (-undisturbed +got):\n%s", after, diff)
	}
}

// signalIn sends a signal some time after the stage has begun. A quick stage may
// be over by then; testdata/interrupt.txtar holds the slow ones still.
func (p project) signalIn(stage string, delay time.Duration, signal syscall.Signal, args ...string) {
	p.Helper()
	cmd := p.command("covpipe", append([]string{"run", "-v"}, args...)...)
	stderr, err := cmd.StderrPipe()
	p.check(err)
	p.check(cmd.Start())
	begins, log := regexp.MustCompile(" "+stage+" +stale: "), ""
	for lines := bufio.NewScanner(stderr); lines.Scan(); log += lines.Text() + "\n" {
		if begins.Match(lines.Bytes()) {
			time.Sleep(delay)
			p.check(cmd.Process.Signal(signal))
		}
	}
	err = cmd.Wait()
	if !begins.MatchString(log) || err != nil && cmd.ProcessState.Exited() && cmd.ProcessState.ExitCode() != 130 {
		p.Fatalf("signalled in %s: %v\n%s", stage, err, log)
	}
}

func TestASignalAtAnyStageLosesNothing(t *testing.T) {
	t.Parallel()
	want := newProject(t, small).outcome()
	delays := []time.Duration{time.Millisecond}
	if testenv.Strict() {
		delays = []time.Duration{0, time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond}
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		for _, delay := range delays {
			t.Run(signal.String()+" after "+delay.String(), func(t *testing.T) {
				t.Parallel()
				p := newProject(t, small)
				for _, stage := range smallStages {
					p.signalIn(stage, delay, signal, "--until", stage)
				}
				p.wantOutcome(want, "signals in a first run")
				for _, stage := range smallStages {
					p.signalIn(stage, delay, signal, "--only", stage, "--force")
					p.wantOutcome(want, "a signal while "+stage+" replaced its result")
				}
			})
		}
	}
}
