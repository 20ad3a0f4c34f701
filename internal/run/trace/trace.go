// Package trace knows what a test read and wrote besides what its command names.
// From that it tells whether a stored result still holds, and which tests get in one another's way.
package trace

import (
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Trace is stored with a test's result. A new field must be right at its zero value.
// Its paths are those of Project.portable, so that it holds in a copy of the project.
type Trace struct {
	Inputs []Input `cbor:"1,keyasint,omitempty"`
	Writes []Write `cbor:"2,keyasint,omitempty"`
	// Changed is an input that changed while the tests ran. The result then serves that run only.
	Changed string `cbor:"3,keyasint,omitempty"`
	// Uncopied is a file of the user's that the test looked for beside the copy of its input.
	Uncopied string `cbor:"4,keyasint,omitempty"`
	// Parallel says that other tests may have run at the same time.
	Parallel bool `cbor:"5,keyasint,omitempty"`
	// Outlived says that a child of the test had to be killed.
	Outlived bool `cbor:"6,keyasint,omitempty"`
	// Killed says that an instrumented child of the test died of a signal.
	Killed bool `cbor:"7,keyasint,omitempty"`
	// Bypass is a program without counters that the test ran, and that has the name of an instrumented one.
	Bypass string `cbor:"8,keyasint,omitempty"`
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
	Presence             // whether a file exists, its size, and whether it may be run
	Variable             // the value of an inherited environment variable
)

// Write is a file that a test made, changed or removed.
type Write struct {
	Path string `cbor:"1,keyasint"`
	// Read says that the test also looked at the file, and so would notice another test's writes.
	Read bool `cbor:"2,keyasint,omitempty"`
}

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
// Parallel does not count, since it matters only for a test that has used a file.
func (t Trace) Encode() ([]byte, error) {
	if len(t.Inputs) == 0 && len(t.Writes) == 0 && t.Changed == "" && t.Uncopied == "" && t.Bypass == "" && !t.Outlived && !t.Killed {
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
