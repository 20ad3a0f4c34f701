package sandbox

import (
	"encoding/gob"
	"errors"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// keeperName is the name under which covpipe is started as a keeper. Its one argument is the number of its socket.
const keeperName = "covpipe-sandbox"

// The work is done here and not in main, so that any program that can make a box can serve as its keeper.
func init() {
	if len(os.Args) != 2 || os.Args[0] != keeperName {
		return
	}
	fd, _ := strconv.Atoi(os.Args[1])
	unix.CloseOnExec(fd)
	socket := os.NewFile(uintptr(fd), "covpipe")
	k := &keeping{fd: fd, socket: socket, replies: gob.NewEncoder(socket)}
	if err := k.run(); err != nil {
		k.greet(-1)
		k.reply(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// keeping is the keeper's own side.
type keeping struct {
	plan
	fd      int
	socket  *os.File
	replies *gob.Encoder
	greeted bool
}

// A startError is the command's own, and not the sandbox's.
type startError struct{ syscall.Errno }

func (k *keeping) run() error {
	if err := gob.NewDecoder(k.socket).Decode(&k.plan); err != nil {
		return err
	}
	if k.Mounts != nil {
		if err := k.Mounts.open(); err != nil {
			return err
		}
	}
	if k.Dir != "" {
		if err := os.Chdir(k.Dir); err != nil {
			return err
		}
	}
	// Landlock, seccomp and rights belong to a thread. The command inherits them from this one, and the others can still mount.
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		started <- k.startConfined()
		select {} // A thread that ended would leave its child to hear of that.
	}()
	if err := <-started; err != nil || !k.Stays {
		return err
	}
	k.reply(nil)
	go func() {
		for request := make([]byte, 1); ; k.reply(k.Mounts.again()) {
			if _, err := k.socket.Read(request); err != nil {
				return
			}
		}
	}()
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return nil
		}
	}
}

func (k *keeping) startConfined() (err error) {
	listener := -1
	err = errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), restrictWrites(k.Landlock))
	if err == nil && k.Mounts != nil && k.Mounts.AsUser {
		err = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	}
	if err == nil && k.Observed {
		listener, err = installFilter()
	}
	if err != nil {
		return err
	}
	k.greet(listener)
	switch {
	case k.Path == "":
		return unix.Access(k.Dir, unix.W_OK)
	case k.Stays:
		err = k.startChild()
	default:
		err = syscall.Exec(k.Path, k.Args, k.Env)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return startError{errno}
	}
	return err
}

func (k *keeping) startChild() error {
	var files []uintptr
	for fd := range k.Files {
		files = append(files, uintptr(fd))
	}
	_, err := syscall.ForkExec(k.Path, k.Args, &syscall.ProcAttr{Env: k.Env, Files: files})
	// covpipe learns of the server's end when its pipes close.
	for _, fd := range files[3:] {
		unix.Close(int(fd))
	}
	return err
}

// greet sends the first byte, with the listener if there is one. If covpipe has gone, nobody needs it.
func (k *keeping) greet(listener int) {
	var rights []byte
	if listener >= 0 {
		rights = unix.UnixRights(listener)
		defer unix.Close(listener)
	}
	if !k.greeted {
		_ = unix.Sendmsg(k.fd, []byte{0}, rights, nil, unix.MSG_NOSIGNAL)
	}
	k.greeted = true
}

func (k *keeping) reply(err error) {
	var r reply
	if failed, ok := errors.AsType[startError](err); ok {
		r.Errno = failed.Errno
	} else if err != nil {
		r.Problem = err.Error()
	}
	_ = k.replies.Encode(r) // If covpipe has gone, the server ends by itself.
}
