package gcov

import (
	"cmp"
	"slices"

	"covpipe/internal/cc/toolchain"
)

// graph is a function's arcs as seen from its blocks.
type graph struct {
	*function
	family toolchain.Family
	// in and out list each block's arcs, out in the order of gcov's reports.
	in, out [][]int32
	// decisionOf finds a decision by the block that it starts in.
	decisionOf map[int32]int
}

func newGraph(f *function, family toolchain.Family) *graph {
	g := &graph{function: f, family: family, decisionOf: make(map[int32]int, len(f.decisions))}
	for i, d := range f.decisions {
		g.decisionOf[d.block] = i
	}
	g.in = g.arcsByBlock(func(a arc) int32 { return a.to })
	g.out = g.arcsByBlock(func(a arc) int32 { return a.from })
	if family == toolchain.GCC {
		for _, arcs := range g.out {
			slices.SortStableFunc(arcs, func(a, b int32) int { return cmp.Compare(f.arcs[a].to, f.arcs[b].to) })
		}
	}
	return g
}

func (g *graph) arcsByBlock(end func(arc) int32) [][]int32 {
	sizes := make([]int, g.blocks)
	for _, a := range g.arcs {
		sizes[end(a)]++
	}
	lists, room := make([][]int32, g.blocks), make([]int32, len(g.arcs))
	for block, size := range sizes {
		lists[block], room = room[:0:size], room[size:]
	}
	for i, a := range g.arcs {
		lists[end(a)] = append(lists[end(a)], int32(i))
	}
	return lists
}

// blockValue is the place of a block's count among a Solution's values, which start with the arcs'.
func (g *graph) blockValue(block int32) int32 { return int32(len(g.arcs)) + block }

// appendBranches adds the arms of the decision that ends a block, if one does.
func (g *graph) appendBranches(branches []Branch, block int32, at entry) []Branch {
	arms := 0
	for _, a := range g.out[block] {
		if !g.arcs[a].is(arcFake) {
			arms++
		}
	}
	if arms < 2 {
		return branches
	}
	call := arms < len(g.out[block])
	for _, a := range g.out[block] {
		if !g.arcs[a].is(arcFake) {
			branches = append(branches, Branch{
				Place: at.Place, Apart: at.instance != shared,
				Call: call, Throw: call && !g.arcs[a].is(arcFallThrough),
				arc: a, block: g.blockValue(block),
			})
		}
	}
	return branches
}
