package coverage

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/gcov"
)

// tally adds up the counts of one run, which come in no order.
type tally struct {
	branches, lines, functions, conditions sums
	taken100                               *bitset.BitSet
	solution                               gcov.Solution
}

func newTally(t *Table) *tally {
	return &tally{
		branches:   newSums(len(t.Branches)),
		lines:      newSums(len(t.Lines)),
		functions:  newSums(len(t.Functions)),
		conditions: newSums(len(t.Conditions)),
		taken100:   bitset.New(uint(len(t.Branches))),
	}
}

// drain moves the counts into c, whose space it reuses, and leaves the tally empty.
func (t *tally) drain(c *Counts) {
	c.Branches, c.Lines = t.branches.drain(c.Branches[:0]), t.lines.drain(c.Lines[:0])
	c.Functions, c.Conditions = t.functions.drain(c.Functions[:0]), t.conditions.drain(c.Conditions[:0])
	c.Taken100 = c.Taken100[:0]
	for i := range t.taken100.EachSet() {
		c.Taken100 = append(c.Taken100, uint32(i))
	}
	t.taken100.ClearAll()
}

// sums holds a count for each item of a list, and a bit for each that was touched.
// This is the decoder's innermost loop, so the bits are plain words.
type sums struct {
	counts  []int64
	touched []uint64
}

func newSums(size int) sums { return sums{make([]int64, size), make([]uint64, (size+63)/64)} }

func (s *sums) add(i index, count int64) {
	if count != 0 && i != omitted {
		s.counts[i] += count
		s.touched[i>>6] |= 1 << (i & 63)
	}
}

func (s *sums) drain(hits []Hit) []Hit {
	for w, word := range s.touched {
		for ; word != 0; word &= word - 1 {
			i := 64*w + bits.TrailingZeros64(word)
			if count := s.counts[i]; count > 0 {
				hits = append(hits, Hit{uint32(i), uint64(count)})
			}
			s.counts[i] = 0
		}
	}
	clear(s.touched)
	return hits
}
