// Package process runs programs that may misbehave, and leaves nothing of them behind. They run in a sandbox.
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

	"covpipe/internal/sandbox"
)

// Streams is a set of a program's outputs.
type Streams int

// The streams that a request can capture. If it takes both, they share one pipe.
const (
	Stdout Streams = 1 << iota
	Stderr
)

// Limits bound one run. A limit of zero is none.
type Limits struct {
	Timeout time.Duration
	// CPU is the processor time of the first process. Unlike Timeout, it does not depend on how busy the machine is.
	CPU time.Duration
	// Memory is in resident bytes of any one process.
	Memory int64
	// FileSize is the most bytes that a file may grow to, counter files too. A process that writes more gets SIGXFSZ.
	FileSize int64
	// Output is the most bytes that the captured streams may get.
	Output int64
}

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
	// Stdin is a file, or else input is empty. Dir and Stdin are absolute, and using them does not enter the log.
	Stdin string
	// Capture says which output is digested; the rest is thrown away. Keep is how many of its first bytes are returned too.
	Capture Streams
	Keep    int
	// Mask is left out of the digest wherever the output has it. It is for a scratch path, which differs from run to run.
	Mask string
	Limits
	// Linger leaves the program's children running, and its files in place,
	// until the end of the next request that does not linger.
	Linger bool
}

// Outcome is what came of a Request.
type Outcome struct {
	Ending Ending
	// CPU and PeakMemory cover the program and the children that it waited for. They are zero if it was stopped at a limit.
	Time, CPU  time.Duration
	PeakMemory int64
	// Digest identifies the captured output, and Output is the part of it that was kept.
	Digest [16]byte
	Output []byte
	// Outlived says that a child was still running a while after the program's end, and was killed.
	Outlived bool
	// Files are those of the server's Harvest that were written, in that order.
	Files []File
	// InMemory says that the counters are in Profile, as the server's CounterMap lays them out, and in no file.
	InMemory bool
	Profile  []byte
	// Log is what the sandbox saw.
	Log        sandbox.Log
	needsReset bool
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

// Kind tells endings apart. Its values are those of wire.h in package csrc.
type Kind uint32

// The kinds of ending. From NoStdin on, the program could not be run.
const (
	Exited Kind = iota
	Signalled
	TimedOut
	OutOfMemory
	TooMuchOutput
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
	case TooMuchOutput:
		return "too much output"
	default:
		return e.Errno().Error()
	}
}
