package coverage

import (
	"covpipe/internal/cc/gcov"
	"covpipe/internal/lists"
)

// Reach is what one run reached, but not how often. It has a bit for each item of the table's lists, in words of 64.
type Reach struct{ Branches, Lines, Functions, Conditions []uint64 }

// A reachMemo knows the items of each way through a function that it has seen.
// A suite goes through most functions in only a few ways, though with other counts each time.
type reachMemo struct {
	solution gcov.Solution
	key      []byte
	known    map[*objectFunction]map[string]*shares
	size     int
}

// mostWays bounds the memory of a reachMemo.
const mostWays = 1 << 17

// shares are what one function adds to each list of a Reach.
type shares struct{ branches, lines, functions, conditions share }

// A share is some words of a list.
type share []placedWord

type placedWord struct {
	at   index
	bits uint64
}

// ReachInto is a quicker DecodeInto, which leaves out the counts.
func (d *Decoder) ReachInto(r *Reach, p gcov.Profile) error {
	memo, t := d.memos.Get().(*reachMemo), d.table
	defer d.memos.Put(memo)
	r.Branches, r.Lines = noBits(r.Branches, len(t.Branches)), noBits(r.Lines, len(t.Lines))
	r.Functions, r.Conditions = noBits(r.Functions, len(t.Functions)), noBits(r.Conditions, len(t.Conditions))
	return d.solveEach(&memo.solution, p, func(fn *objectFunction) error {
		s, err := memo.sharesOf(fn)
		if err == nil {
			s.branches.addTo(r.Branches)
			s.lines.addTo(r.Lines)
			s.functions.addTo(r.Functions)
			s.conditions.addTo(r.Conditions)
		}
		return err
	})
}

func noBits(words []uint64, items int) []uint64 { return lists.Zeroed(words, (items+63)/64) }

// sharesOf is for the function that has just been solved.
func (m *reachMemo) sharesOf(fn *objectFunction) (*shares, error) {
	solved := &m.solution
	m.key = solved.AppendReach(m.key[:0])
	if s := m.known[fn][string(m.key)]; s != nil {
		return s, nil
	}
	s := &shares{}
	s.functions.add(fn.function, solved.Calls() > 0)
	for i, at := range fn.branches {
		taken := solved.Taken(&fn.Branches[i])
		if taken < 0 {
			return nil, fn.negative(&fn.Branches[i])
		}
		s.branches.add(at, taken > 0)
	}
	for i, at := range fn.lines {
		s.lines.add(at, solved.Runs(&fn.Lines[i]) > 0)
	}
	for i, at := range fn.conditions {
		s.conditions.add(at, solved.Covers(&fn.Conditions[i]))
	}
	if m.size++; m.size%mostWays == 0 {
		clear(m.known)
	}
	if m.known[fn] == nil {
		m.known[fn] = map[string]*shares{}
	}
	m.known[fn][string(m.key)] = s
	return s, nil
}

func (s *share) add(i index, reached bool) {
	if i == omitted || !reached {
		return
	}
	if n := len(*s); n == 0 || (*s)[n-1].at != i/64 {
		*s = append(*s, placedWord{at: i / 64})
	}
	(*s)[len(*s)-1].bits |= 1 << (i % 64)
}

func (s share) addTo(words []uint64) {
	for _, word := range s {
		words[word.at] |= word.bits
	}
}
