package artifact

import (
	"encoding/binary"
	"errors"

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

func packHits(hits []coverage.Hit) []byte {
	packed := make([]byte, 0, 2*len(hits)+len(hits)/8+8)
	next := uint32(0)
	for _, hit := range hits {
		if gap := uint64(hit.Index - next); gap|hit.Count < 0x80 {
			packed = append(packed, byte(gap), byte(hit.Count))
		} else {
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, gap), hit.Count)
		}
		next = hit.Index + 1
	}
	return packed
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

func unpackHits(into []coverage.Hit, packed []byte, limit int) ([]coverage.Hit, error) {
	into = into[:0]
	for next := uint64(0); len(packed) > 0; next++ {
		// Mostly the gap and the count take a byte each.
		if len(packed) >= 2 && packed[0]|packed[1] < 0x80 && packed[1] > 0 && uint64(packed[0]) < uint64(limit)-next {
			next += uint64(packed[0])
			into, packed = append(into, coverage.Hit{Index: uint32(next), Count: uint64(packed[1])}), packed[2:]
			continue
		}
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
