package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SystemVariable names one of Systems, which Imitate then makes this machine look like.
const SystemVariable = "COVPIPE_TEST_SYSTEM"

// Systems holds, for each kind of system that the sandbox knows, the calls that such a system refuses.
var Systems = map[string][]uint32{
	"overlays":   nil,
	"landlock":   {unix.SYS_MOUNT_SETATTR},
	"copy":       {unix.SYS_MOUNT_SETATTR, unix.SYS_LANDLOCK_CREATE_RULESET},
	"unobserved": {unix.SYS_MOUNT_SETATTR, unix.SYS_LANDLOCK_CREATE_RULESET, unix.SYS_SECCOMP},
}

// Imitate has the kernel refuse calls to this process and its children, as a container's filter does.
func Imitate() {
	refused := Systems[os.Getenv(SystemVariable)]
	if refused == nil {
		return
	}
	code := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for _, number := range refused {
		code = append(code, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: number, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})
	}
	code = append(code, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&program)))
	// A parent may have refused this very call already.
	if err != nil || errno != 0 && errno != unix.EPERM {
		panic("cannot imitate another system: " + errno.Error())
	}
}

// ThisSystem names the kind of system that the machine is, or has been asked to imitate.
func ThisSystem() string {
	if asked := os.Getenv(SystemVariable); asked != "" {
		return asked
	}
	if exec.Command("unshare", "-Urm", "true").Run() == nil {
		return "overlays"
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 {
		return "landlock"
	}
	return "copy"
}
