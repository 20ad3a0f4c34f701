package measure

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// The test runs itself again in a namespace of its own, with a small disk to fill.
func TestAFullScratchDiskIsNamed(t *testing.T) {
	if os.Getenv("OWN_NAMESPACE") == "" {
		testenv.Tool(t, "gcc")
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name())
		cmd.Env = append(os.Environ(), "OWN_NAMESPACE=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		output, err := cmd.CombinedOutput()
		if cmd.Process == nil || bytes.Contains(output, []byte("--- SKIP")) {
			t.Skipf("this system gives no mount namespace: %v\n%s", err, output)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	if err := syscall.Mount("tmpfs", "/dev/shm", "tmpfs", 0, "size=33m"); err != nil {
		t.Skip(err)
	}
	p := actor(t)
	shell(t, p.Root, `mv prog real; printf '#!/bin/sh\ncat /dev/zero > /dev/shm/filler; exec ./real\n' > prog; chmod +x prog`)
	job := newJob(t, p, suiteOf(suite.Commands, suite.Test{}), Settings{})
	wantError(t, failure(t, job), "is full")
	if missing(t, job) != 1 {
		t.Error("a result was stored")
	}
}
