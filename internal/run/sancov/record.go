// Package sancov runs a program and tells which edges it took and what it compared.
//
// The program is built again with the compiler's -fsanitize-coverage hooks, and
// linked with the run time in csrc/src/sancov.c.
package sancov

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"covpipe/internal/run/measure"
)

// Trace is what one run did.
type Trace struct {
	// Edges are those of the program's own code, without the C++ library's templates.
	Edges []Edge
	// Comparisons are in the order in which they were made.
	Comparisons []Comparison
	// Steps counts the basic blocks that ran, and LastBlock is the last of them.
	Steps     uint64
	LastBlock PC
	// Stopped says that the run was ended at its limit of steps, time or memory.
	Stopped, TimedOut bool
	// Crash names the signal that the run died of, if any.
	Crash     string
	Behaviour measure.Behaviour
}

// Finished reports whether the program ended by itself, as it must to write its coverage counters.
func (t *Trace) Finished() bool { return !t.Stopped && t.Crash == "" }

// PC is a position in the machine code, a program counter. It is the same in every run of one build.
type PC uint64

// Edge is a step from one basic block to another in the same function. From is zero at the function's entry.
type Edge struct {
	From, To PC
	Count    uint64
}

// Comparison is one execution of a comparison. The compiler does not tell its operator.
type Comparison struct {
	// Site identifies the PC together with the two calls that led to it.
	// Each case of a switch, and each position in two strings, is a site of its own.
	Site uint64
	PC   PC
	// Left is the first operand, or the one that is no constant. Gap is Left minus the other.
	Left, Gap float64
	// Next tells the outcomes apart: it differs between two executions that went on in different ways.
	Next uint32
	// Hit counts the earlier executions of the site in this run, up to LateHit.
	Hit  uint8
	Kind Kind
	// Part is the number of a case, or the position of a letter.
	Part uint16
}

// LateHit stands for all later executions of a site, of which a trace has those with the smallest gaps.
const LateHit = 32

// Kind is what a comparison compared.
type Kind uint8

// The kinds of comparison. A Case or a Letter only asks whether its operands are equal.
const (
	Integer Kind = iota
	Float
	Case
	Letter
)

// A record is the memory that covpipe shares with a running program. Its layout is that of sancov.c.
type record struct {
	limit, steps               uint64
	lastBlock                  PC
	edgeCount, comparisonCount uint32
	edges                      [1 << 14]Edge
	comparisons                [1 << 13]Comparison
}

// mapRecord makes a file for a record. The caller unmaps the memory.
func mapRecord(path string) (r *record, memory []byte, err error) {
	// Writing the whole file finds a full disk here, and not as a SIGBUS later.
	if err := os.WriteFile(path, make([]byte, unsafe.Sizeof(*r)), 0o600); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	memory, err = unix.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(*r)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, nil, err
	}
	return (*record)(unsafe.Pointer(&memory[0])), memory, nil
}

func (r *record) reset(limit uint64) {
	r.limit, r.steps, r.lastBlock, r.edgeCount, r.comparisonCount = limit, 0, 0, 0, 0
}

// read copies the record. It does not trust the counts, since a faulty program can write anywhere.
func (r *record) read(limit uint64) *Trace {
	return &Trace{
		Edges:       slices.Clone(r.edges[:min(r.edgeCount, uint32(len(r.edges)))]),
		Comparisons: slices.Clone(r.comparisons[:min(r.comparisonCount, uint32(len(r.comparisons)))]),
		Steps:       min(r.steps, limit),
		LastBlock:   r.lastBlock,
		Stopped:     r.steps > limit,
	}
}
