package artifact

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"covpipe/internal/cover/coverage"
)

// Ascending indexes are packed as varints of the gaps between them, each
// followed by its count where it has one.

var errPacking = errors.New("a list cites a goal that does not exist")

func packIndexes(indexes []uint32) []byte {
	packed := make([]byte, 0, len(indexes))
	next := uint32(0)
	for _, index := range indexes {
		packed = binary.AppendUvarint(packed, uint64(index-next))
		next = index + 1
	}
	return packed
}

// packSet keeps the words of a bit set that are not zero, each behind a varint of the gap before it.
func packSet(words []uint64) []byte {
	// The result may stay in memory, where only its length is allowed for. So it gets no more room than it needs.
	filled := 0
	for _, word := range words {
		if word != 0 {
			filled++
		}
	}
	packed, next := make([]byte, 0, 9*filled), 0
	for at, word := range words {
		if word != 0 {
			packed = binary.LittleEndian.AppendUint64(binary.AppendUvarint(packed, uint64(at-next)), word)
			next = at + 1
		}
	}
	return packed
}

// unpackSet gives each hit the count 1, and reuses the space of into. Every index is below limit.
func unpackSet(into []coverage.Hit, packed []byte, limit int) ([]coverage.Hit, error) {
	into = into[:0]
	for at := uint64(0); len(packed) > 0; at++ {
		gap, size := binary.Uvarint(packed)
		if size <= 0 || len(packed) < size+8 || gap > uint64(limit) {
			return nil, errPacking
		}
		word := binary.LittleEndian.Uint64(packed[size:])
		if at += gap; 64*at+uint64(bits.Len64(word)) > uint64(limit) {
			return nil, errPacking
		}
		for ; word != 0; word &= word - 1 {
			into = append(into, coverage.Hit{Index: uint32(64*at) + uint32(bits.TrailingZeros64(word)), Count: 1})
		}
		packed = packed[size+8:]
	}
	return into, nil
}

// unpackIndexes reuses the space of into. Every index is below limit.
func unpackIndexes(into []uint32, packed []byte, limit int) ([]uint32, error) {
	into = into[:0]
	for next := uint64(0); len(packed) > 0; next++ {
		gap, size := uint64(packed[0]), 1
		if gap >= 0x80 {
			gap, size = binary.Uvarint(packed)
		}
		if size <= 0 || gap >= uint64(limit)-next {
			return nil, errPacking
		}
		next += gap
		into, packed = append(into, uint32(next)), packed[size:]
	}
	return into, nil
}

// unpackHits reads the counts that format 1 of the coverage holds.
func unpackHits(into []coverage.Hit, packed []byte, limit int) ([]coverage.Hit, error) {
	into = into[:0]
	for next := uint64(0); len(packed) > 0; next++ {
		gap, gapSize := binary.Uvarint(packed)
		if gapSize <= 0 || gap >= uint64(limit)-next {
			return nil, errPacking
		}
		count, countSize := binary.Uvarint(packed[gapSize:])
		if countSize <= 0 || count == 0 {
			return nil, errPacking
		}
		next += gap
		into, packed = append(into, coverage.Hit{Index: uint32(next), Count: count}), packed[gapSize+countSize:]
	}
	return into, nil
}
