package measure

import (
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
