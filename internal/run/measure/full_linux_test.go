package measure

import (
	"syscall"
	"testing"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// The test runs itself again in a namespace of its own, with a small disk to fill.
func TestAFullScratchDiskIsNamed(t *testing.T) {
	testenv.Tool(t, "gcc")
	if !testenv.InOwnNamespace(t) {
		return
	}
	if err := syscall.Mount("tmpfs", "/dev/shm", "tmpfs", 0, "size=33m"); err != nil {
		t.Skip(err)
	}
	p := actor(t)
	shell(t, p.Root, `mv prog real; printf '#!/bin/sh\ncat /dev/zero > "$GCOV_PREFIX-filler"; exec ./real\n' > prog; chmod +x prog`)
	job := newJob(t, p, suiteOf(suite.Commands, suite.Test{}), Settings{})
	wantError(t, failure(t, job), "is full")
	if missing(t, job) != 1 {
		t.Error("a result was stored")
	}
}
