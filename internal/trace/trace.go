// Package trace turns what the sandbox saw into the inputs of a test or a build, and tells whether they have changed since.
package trace

import (
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Trace is stored with a test's result. A new field must be right at its zero value.
// Its paths are those of Project.portable, so that it holds in a copy of the project.
type Trace struct {
	Inputs []Input `cbor:"1,keyasint,omitempty"`
	// Changed is an input that changed while the tests ran. The result then serves that run only.
	Changed string `cbor:"3,keyasint,omitempty"`
	// Bypass is a program without counters that the test ran, and that has the name of an instrumented one.
	Bypass string `cbor:"8,keyasint,omitempty"`
	// Refusal words a write that the sandbox refused.
	Refusal string `cbor:"9,keyasint,omitempty"`
}

// Input is something that a test read, and the state in which it found it.
type Input struct {
	Kind  Kind   `cbor:"1,keyasint,omitempty"`
	Name  string `cbor:"2,keyasint"`
	State string `cbor:"3,keyasint"`
}

// Kind says what a test learnt of an input.
type Kind uint8

// The kinds of input.
const (
	Content  Kind = iota // the bytes of a file, or the names in a folder
	Presence             // whether a file exists, its size, whether it may be run, and where it leads
	Variable             // the value of an inherited environment variable
	Whole                // a file, or all that is below a folder
	Date                 // the size and the date of a file
)

// Strings are stored as bytes, since paths need not be UTF-8. With these options the constructors cannot fail.
var (
	encoding = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{String: cbor.StringToByteString}.EncMode()
		return mode
	})
	decoding = sync.OnceValue(func() cbor.DecMode {
		mode, _ := cbor.DecOptions{ByteStringToString: cbor.ByteStringToStringAllowed, MaxArrayElements: 1 << 30}.DecMode()
		return mode
	})
)

// Encode gives no bytes for an empty trace, which is what most tests have.
func (t Trace) Encode() ([]byte, error) {
	if len(t.Inputs) == 0 && t.Changed == "" && t.Bypass == "" && t.Refusal == "" {
		return nil, nil
	}
	return encoding().Marshal(t)
}

// Decode reads what Encode wrote.
func Decode(data []byte) (t Trace, err error) {
	if len(data) > 0 {
		err = decoding().Unmarshal(data, &t)
	}
	return t, err
}
