package process

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"
)

// The protocol, in the machine's own byte order.
//
// To the server go messages: a 64-bit length, then 64-bit numbers, strings that
// end in NUL, and lists of strings behind their count. The first is the setup;
// each later one is a batch of requests, sent once the last is fully answered.
//
// From the server come frames: a 32-bit kind, index and size, then the payload.
//
//	hello     first of all          the version, the number of threads
//	output                          a piece of the captured output
//	filePart  index into Harvest    a piece of that file
//	profilePart                     a piece of the counters that were read from memory
//	end       index is the Kind     the ending's code, nanoseconds on the clock and of
//	                                CPU, peak memory, whether a child outlived the test,
//	                                whether the server waits for an empty message, once the sandbox is reset
const protocolVersion = 4

const (
	helloFrame = iota
	outputFrame
	filePartFrame
	profilePartFrame
	endFrame
)

const (
	frameHeaderSize = 12
	readBufferSize  = 1 << 18 // holds any frame
	numbersSize     = 6 * 8   // of a hello or an end
)

type message []byte

func (m *message) begin()          { *m = append((*m)[:0], make([]byte, 8)...) }
func (m *message) number(n int64)  { *m = binary.NativeEndian.AppendUint64(*m, uint64(n)) }
func (m *message) string(s string) { *m = append(append(*m, s...), 0) }

func (m *message) list(items []string) {
	m.number(int64(len(items)))
	for _, item := range items {
		m.string(item)
	}
}

func (m *message) request(r Request) {
	var linger int64
	if r.Linger {
		linger = 1
	}
	numbers := [...]int64{int64(r.Timeout), int64(r.CPU), r.Memory, r.FileSize, r.Output, int64(r.Capture), linger, int64(len(r.Input))}
	for _, n := range numbers {
		m.number(n)
	}
	*m = append(*m, r.Input...)
	m.string(r.Path)
	m.string(r.Dir)
	m.string(r.Stdin)
	m.list(r.Argv)
	m.list(r.Env)
}

func (m *message) send(w io.Writer) error {
	binary.NativeEndian.PutUint64(*m, uint64(len(*m)-8))
	_, err := w.Write(*m)
	return err
}

type frame struct {
	kind, index uint32
	payload     []byte // valid until the next frame is read
}

func (f frame) number(i int) uint64 { return binary.NativeEndian.Uint64(f.payload[8*i:]) }

// replyReader turns frames into outcomes, reusing its memory for each.
type replyReader struct {
	in      *bufio.Reader
	output  maskedHash
	content []byte
	outcome Outcome
}

func newReplyReader(r io.Reader) *replyReader {
	return &replyReader{in: bufio.NewReaderSize(r, readBufferSize), output: maskedHash{hash: sha256.New()}}
}

func (r *replyReader) frame() (frame, error) {
	header, err := r.in.Peek(frameHeaderSize)
	if err != nil {
		return frame{}, err
	}
	order := binary.NativeEndian
	f, size := frame{kind: order.Uint32(header), index: order.Uint32(header[4:])}, int(order.Uint32(header[8:]))
	if f.kind > endFrame || size > readBufferSize || (f.kind == helloFrame || f.kind == endFrame) && size != numbersSize {
		return frame{}, fmt.Errorf("a reply of kind %d and %d bytes makes no sense", f.kind, size)
	}
	whole, err := r.in.Peek(frameHeaderSize + size)
	if err != nil {
		return frame{}, err
	}
	f.payload = whole[frameHeaderSize:]
	_, err = r.in.Discard(len(whole))
	return f, err
}

func (r *replyReader) next(request *Request, mask string) (*Outcome, error) {
	o := &r.outcome
	*o = Outcome{Output: o.Output[:0], Files: o.Files[:0], Profile: o.Profile[:0]}
	r.content = r.content[:0]
	for {
		f, err := r.frame()
		if err != nil {
			return nil, err
		}
		switch f.kind {
		case outputFrame:
			r.output.write(f.payload, mask)
			o.Output = append(o.Output, f.payload[:min(len(f.payload), request.Keep-len(o.Output))]...)
		case filePartFrame:
			r.addPart(int(f.index), f.payload)
		case profilePartFrame:
			o.InMemory, o.Profile = true, append(o.Profile, f.payload...)
		case endFrame:
			o.Ending, o.Time = Ending{Kind(f.index), int(f.number(0))}, time.Duration(f.number(1))
			o.CPU, o.PeakMemory = time.Duration(f.number(2)), int64(f.number(3))
			o.Digest, o.Outlived, o.needsReset = r.output.finish(), f.number(4) != 0, f.number(5) != 0
			return o, nil
		}
	}
}

func (r *replyReader) addPart(index int, part []byte) {
	o := &r.outcome
	if len(o.Files) == 0 || o.Files[len(o.Files)-1].Index != index {
		o.Files = append(o.Files, File{Index: index})
	}
	file := &o.Files[len(o.Files)-1]
	start := len(r.content) - len(file.Data)
	r.content = append(r.content, part...)
	file.Data = slices.Clip(r.content[start:])
}

// maskedHash digests a stream without the occurrences of one string.
type maskedHash struct {
	hash hash.Hash
	// held is the end of the stream so far, where an occurrence may be beginning.
	held []byte
	used bool
}

func (m *maskedHash) write(data []byte, mask string) {
	m.used = true
	if mask == "" {
		m.hash.Write(data)
		return
	}
	pieces := bytes.Split(append(m.held, data...), []byte(mask))
	last := len(pieces) - 1
	cut := max(len(pieces[last])-len(mask)+1, 0)
	m.held, pieces[last] = bytes.Clone(pieces[last][cut:]), pieces[last][:cut]
	for _, piece := range pieces {
		m.hash.Write(piece)
	}
}

// finish returns zero for an empty stream, and readies the hash for the next.
func (m *maskedHash) finish() (digest [16]byte) {
	if m.used {
		m.hash.Write(m.held)
		copy(digest[:], m.hash.Sum(nil))
		m.hash.Reset()
	}
	m.held, m.used = nil, false
	return digest
}
