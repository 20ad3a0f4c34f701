// Package process runs programs that may misbehave, and leaves nothing of them behind.
//
// The work is done by a small server, written in C and built with the user's
// compiler. As a program of its own it execs each test; preloaded into the
// program under test it only forks. Limits, outcomes and clean-up are the same
// code either way, and hold even if covpipe itself is killed.
package process

import (
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Stream is an output of a program.
type Stream int

// The streams that a request can capture. What is not captured is thrown away.
const (
	Stdout Stream = 1
	Stderr Stream = 2
)

// Request is one run of a program. Only Input may hold a NUL byte.
type Request struct {
	// Path is the program. A fork server runs its own without loading it again.
	Path string
	Argv []string
	Dir  string
	// Env holds NAME=value pairs, added to the server's.
	Env []string
	// Input, unless empty, is first written to the server's InputPath.
	Input string
	// Stdin is a file, relative to Dir or absolute; without one, input is empty.
	Stdin   string
	Capture Stream
	// Timeout and Memory, in resident bytes of any one process, are limits; zero is none.
	Timeout time.Duration
	Memory  int64
	// Linger leaves the program's children running, and its files in place,
	// until the end of the next request that does not linger.
	Linger bool
}

// Outcome is what came of a Request.
type Outcome struct {
	Ending Ending
	Time   time.Duration
	// Digest identifies the captured stream, and Head is how it began.
	Digest [16]byte
	Head   []byte
	// Files are those of the server's Harvest that were written, in that order.
	Files []File
}

// File is the content of one path of a server's Harvest.
type File struct {
	Index int
	Data  []byte
}

// Ending is how a run ended.
type Ending struct {
	Kind Kind
	// Code is the exit status, signal or error number that goes with Kind.
	Code int
}

// Kind tells endings apart. Its values are those of csrc/wire.h.
type Kind uint32

// The kinds of ending. From NoStdin on, the fault is not the program's.
const (
	Exited Kind = iota
	Signalled
	TimedOut
	OutOfMemory
	NoStdin
	NoDir
	NoProgram
	NoScratch
	NoResources
)

// Is reports whether the run died of this signal.
func (e Ending) Is(signal syscall.Signal) bool { return e == Ending{Signalled, int(signal)} }

// Errno is why a run could not be made.
func (e Ending) Errno() syscall.Errno { return syscall.Errno(e.Code) }

func (e Ending) String() string {
	switch e.Kind {
	case Exited:
		return "exit " + strconv.Itoa(e.Code)
	case Signalled:
		if name := unix.SignalName(syscall.Signal(e.Code)); name != "" {
			return name
		}
		return "signal " + strconv.Itoa(e.Code)
	case TimedOut:
		return "timeout"
	case OutOfMemory:
		return "memory"
	default:
		return e.Errno().Error()
	}
}
