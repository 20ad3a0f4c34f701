package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// InOwnNamespace reports whether the test may mount. If not, it has run it again where it may.
func InOwnNamespace(t *testing.T) bool {
	t.Helper()
	if os.Getenv("OWN_NAMESPACE") != "" {
		return true
	}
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
	return false
}
