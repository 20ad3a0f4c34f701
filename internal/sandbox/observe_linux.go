package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification and response are struct seccomp_notif and struct seccomp_notif_resp.
type notification struct {
	id         uint64
	pid, _     uint32
	number     int32
	arch       uint32
	_          uint64
	parameters [6]uint64
}

type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

type callID struct {
	arch   uint32
	number int32
}

var callNames = sync.OnceValue(func() map[callID]string {
	names := map[callID]string{}
	for name, c := range calls {
		for i, arch := range architectures {
			names[callID{arch, int32(c.numbers[i])}] = name
		}
	}
	return names
})

// An observer looks at each system call that takes a path, while its process waits.
type observer struct {
	*Box
	notification
	buffer [unix.PathMax]byte
}

// observe answers a listener until stop is called.
func (b *Box) observe(listener int) (stop func(), err error) {
	wake, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, errors.Join(err, unix.Close(listener))
	}
	// Since Linux 6.6, the observer can run on the core of the process that waits for it, which is far quicker.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var running sync.WaitGroup
	running.Go(func() { (&observer{Box: b}).listen(listener, wake) })
	return func() {
		_, _ = unix.Write(wake, binary.NativeEndian.AppendUint64(nil, 1)) // An eventfd always takes this.
		running.Wait()
		unix.Close(wake)
		unix.Close(listener)
	}, nil
}

func (o *observer) listen(listener, wake int) {
	files := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}, {Fd: int32(wake), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(files, -1); err != nil {
			continue
		}
		if files[1].Revents != 0 || files[0].Revents&unix.POLLHUP != 0 {
			return
		}
		// Either call fails if the process has been killed meanwhile.
		o.notification = notification{}
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV,
			uintptr(unsafe.Pointer(&o.notification))); errno == 0 {
			answer := o.handle()
			_, _, _ = unix.RawSyscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}
}

func (o *observer) handle() response {
	o.mu.Lock()
	defer o.mu.Unlock()
	name := callNames()[callID{o.arch, o.number}]
	if name == "readlinkat" && int32(o.parameters[0]) == message {
		return response{id: o.id, value: o.hear()}
	}
	o.page.words.accesses.Add(1)
	if calls[name].operands == nil {
		o.loseSight()
	}
	o.linked = o.linked || strings.HasPrefix(name, "symlink")
	for _, operand := range calls[name].operands {
		path, action := o.decode(name, operand)
		if path == "" {
			continue
		}
		if err := o.use(path, action); err != nil {
			errno := syscall.EIO
			errors.As(err, &errno)
			return response{id: o.id, errno: -int32(errno)}
		}
	}
	return response{id: o.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

func (o *observer) loseSight() {
	o.note(Unseen, "")
	o.page.words.dirty.Store(1)
}

// The messages of the runtime in package csrc. Their kind is the fifth parameter.
const (
	asksForVariable = iota
	lostVariable
	beginsCounting
	hasCounted
)

// hear takes a message. For a lost variable it returns the length of its value, which it writes to the third parameter.
func (o *observer) hear() int64 {
	switch uint32(o.parameters[4]) {
	case beginsCounting:
		o.note(Counting, fmt.Sprint(o.address(2), o.address(3)))
	case hasCounted:
		o.note(Counted, fmt.Sprint(o.address(2), o.address(3)))
	case asksForVariable:
		o.note(Variable, o.text(o.address(1)))
	case lostVariable:
		if o.answer == nil {
			break
		}
		prefix := o.text(o.address(1)) + "="
		for _, pair := range slices.Backward(o.answer(o.page.serial())) {
			if value, ok := strings.CutPrefix(pair, prefix); ok && len(value) < int(uint32(o.parameters[3])) {
				n, _ := o.transfer(unix.ProcessVMWritev, []byte(value+"\x00"), o.address(2)) // The process then has no value.
				return int64(n)
			}
		}
	}
	return 0
}

// decode gives the absolute path of an operand, or nothing if it has none, and what the call does with it.
func (o *observer) decode(name string, op operand) (path string, a action) {
	a = op.action
	switch {
	case a == bindsSocket:
		var family [2]byte
		if o.read(family[:], o.address(op.path)) < len(family) || binary.NativeEndian.Uint16(family[:]) != unix.AF_UNIX {
			return "", a
		}
		if path, a = o.text(o.address(op.path)+uintptr(len(family))), makes; path == "" {
			return "", a
		}
	case name == "renameat2" && o.parameters[4]&unix.RENAME_EXCHANGE != 0:
		path, a = o.text(o.address(op.path)), moves
	case op.path != none && o.address(op.path) != 0:
		path = o.text(o.address(op.path))
	}
	if !strings.HasPrefix(path, "/") {
		start := "/cwd"
		if op.dir != none && int32(o.parameters[op.dir]) != unix.AT_FDCWD {
			start = "/fd/" + strconv.Itoa(int(int32(o.parameters[op.dir])))
		}
		dir, _ := os.Readlink(o.process() + start) // A call on a closed file does nothing.
		if !strings.HasPrefix(dir, "/") || strings.HasSuffix(dir, " (deleted)") {
			return "", a
		}
		path = strings.TrimSuffix(dir+"/"+path, "/")
	}
	if a != opens {
		return path, a
	}
	flags := int(o.parameters[op.path+1])
	if name == "openat2" {
		var how [8]byte
		o.read(how[:], o.address(op.path+1))
		flags = int(binary.NativeEndian.Uint64(how[:]))
	}
	if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return path + "/#unnamed", makes
	}
	return path, actionOf(flags)
}

func actionOf(flags int) action {
	switch {
	case flags&(unix.O_PATH|unix.O_DIRECTORY) != 0:
		return probes
	case flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0:
		return makes
	case flags&unix.O_CREAT != 0 && flags&unix.O_TRUNC != 0:
		return overwrites
	case flags&(unix.O_CREAT|unix.O_TRUNC|unix.O_WRONLY|unix.O_RDWR) != 0:
		return changes
	}
	return reads
}

func (o *observer) process() string { return "/proc/" + strconv.Itoa(int(o.pid)) }

func (o *observer) address(parameter int) uintptr {
	if o.arch == unix.AUDIT_ARCH_I386 {
		return uintptr(uint32(o.parameters[parameter]))
	}
	return uintptr(o.parameters[parameter])
}

// text reads a string of the process's. Most are short, and the memory behind one may not be there.
func (o *observer) text(address uintptr) string {
	for _, size := range []int{256, len(o.buffer)} {
		if text, _, ended := bytes.Cut(o.buffer[:o.read(o.buffer[:size], address)], []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

func (o *observer) read(into []byte, address uintptr) int {
	n, err := o.transfer(unix.ProcessVMReadv, into, address)
	if errors.Is(err, unix.EPERM) {
		o.loseSight()
	}
	return max(n, 0)
}

func (o *observer) transfer(
	move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), data []byte, address uintptr,
) (int, error) {
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	return move(int(o.pid), []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(data)}}, 0)
}
