package measure

import (
	"regexp"

	"covpipe/internal/run/chunk"
	"covpipe/internal/trace"
)

// record is what a Session stores of a test: the encoded Run alone, or else
// tracedMark, the encoded trace behind its length, and then the Run.
type record struct {
	Result
	trace trace.Trace
}

// tracedMark cannot be the first byte of an encoded Run.
const tracedMark = 0x80

func (r record) encode() (chunk.Record, error) {
	value := r.Encode()
	traced, err := r.trace.Encode()
	if len(traced) > 0 {
		value = append(appendField([]byte{tracedMark}, traced), value...)
	}
	return chunk.Record{Value: value, Time: r.Time}, err
}

func decodeRecord(stored chunk.Record) (r record, err error) {
	value := stored.Value
	if len(value) > 0 && value[0] == tracedMark {
		var traced []byte
		traced, value, _ = cutField(value[1:]) // If the value is cut short, DecodeRun says so.
		if r.trace, err = trace.Decode(traced); err != nil {
			return r, errMalformedRun
		}
	}
	r.Time = stored.Time
	r.Run, err = DecodeRun(value)
	return r, err
}

// isTransient reports whether a run may well end otherwise on a less busy machine.
// SIGKILL is how the system ends a process when it is short of memory.
func (r Run) isTransient() bool { return r.Unmeasured == "timeout" || r.Unmeasured == "SIGKILL" }

var crashReason = regexp.MustCompile(`^(SIG[A-Z0-9]+$|signal \d+$|timeout$|memory$|\w+Sanitizer: )`)

// IsCrash reports whether the reason for which a test is unmeasured shows a defect of the program.
func IsCrash(reason string) bool { return reason != "" && crashReason.MatchString(reason) }
