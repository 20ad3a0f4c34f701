package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// covpipe's own C code passes these in the place of an open folder, where an absolute path makes the kernel ignore it. See page.h.
const (
	// unseen keeps a call from being observed. For getdents64 it is the buffer's size, without the sign.
	unseen = -4242
	// message marks a call of readlinkat that is only meant for the observer.
	message = -4243
)

// Where the fields of struct seccomp_data are. An argument's low half comes first.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

func load(offset int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
}

func verdict(action uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: action} }

// when runs some code if a test of the loaded word against a value holds, and else skips it.
func when(test uint16, value uint32, code ...unix.SockFilter) []unix.SockFilter {
	jump := []unix.SockFilter{{Code: unix.BPF_JMP | test, K: value, Jt: 1}, {Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(code))}}
	return append(jump, code...)
}

// filter sends the calls to the observer, and every call of an architecture that it does not know.
// It looks at no argument of the other calls, so the kernel lets those through without running it.
func filter() []unix.SockFilter {
	allow, notify := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_USER_NOTIF)
	allowIf := func(argument int, test uint16, value int32) []unix.SockFilter {
		return append([]unix.SockFilter{load(argsOffset + 8*argument)}, when(test, uint32(value), allow)...)
	}
	exemptions := map[string][]unix.SockFilter{
		"openat": allowIf(0, unix.BPF_JEQ, unseen), "unlinkat": allowIf(0, unix.BPF_JEQ, unseen), "getdents64": allowIf(2, unix.BPF_JEQ, -unseen),
		// With AT_EMPTY_PATH these are fstat, which the C library calls for every stream.
		"fstatat": slices.Concat(allowIf(0, unix.BPF_JEQ, unseen), allowIf(3, unix.BPF_JSET, unix.AT_EMPTY_PATH)),
		"statx":   slices.Concat(allowIf(0, unix.BPF_JEQ, unseen), allowIf(2, unix.BPF_JSET, unix.AT_EMPTY_PATH)),
	}
	program := []unix.SockFilter{load(archOffset)}
	for i, arch := range architectures {
		code := []unix.SockFilter{load(numberOffset)}
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			if number := calls[name].numbers[i]; number != none {
				code = append(code, when(unix.BPF_JEQ, uint32(number), append(slices.Clip(exemptions[name]), notify)...)...)
			}
		}
		program = append(program, when(unix.BPF_JEQ, arch, append(code, allow)...)...)
	}
	return append(program, notify)
}

// installFilter applies the filter to this thread and its children, and returns its listener.
func installFilter() (listener int, err error) {
	code := filter()
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	// Since Linux 5.19, a signal need not interrupt a call that the observer is looking at.
	for _, more := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|more, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return int(fd), nil
		}
		err = fmt.Errorf("seccomp: %w", errno)
	}
	return -1, err
}
