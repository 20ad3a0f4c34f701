// Package gcov reads the files of gcov-style coverage: the notes (.gcno) that a
// compiler writes, the counters (.gcda) that a program writes, and the reports
// that gcov makes of the two.
//
// Notes and counters share one layout, in little-endian 32-bit words: a header
// of magic, version and stamp, then records of a tag, a length and a body.
package gcov

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// What can be wrong with a notes or counters file.
var (
	ErrTruncated = errors.New("truncated")
	ErrDamaged   = errors.New("damaged")
	ErrForeign   = errors.New("foreign")
)

const (
	notesMagic    = 'g'<<24 | 'c'<<16 | 'n'<<8 | 'o'
	countersMagic = 'g'<<24 | 'c'<<16 | 'd'<<8 | 'a'

	tagEnd       = 0
	tagFunction  = 0x01000000
	tagBlocks    = 0x01410000
	tagArcs      = 0x01430000
	tagLines     = 0x01450000
	tagDecisions = 0x01470000
	tagCounters  = 0x01a10000
	tagMasks     = 0x01b10000
	// tagLastCounters is the last kind of counters. Only the two above are of use here.
	tagLastCounters = 0x01bf0000
)

// NewestGCC is the last release whose format is known.
const NewestGCC = 16

// version is four characters, such as "B22*" for GCC 12.2. Clang claims "408*".
type version uint32

func (v version) major() int {
	first, second := int(v>>24), int(v>>16&0xff)
	if first < 'A' {
		return first - '0'
	}
	return (first-'A')*10 + second - '0'
}

func (v version) String() string { return string(binary.BigEndian.AppendUint32(nil, uint32(v))) }

// classic is the format of GCC 4.8, which Clang writes. It has no working
// directory, no artificial functions and no end lines.
func (v version) classic() bool { return v>>8 == '4'<<16|'0'<<8|'8' }

func (v version) readable() bool {
	tens, units := byte(v>>24), byte(v>>16)
	return v.classic() || 'A' <= tens && tens <= 'Z' && '0' <= units && units <= '9' && v.major() >= 9
}

// unit is the number of bytes that lengths count in.
func (v version) unit() int {
	if v.major() >= 12 {
		return 1
	}
	return 4
}

// reader consumes a file or one record. Past the end it gives zeros and sets
// short, so that callers check once.
type reader struct {
	data  []byte
	unit  int
	short bool
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.data, r.short = nil, true
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) word() uint32 {
	if len(r.data) < 4 {
		r.data, r.short = nil, true
		return 0
	}
	word := binary.LittleEndian.Uint32(r.data)
	r.data = r.data[4:]
	return word
}

// body takes what a length announces.
func (r *reader) body(length uint32) reader {
	return reader{data: r.take(uint64(length) * uint64(r.unit)), unit: r.unit}
}

func (r *reader) text() []byte {
	text, _, _ := bytes.Cut(r.body(r.word()).data, []byte{0})
	return text
}

// header reads the words that both kinds of file start with.
func (r *reader) header(magic uint32) (v version, stamp uint32, err error) {
	found := r.word()
	switch {
	case r.short:
		return 0, 0, fmt.Errorf("%w: it is empty or nearly so", ErrTruncated)
	case found == bits.ReverseBytes32(magic):
		return 0, 0, fmt.Errorf("%w: it comes from a big-endian machine", ErrForeign)
	case found != magic:
		return 0, 0, fmt.Errorf("%w: it does not start as a .%s file does", ErrForeign, version(magic))
	}
	v, stamp = version(r.word()), r.word()
	r.unit = v.unit()
	if v.major() >= 12 {
		r.word() // a checksum that differs between the two files
	}
	switch {
	case r.short:
		return 0, 0, fmt.Errorf("%w: it ends within its header", ErrTruncated)
	case !v.readable():
		return 0, 0, fmt.Errorf("%w: its version %q is not that of GCC 9 or later, nor of Clang", ErrForeign, v)
	}
	return v, stamp, nil
}
