package build

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestCancellingEndsEveryProcess(t *testing.T) {
	t.Parallel()
	job := newJob(t, nil)
	shell(t, job.Root, "mkfifo alive")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := FromProject(ctx, job, Project{Command: "(trap '' TERM; sleep 600 >alive) & wait", Binaries: []string{"prog"}})
		ended <- err
	}()
	wantEnd(t, job.Root+"/alive", func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBuildEndsWhenCovpipeIsKilled(t *testing.T) {
	const role = "COVPIPE_TEST_BUILD_IN"
	if dir := os.Getenv(role); dir != "" {
		shell(t, dir, "sleep 600 >alive")
		return
	}
	t.Parallel()
	dir := t.TempDir()
	shell(t, dir, "mkfifo alive")
	covpipe := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	covpipe.Env = append(os.Environ(), role+"="+dir)
	check(t, covpipe.Start())
	wantEnd(t, dir+"/alive", func() {
		check(t, covpipe.Process.Kill())
		wantError(t, covpipe.Wait(), "killed")
	})
}

// wantEnd waits for a process to open the pipe, and checks that stop makes it let go.
func wantEnd(t *testing.T, pipe string, stop func()) {
	t.Helper()
	alive, err := os.Open(pipe)
	check(t, err)
	defer alive.Close()
	stop()
	check(t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = alive.Read(make([]byte, 1))
	wantError(t, err, "EOF")
}
