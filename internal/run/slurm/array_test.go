package slurm_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"covpipe/internal/run/slurm"
	"covpipe/internal/testenv"
)

// needSlurm asks for SLURM_CONF, so that the tests never submit to a cluster
// that the machine merely belongs to.
func needSlurm(t *testing.T) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	if os.Getenv("SLURM_CONF") == "" || exec.CommandContext(ctx, testenv.Tool(t, "sinfo")).Run() != nil {
		testenv.Missing(t, "a running Slurm, named by SLURM_CONF (see .ci/start-slurm),")
	}
	t.Parallel()
}

const awkward = `it's "$HOME" %j`

// newArray makes four shards that run script with their number in $i. Each
// start adds a line to the file runs-$i, and done-$i is a shard's result.
func newArray(t *testing.T, script string) slurm.Array {
	t.Helper()
	dir := filepath.Join(t.TempDir(), awkward)
	testenv.Write(t, filepath.Join(dir, "done-2"), "")
	return slurm.Array{
		Command: []string{"sh", "-c", `i=${2%/4}; echo "$1" >>"runs-$i"; ` + script, "sh", awkward},
		Shards:  4, Dir: dir, LogDir: filepath.Join(dir, "logs"),
		Unfinished: func() (shards []int, err error) {
			for i := 1; i <= 4; i++ {
				if _, err := os.Stat(fmt.Sprintf("%s/done-%d", dir, i)); err != nil {
					shards = append(shards, i)
				}
			}
			return shards, nil
		},
	}
}

func wantRuns(t *testing.T, a slurm.Array, counts ...int) {
	t.Helper()
	for i, count := range counts {
		got, _ := os.ReadFile(fmt.Sprintf("%s/runs-%d", a.Dir, i+1))
		if string(got) != strings.Repeat(awkward+"\n", count) {
			t.Errorf("shard %d recorded %q, want %d starts", i+1, got, count)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}

func TestFailedShardIsSubmittedOnceMore(t *testing.T) {
	needSlurm(t)
	a := newArray(t, `if [ $i = 3 ] && mkdir crashed; then kill -9 $$; fi; touch done-$i`)
	a.Extra = []string{"--quiet", "--array=1-8%1"}
	if err := slurm.Run(t.Context(), a); err != nil {
		t.Fatal(err)
	}
	wantRuns(t, a, 1, 0, 2, 1)
}

func TestSecondFailureShowsTheLog(t *testing.T) {
	needSlurm(t)
	a := newArray(t, `if [ $i = 4 ]; then seq 5000; echo "out of luck" >&2; exit 1; fi; touch done-$i`)
	wantError(t, slurm.Run(t.Context(), a), "1 shard of 4 failed twice", "shard-4.log", "5000\n  out of luck")
	wantRuns(t, a, 1, 0, 1, 2)
}

func TestInterruptCancelsTheArray(t *testing.T) {
	needSlurm(t)
	a := newArray(t, `exec sleep 600`)
	name := fmt.Sprintf("interrupted-%d", os.Getpid())
	a.Extra = []string{"--job-name", name}
	queued := func() bool {
		out, err := exec.CommandContext(t.Context(), "squeue", "--noheader", "--states=PENDING,RUNNING", "--name="+name).Output()
		if err != nil {
			t.Error(err)
		}
		return len(out) > 0
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	a.Poll = func() {
		if _, err := os.Stat(a.Dir + "/runs-1"); err == nil && queued() {
			cancel()
		}
	}
	if err := slurm.Run(ctx, a); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want the interrupt", err)
	}
	if queued() {
		t.Error("the array is still in the queue")
	}
}

func TestRefusalIsShown(t *testing.T) {
	needSlurm(t)
	a := newArray(t, "")
	a.Extra = []string{"--partition=nowhere"}
	err := slurm.Run(t.Context(), a)
	wantError(t, err, "invalid partition specified: nowhere")
	if !errors.Is(err, slurm.ErrRefused) {
		t.Errorf("error %v is not a refusal, so the stage would not name the option to mend", err)
	}
	a.Extra = []string{"--test-only"}
	wantError(t, slurm.Run(t.Context(), a), "no job number")
}

func TestWithoutSlurm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	a := newArray(t, "")
	wantError(t, slurm.Run(t.Context(), a), "sbatch is not on PATH")
	a.Unfinished = func() ([]int, error) { return nil, nil }
	if err := slurm.Run(t.Context(), a); err != nil {
		t.Errorf("with nothing to submit: %v", err)
	}
}

func TestTheUsersThrottleIsKeptAndQuietIsDropped(t *testing.T) {
	bin := t.TempDir()
	for _, tool := range []string{"sbatch", "squeue", "scancel"} {
		if err := os.WriteFile(filepath.Join(bin, tool), []byte("#!/bin/sh\necho \"$*\" >&2; exit 1\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	for extra, array := range map[string]string{
		"--quiet --array=1-8%4": "1,3-4%4", "-Q -a 0-15:4%2": "1,3-4%2", "--array 1-3%9 -a1%1": "1,3-4%1", "--comment=100%5": "1,3-4",
	} {
		a := newArray(t, "")
		a.Extra = strings.Fields(extra)
		err := slurm.Run(t.Context(), a)
		wantError(t, err, "--parsable --array="+array+" --chdir")
		if err != nil && (strings.Contains(err.Error(), "--quiet") || strings.Contains(err.Error(), " -Q ")) {
			t.Errorf("sbatch was told to be quiet: %v", err)
		}
	}
}
