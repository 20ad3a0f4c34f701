// Package unmeasured has the reasons why a test has no coverage.
package unmeasured

import "strings"

// Reason is why a test has no coverage. The zero value is for a test that has some.
type Reason struct {
	kind kind
	// text is both what users read and what is stored, so it must not be reworded.
	text string
}

type kind uint8

const (
	other kind = iota
	signal
	sanitizer
	limit
)

// The reasons that need no more words.
var (
	None            = Reason{}
	Timeout         = Reason{limit, "timeout"}
	Memory          = Reason{limit, "memory"}
	Aborted         = Signal("SIGABRT")
	Killed          = Signal("SIGKILL")
	FailedFixture   = Other("failed fixture")
	NoCounters      = Other("no counters")
	DamagedCounters = Other("damaged counters")
	NegativeCount   = Other("negative count")
)

// Signal is for a test that died of one. Its name is like "SIGSEGV", or else "signal 40".
func Signal(name string) Reason { return Reason{signal, name} }

// Sanitizer is for a test that one ended. The tool is like "AddressSanitizer", and its finding like "heap-buffer-overflow".
func Sanitizer(tool, finding string) Reason { return Reason{sanitizer, tool + ": " + finding} }

// Other is for trouble that shows no defect of the program, such as a missing input.
func Other(text string) Reason { return Reason{other, text} }

func (r Reason) String() string { return r.text }

// Parse undoes String, for a reason that was stored.
func Parse(text string) Reason {
	switch first, _, _ := strings.Cut(text, " "); {
	case text == Timeout.text, text == Memory.text:
		return Reason{limit, text}
	case first == "signal", strings.HasPrefix(first, "SIG"):
		return Reason{signal, text}
	case strings.HasSuffix(first, "Sanitizer:"):
		return Reason{sanitizer, text}
	}
	return Other(text)
}

// IsCrash reports whether the reason shows a defect of the program.
func (r Reason) IsCrash() bool { return r.kind != other }

// IsTransient reports whether the test may well end otherwise on a less busy machine.
// SIGKILL is how the system ends a process when it is short of memory.
func (r Reason) IsTransient() bool { return r == Timeout || r == Killed }
