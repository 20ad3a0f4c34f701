package coverage

import (
	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/lists"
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

// drain returns the counts and leaves the tally empty.
func (t *tally) drain() Counts {
	defer t.taken100.ClearAll()
	return Counts{
		Branches: t.branches.drain(), Lines: t.lines.drain(), Functions: t.functions.drain(),
		Conditions: t.conditions.drain(), Taken100: lists.Members[uint32](t.taken100),
	}
}

// sums holds a count for each item of a list, and knows which were touched.
type sums struct {
	counts  []int64
	touched *bitset.BitSet
}

func newSums(size int) sums { return sums{make([]int64, size), bitset.New(uint(size))} }

func (s *sums) add(i index, count int64) {
	if count != 0 && i != omitted {
		s.counts[i] += count
		s.touched.Set(uint(i))
	}
}

func (s *sums) drain() []Hit {
	size := s.touched.Count()
	if size == 0 {
		return nil
	}
	hits := make([]Hit, 0, size)
	for i := range s.touched.EachSet() {
		if count := s.counts[i]; count > 0 {
			hits = append(hits, Hit{uint32(i), uint64(count)})
		}
		s.counts[i] = 0
	}
	s.touched.ClearAll()
	return hits
}
