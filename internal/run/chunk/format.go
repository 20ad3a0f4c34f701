package chunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A chunk file holds, with numbers little-endian:
//
//	magic     "covpipe chunk\n"
//	version   32 bits
//	count     32 bits, the number of records
//	size      64 bits, the body's length before compression
//	keys      one for each record
//	body      zstd of varints: the number of distinct values; each behind its
//	          length; then each record's value number and microseconds
//	checksum  CRC-32 of all that comes before
//
// Keys stand apart so that finding out what a chunk holds decompresses nothing.
const (
	magic        = "covpipe chunk\n"
	version      = 1
	headerSize   = len(magic) + 16
	checksumSize = 4
	maxBodySize  = 1 << 31
)

var errMalformed = errors.New("its content is malformed")

// With fixed, valid options these constructors cannot fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<21))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBodySize))
		return d
	})
)

// buffer is a chunk that is still growing.
type buffer struct {
	keys    []Key
	numbers map[string]int // of the distinct values
	values  []byte
	records []byte
}

func (b *buffer) add(key Key, r Record) {
	number, known := b.numbers[string(r.Value)]
	if !known {
		if b.numbers == nil {
			b.numbers = map[string]int{}
		}
		number = len(b.numbers)
		b.numbers[string(r.Value)] = number
		b.values = append(binary.AppendUvarint(b.values, uint64(len(r.Value))), r.Value...)
	}
	b.keys = append(b.keys, key)
	b.records = binary.AppendUvarint(b.records, uint64(number))
	b.records = binary.AppendUvarint(b.records, uint64(r.Time.Microseconds()))
}

func (b *buffer) encode() []byte {
	body := append(append(binary.AppendUvarint(nil, uint64(len(b.numbers))), b.values...), b.records...)
	order := binary.LittleEndian
	data := order.AppendUint32([]byte(magic), version)
	data = order.AppendUint32(data, uint32(len(b.keys)))
	data = order.AppendUint64(data, uint64(len(body)))
	for _, key := range b.keys {
		data = append(data, key[:]...)
	}
	data = compressor().EncodeAll(body, data)
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// file is a chunk whose checksum holds.
type file struct {
	count      int
	size       uint64
	keys, body []byte
}

func parse(data []byte) (file, error) {
	order := binary.LittleEndian
	if len(data) < headerSize+checksumSize || !bytes.HasPrefix(data, []byte(magic)) {
		return file{}, errors.New("it does not begin as a chunk does")
	}
	header, end := data[len(magic):], len(data)-checksumSize
	if crc32.ChecksumIEEE(data[:end]) != order.Uint32(data[end:]) {
		return file{}, errors.New("its checksum is wrong")
	}
	if v := order.Uint32(header); v != version {
		return file{}, fmt.Errorf("it is of version %d, not %d", v, version)
	}
	f, rest := file{count: int(order.Uint32(header[4:])), size: order.Uint64(header[8:])}, data[headerSize:end]
	if f.count == 0 || f.count > len(rest)/keySize || f.size > maxBodySize {
		return file{}, errMalformed
	}
	f.keys, f.body = rest[:f.count*keySize], rest[f.count*keySize:]
	return f, nil
}

func (f file) key(record int) Key { return Key(f.keys[record*keySize:]) }

func (f file) records() ([]Record, error) {
	body, err := decompressor().DecodeAll(f.body, nil)
	if err != nil {
		return nil, err
	}
	valid := true
	next := func(most int) int {
		n, size := binary.Uvarint(body)
		if size <= 0 || n > uint64(max(most, 0)) {
			valid = false
			return 0
		}
		body = body[size:]
		return int(n)
	}
	values := make([][]byte, next(f.count))
	for i := range values {
		size := next(len(body))
		if size > len(body) {
			return nil, errMalformed
		}
		values[i], body = body[:size], body[size:]
	}
	if len(values) == 0 {
		return nil, errMalformed
	}
	records := make([]Record, f.count)
	for i := range records {
		records[i].Value = values[next(len(values)-1)]
		records[i].Time = time.Duration(next(math.MaxInt)) * time.Microsecond
	}
	if !valid {
		return nil, errMalformed
	}
	return records, nil
}
