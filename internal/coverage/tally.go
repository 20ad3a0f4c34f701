package coverage

import (
	"math/bits"

	"covpipe/internal/gcov"
)

// tally adds up the counts of one run, which come in no order.
type tally struct {
	branches, lines, functions sums
	taken100                   indexSet
	solution                   gcov.Solution
}

func newTally(t *Table) *tally {
	return &tally{
		branches:  newSums(len(t.Branches)),
		lines:     newSums(len(t.Lines)),
		functions: newSums(len(t.Functions)),
		taken100:  newIndexSet(len(t.Branches)),
	}
}

// drain returns the counts and leaves the tally empty.
func (t *tally) drain() Counts {
	return Counts{Branches: t.branches.drain(), Lines: t.lines.drain(), Functions: t.functions.drain(), Taken100: t.taken100.drain()}
}

type indexSet []uint64

func newIndexSet(size int) indexSet { return make(indexSet, (size+63)/64) }

func (s indexSet) add(i index) { s[uint32(i)/64] |= 1 << (uint32(i) % 64) }

func (s indexSet) size() int {
	size := 0
	for _, word := range s {
		size += bits.OnesCount64(word)
	}
	return size
}

// members yields the set in ascending order.
func (s indexSet) members(yield func(uint32) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func (s indexSet) drain() []uint32 {
	size := s.size()
	if size == 0 {
		return nil
	}
	list := make([]uint32, 0, size)
	for i := range s.members {
		list = append(list, i)
	}
	clear(s)
	return list
}

// sums holds a count for each item of a list, and knows which were touched.
type sums struct {
	counts  []int64
	touched indexSet
}

func newSums(size int) sums { return sums{make([]int64, size), newIndexSet(size)} }

func (s *sums) add(i index, count int64) {
	if count != 0 && i != omitted {
		s.counts[i] += count
		s.touched.add(i)
	}
}

func (s *sums) drain() []Hit {
	size := s.touched.size()
	if size == 0 {
		return nil
	}
	hits := make([]Hit, 0, size)
	for i := range s.touched.members {
		if count := s.counts[i]; count > 0 {
			hits = append(hits, Hit{i, uint64(count)})
		}
		s.counts[i] = 0
	}
	clear(s.touched)
	return hits
}
