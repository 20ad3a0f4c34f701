package gcov

import (
	"encoding/binary"
	"slices"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
)

// flow is the plan for working out every count of a function from its counters.
// The arcs without counters form a tree, and what enters a block leaves it, so
// the tree can be solved from its leaves inwards.
type flow struct {
	arcs, blocks, masks int
	counted             []link
	derived             []step
	// llvm is set to count as llvm-cov does, which drops the sign of a derived count and never rounds up to 100%.
	llvm bool
}

type link struct{ arc, from, to int32 }

// step derives an arc from its leaf, the end at which all other arcs are known.
type step struct {
	link
	leafIsSource bool
}

func (g *graph) planFlow() flow {
	p := flowPlanner{graph: g, seen: make([]bool, g.blocks)}
	p.flow = flow{arcs: len(g.arcs), blocks: g.blocks, masks: g.masks(), llvm: g.family == toolchain.Clang}
	for i, a := range g.arcs {
		if !a.is(arcOnTree) {
			p.flow.counted = append(p.flow.counted, link{int32(i), a.from, a.to})
		}
	}
	// The tree includes an arc from the exit back to the entry, so both are its root.
	p.seen[entryBlock] = true
	p.seen[exitBlock] = true
	p.descend(exitBlock)
	p.descend(entryBlock)
	for block, seen := range p.seen {
		if !seen {
			p.seen[block] = true
			p.descend(int32(block))
		}
	}
	return p.flow
}

type flowPlanner struct {
	*graph
	flow flow
	seen []bool
}

func (p *flowPlanner) descend(block int32) {
	for _, a := range p.in[block] {
		p.follow(a, p.arcs[a].from, true)
	}
	for _, a := range p.out[block] {
		p.follow(a, p.arcs[a].to, false)
	}
}

// follow plans an arc after all that lies beyond it. An arc that closes a
// circle in the tree stays at zero; Clang writes such arcs where it cannot place a counter.
func (p *flowPlanner) follow(index, leaf int32, leafIsSource bool) {
	a := p.arcs[index]
	if !a.is(arcOnTree) || p.seen[leaf] {
		return
	}
	p.seen[leaf] = true
	p.descend(leaf)
	p.flow.derived = append(p.flow.derived, step{link{index, a.from, a.to}, leafIsSource})
}

// Solution holds the counts of one function. Its zero value is ready for use,
// and it keeps its memory from one function to the next.
type Solution struct {
	flow *flow
	// values holds the count of each arc, then of each block.
	values []int64
	// surplus is what has entered each block and not yet left.
	surplus []int64
	masks   []uint64
	loops   loopCounter
}

// Solve replaces the counts with those of a function in one run.
func (s *Solution) Solve(l *Listing, r Record) error {
	f := &l.flow
	s.flow, s.values, s.surplus = f, lists.Zeroed(s.values, f.arcs+f.blocks), lists.Zeroed(s.surplus, f.blocks)
	s.masks = lists.Zeroed(s.masks, f.masks)
	position, arcs := uint64(0), uint64(len(f.counted))
	for data := r.counters; len(data) > 0; {
		var distance, count uint64
		distance, data = uvarint(data)
		count, data = uvarint(data)
		if distance == 0 || count == 0 || distance > arcs+uint64(f.masks)-position {
			return ErrProfile
		}
		position += distance
		if position <= arcs {
			s.carry(f.counted[position-1], int64(count))
		} else {
			s.masks[position-arcs-1] = count
		}
	}
	for _, step := range f.derived {
		count := -s.surplus[step.to]
		if step.leafIsSource {
			count = s.surplus[step.from]
		}
		if count == 0 {
			continue
		}
		if f.llvm {
			count = max(count, -count)
		}
		s.carry(step.link, count)
	}
	return nil
}

func (s *Solution) carry(l link, count int64) {
	s.values[l.arc] = count
	s.values[s.flow.arcs+int(l.from)] += count
	s.surplus[l.from] -= count
	s.surplus[l.to] += count
}

// uvarint gives zero for a number that is missing or too long.
func uvarint(data []byte) (uint64, []byte) {
	if len(data) > 0 && data[0] < 0x80 {
		return uint64(data[0]), data[1:]
	}
	value, size := binary.Uvarint(data)
	return value, data[max(size, 0):]
}

// AppendReach appends bytes that two solutions of one function share only if they reach the same arcs, lines and conditions.
func (s *Solution) AppendReach(key []byte) []byte {
	arcs, signs := s.values[:s.flow.arcs], int64(0)
	for some := range slices.Chunk(arcs, 64) {
		taken := uint64(0)
		for _, count := range some {
			signs, taken = signs|count, taken<<1|uint64(-count)>>63
		}
		key = binary.AppendUvarint(key, taken)
	}
	for _, mask := range s.masks {
		key = binary.AppendUvarint(key, mask)
	}
	if signs >= 0 {
		return append(key, 0)
	}
	// A negative count may cancel another on its line, so the counts themselves matter.
	key = append(key, 1)
	for _, count := range arcs {
		key = binary.AppendVarint(key, count)
	}
	return key
}

// Calls is how often the function was entered.
func (s *Solution) Calls() int64 { return s.values[s.flow.arcs+entryBlock] }

// Taken is how often a branch was taken. It is negative if the run left the
// function by a way that the flow graph lacks, such as a signal handler.
func (s *Solution) Taken(b *Branch) int64 { return s.values[b.arc] }

// Prints100 reports whether gcov prints "taken 100%" for a branch that was taken.
func (s *Solution) Prints100(b *Branch) bool {
	taken, reached := s.values[b.arc], s.values[b.block]
	if taken == reached || s.flow.llvm {
		return taken == reached
	}
	// GCC's gcov divides in single precision, and its halves round to even.
	percent := float32(100*float32(taken)) / float32(reached)
	return 99.5 <= percent && percent <= 100.5
}

// Runs is the function's share of a line's count.
func (s *Solution) Runs(l *Line) int64 {
	total := int64(0)
	for _, term := range l.terms {
		total += s.values[term]
	}
	if l.loops != nil {
		total += s.loops.rounds(l.loops, s.values)
	}
	return total
}
