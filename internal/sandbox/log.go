package sandbox

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"covpipe/internal/text"
)

// Log lists what some processes did, in order.
type Log []Access

// Access is one thing that a process did.
type Access struct {
	Kind Kind
	// Name is an absolute path as it is outside the box, unless the kind says otherwise.
	Name string
	// Found says that the machine had such a file at the time.
	Found bool
}

// Kind tells accesses apart.
type Kind uint8

// The kinds of access. A process may have tried in vain.
const (
	Probed    Kind = iota // asked whether a file exists, or what it is like
	Read                  // opened a file
	Ran                   // started a program
	Listed                // read the names in a folder
	Moved                 // renamed a file or a folder, and so may read all of it under another name
	Made                  // made a file or a folder, unless there was one
	Overwrote             // replaced the content of a file
	Refused               // tried to write where no process may
	Variable              // asked for the variable of this name
	Counting              // began to count coverage; the name identifies the process and its module
	Counted               // wrote its counters
	Unseen                // may have read anything; it has no name
)

// LostCounters reports whether a process ended without writing all that it had counted.
func (l Log) LostCounters() bool {
	var counting []string
	for _, a := range l {
		if a.Kind == Counting || a.Kind == Counted {
			counting = slices.DeleteFunc(counting, func(process string) bool { return process == a.Name })
		}
		if a.Kind == Counting {
			counting = append(counting, a.Name)
		}
	}
	return len(counting) > 0
}

// Refusal words a write that was refused, with its mend. It is empty if there was none.
func (l Log) Refusal() string {
	i := slices.IndexFunc(l, func(a Access) bool { return a.Kind == Refused })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("the sandbox refused a write to %s; to allow real writes there, "+
		"name its folder at the top of the pipeline file, as in `sandbox: {writable: [FOLDER]}`", text.Printable(l[i].Name))
}

// A recorder keeps a log short where a process uses the same file again and again.
type recorder struct {
	log  Log
	seen map[Access]bool
}

// note adds to the log of the test that is running. The box's lock must be held.
func (b *Box) note(kind Kind, name string) {
	serial, a := b.page.serial(), Access{Kind: kind, Name: name}
	r := b.logs[serial]
	if r == nil {
		r = &recorder{seen: map[Access]bool{}}
		b.logs[serial] = r
	}
	if !r.seen[a] || kind == Counting || kind == Counted {
		r.seen[a] = true
		a.Found = kind < Overwrote && unix.Access(name, unix.F_OK) == nil
		r.log = append(r.log, a)
	}
}

// Take returns the log of a server's test, by its serial number. Number 0 is all that happened outside tests.
func (b *Box) Take(serial uint32) Log {
	if !b.observed {
		return Log{{Kind: Unseen}}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.logs[serial]
	if r == nil {
		return nil
	}
	delete(b.logs, serial)
	return r.log
}
