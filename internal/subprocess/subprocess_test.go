package subprocess

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(dir, script string) Command { return Command{Words: []string{"sh", "-c", script}, Dir: dir} }

func TestAFailureQuotesTheTool(t *testing.T) {
	output, err := shell("", "echo out; printf 'no %s' luck >&2; exit 3").Output(t.Context())
	exit, ok := errors.AsType[*exec.ExitError](err)
	if string(output) != "out\n" || !ok || exit.ExitCode() != 3 || !strings.HasSuffix(err.Error(), "\nno luck") {
		t.Errorf("got %q and %v", output, err)
	}
}

func TestCancellingEndsEveryProcess(t *testing.T) {
	t.Parallel()
	dir := folderWithPipe(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() { ended <- shell(dir, "(trap '' TERM; sleep 600 >alive) & wait").Run(ctx) }()
	wantEnd(t, dir, func() {
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAToolEndsWhenItsCallerIsKilled(t *testing.T) {
	const role = "COVPIPE_TEST_RUN_IN"
	if dir := os.Getenv(role); dir != "" {
		t.Fatal(shell(dir, "sleep 600 >alive").Run(t.Context()))
	}
	t.Parallel()
	dir := folderWithPipe(t)
	caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = Environ(role + "=" + dir)
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	wantEnd(t, dir, func() {
		if err := caller.Process.Kill(); err != nil || caller.Wait() == nil {
			t.Fatalf("the caller was not killed: %v", err)
		}
	})
}

func folderWithPipe(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// wantEnd waits for a process to open the pipe, and checks that stop makes it let go.
func wantEnd(t *testing.T, dir string, stop func()) {
	t.Helper()
	alive, err := os.Open(filepath.Join(dir, "alive"))
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	stop()
	if err := alive.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := alive.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the process lives on: %v", err)
	}
}
