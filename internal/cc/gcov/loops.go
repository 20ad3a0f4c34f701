package gcov

import (
	"slices"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
)

// loops is the part of a flow graph that lies on one line, where that part can
// go round. Each round counts as one more run of the line.
type loops struct {
	// arcs are grouped by the node that they leave; first[n] is where node n's start.
	arcs  []link
	first []int32
	// heads are the nodes that an arc leads back to. One is the lowest node of any circle.
	heads []int32
}

// findLoops returns nil if no arc among the blocks, which ascend, leads back.
func (g *graph) findLoops(blocks []int32) *loops {
	var l loops
	for from, block := range blocks {
		l.first = append(l.first, int32(len(l.arcs)))
		for _, a := range g.out[block] {
			to, within := slices.BinarySearch(blocks, g.arcs[a].to)
			// llvm-cov overlooks a block that leads straight to itself.
			if !within || to == from && g.family == toolchain.Clang {
				continue
			}
			l.arcs = append(l.arcs, link{a, int32(from), int32(to)})
			if to <= from {
				l.heads = append(l.heads, int32(to))
			}
		}
	}
	if len(l.heads) == 0 {
		return nil
	}
	slices.Sort(l.heads)
	return &loops{l.arcs, append(l.first, int32(len(l.arcs))), slices.Compact(l.heads)}
}

// loopCounter takes circles out of a flow until none is left.
type loopCounter struct {
	*loops
	left []int64 // by arc
	seen []bool  // by node
}

func (c *loopCounter) rounds(l *loops, values []int64) int64 {
	c.loops, c.left = l, c.left[:0]
	for _, a := range l.arcs {
		c.left = append(c.left, values[a.arc])
	}
	total := int64(0)
	for _, head := range l.heads {
		for {
			c.seen = lists.Zeroed(c.seen, len(l.first))
			rounds := c.drain(head, head, 1<<63-1)
			if rounds == 0 {
				break
			}
			total += rounds
		}
	}
	return total
}

// drain finds the first path from node to head, and takes from it as much as it carries, up to limit.
func (c *loopCounter) drain(node, head int32, limit int64) int64 {
	c.seen[node] = true
	for i := c.first[node]; i < c.first[node+1]; i++ {
		to := c.arcs[i].to
		if c.left[i] <= 0 || to != head && (to < head || c.seen[to]) {
			continue
		}
		rounds := min(limit, c.left[i])
		if to != head {
			rounds = c.drain(to, head, rounds)
		}
		if rounds > 0 {
			c.left[i] -= rounds
			return rounds
		}
	}
	return 0
}
