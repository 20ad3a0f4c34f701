package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A keeper is covpipe started again, as the process that makes the sandbox and then starts a command in it.
// That cannot be done between fork and exec in Go. This is covpipe's end of the socket to it.
type keeper struct {
	socket  *net.UnixConn
	replies *gob.Decoder
	// stop ends the observer, if there is one.
	stop func()
}

// plan is all that a keeper is told. One without a Path only tries the sandbox.
type plan struct {
	Path, Dir string
	Args, Env []string
	// Files counts the open files that the command inherits.
	Files int
	// Mounts is nil unless there are overlays. Stays keeps the keeper alive, to mount them again after a test.
	Mounts *mounts
	Stays  bool
	// Landlock, if there are any, lists the only folders in which writes are allowed.
	Landlock []string
	Observed bool
}

// A reply says how a step went.
type reply struct {
	Problem string
	// Errno is set if it was the command that could not be started.
	Errno syscall.Errno
}

// mountRights are what an overlay needs to copy any of its user's files.
var mountRights = []uintptr{
	unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_FSETID, unix.CAP_MKNOD,
}

// launch starts a keeper in the place of a command. It returns once the command runs.
func (b *Box) launch(cmd *exec.Cmd, serves bool) error {
	p := plan{Path: cmd.Path, Dir: cmd.Dir, Args: cmd.Args, Env: cmd.Env, Files: 3 + len(cmd.ExtraFiles), Observed: b.observed}
	if len(p.Args) == 0 {
		p.Args = []string{p.Path}
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	b.confine(&p, cmd.SysProcAttr)
	p.Stays = serves && p.Mounts != nil

	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "keeper"), os.NewFile(uintptr(ends[1]), "keeper")
	socket, err := net.FileConn(ours)
	ours.Close()
	if err == nil {
		b.keeper = &keeper{socket: socket.(*net.UnixConn), replies: gob.NewDecoder(socket)}
		cmd.Path, cmd.Args, cmd.Env, cmd.Dir = "/proc/self/exe", []string{keeperName, strconv.Itoa(p.Files)}, []string{}, ""
		cmd.ExtraFiles = append(slices.Clip(cmd.ExtraFiles), theirs)
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		return fmt.Errorf("cannot make the sandbox: %w", err)
	}
	if err := b.greet(p); err != nil {
		b.keeper.close()
		_ = cmd.Wait() // The keeper has said what went wrong.
		return err
	}
	return nil
}

// confine adds to a plan what the box's strategy needs.
func (b *Box) confine(p *plan, attributes *syscall.SysProcAttr) {
	switch b.strategy {
	case overlays:
		p.Mounts = &mounts{Zones: b.zones, Layer: b.Layer, Replace: b.Replace, Changes: b.changes.Dir, AsUser: b.mountsAsUser}
		attributes.Cloneflags = unix.CLONE_NEWNS
		if b.mountsAsUser {
			attributes.Cloneflags, attributes.AmbientCaps = unix.CLONE_NEWNS|unix.CLONE_NEWUSER, mountRights
			attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
			attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		}
	case guardedCopy:
		p.Landlock = append(b.zones.folders(writable), b.copy.top, "/dev", "/proc")
		if b.observed {
			// In these the observer lets only strays through.
			p.Landlock = slices.Concat(p.Landlock, Temporary(), b.shared)
		}
	}
}

// greet sends the plan. The keeper answers with one byte, which carries the seccomp listener, and then with a reply.
func (b *Box) greet(p plan) error {
	k := b.keeper
	if err := gob.NewEncoder(k.socket).Encode(p); err != nil {
		return fmt.Errorf("cannot make the sandbox: %w", err)
	}
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := k.socket.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return fmt.Errorf("cannot make the sandbox: %w", err)
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) > 0 {
		listener, err := unix.ParseUnixRights(&messages[0])
		if err != nil {
			return err
		}
		if k.stop, err = b.observe(listener[0]); err != nil {
			return err
		}
	}
	// A keeper that has become the command says nothing more.
	if err := k.await(p.Path); p.Stays || !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (k *keeper) await(program string) error {
	var r reply
	switch err := k.replies.Decode(&r); {
	case err != nil:
		return fmt.Errorf("the sandbox has ended: %w", err)
	case r.Errno != 0:
		return &fs.PathError{Op: "cannot start", Path: program, Err: r.Errno}
	case r.Problem != "":
		return fmt.Errorf("cannot make the sandbox: %s", r.Problem)
	}
	return nil
}

func (k *keeper) remount() error {
	if _, err := k.socket.Write([]byte{0}); err != nil {
		return err
	}
	return k.await("")
}

// close may be called twice, and on nil.
func (k *keeper) close() {
	if k == nil {
		return
	}
	if k.stop != nil {
		k.stop()
	}
	k.stop = nil
	k.socket.Close()
}
