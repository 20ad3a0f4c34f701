package gcov

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"covpipe/internal/cc/toolchain"
)

// Unwanted takes the place of a file's number where the caller has no use for the file.
const Unwanted = -1

// Place is a line of a file. Files go by the caller's numbers.
type Place struct{ File, Line int }

// Listing is what gcov reports of one function in the wanted files.
type Listing struct {
	// Function is its place in the notes, which a Record cites.
	Function int
	Name     string
	// Start may be in an unwanted file, if wanted code was inlined into the function.
	Start Place
	// Instance is set if other functions start on the same line. GCC's gcov then lists the lines of each apart.
	Instance   bool
	Branches   []Branch
	Lines      []Line
	Conditions []Condition
	// Shape is equal for functions with the same flow graph and the same places of branches.
	Shape [sha256.Size]byte

	flow flow
}

// Branch is one arm of a decision.
type Branch struct {
	Place
	// Call marks both arms of a call that may throw, and Throw the one that throws.
	Call, Throw bool
	// Apart is set if gcov lists the branch under its instance, and not under the file.
	Apart bool

	arc, block int32 // among a Solution's values
}

// Line is a line that a function has code on.
type Line struct {
	Place

	terms []int32 // the values that add up to its count
	loops *loops
}

// entry is a line of gcov's report. It belongs to one instance, or is shared by
// all the functions that have code on the line.
type entry struct {
	Place
	instance int
}

const shared = -1

// mention ties a block to a line.
type mention struct {
	entry
	block int32
	// owns is set if the line is counted by the arcs into the block, and decides is set if the line has the block's branches.
	owns, decides bool
}

// List lays out the object's functions as the family's gcov does. The caller
// numbers the files: files[i] stands for n.Files[i], and is equal for two names
// of one file. Functions without code in a wanted file are left out.
func (n *Notes) List(family toolchain.Family, files []int) []Listing {
	listings := n.wanted(family, files)
	mentions := make([][]mention, len(listings))
	owned := map[entry]bool{}
	for i := range listings {
		f := &n.functions[listings[i].Function]
		if family == toolchain.Clang {
			mentions[i] = f.llvmMentions(files)
		} else {
			mentions[i] = f.gccMentions(&listings[i], files)
		}
		for _, m := range mentions[i] {
			if m.owns {
				owned[m.entry] = true
			}
		}
	}
	for i := range listings {
		listings[i].fill(newGraph(&n.functions[listings[i].Function], family), mentions[i], owned)
	}
	return listings
}

func (n *Notes) wanted(family toolchain.Family, files []int) []Listing {
	var listings []Listing
	starts := map[Place]int{}
	listed := func(f *function) bool { return !f.artificial }
	if family == toolchain.Clang {
		listed = n.llvmLists()
	}
	for i := range n.functions {
		f := &n.functions[i]
		if !listed(f) {
			continue
		}
		if files[f.file] != Unwanted || slices.ContainsFunc(f.runs, func(r run) bool { return files[r.file] != Unwanted }) {
			start := Place{files[f.file], f.line}
			listings = append(listings, Listing{Function: i, Name: f.name, Start: start})
			starts[start]++
		}
	}
	for i := range listings {
		l := &listings[i]
		l.Instance = family == toolchain.GCC && l.Start.File != Unwanted && starts[l.Start] > 1
	}
	return listings
}

// llvmLists tells which functions llvm-cov lists. Implicit members have no lines,
// and it overlooks them after a file's last line with code.
func (n *Notes) llvmLists() func(*function) bool {
	lastLines := make([]int, len(n.Files))
	for i := range n.functions {
		for _, r := range n.functions[i].runs {
			for _, line := range r.lines {
				lastLines[r.file] = max(lastLines[r.file], int(line))
			}
		}
	}
	return func(f *function) bool { return f.line <= lastLines[f.file] || len(f.runs) > 0 }
}

// gccMentions gives a block to the highest line of each of its runs. The entry
// and the highest-numbered block go to no line.
func (f *function) gccMentions(l *Listing, files []int) []mention {
	var mentions []mention
	highest := mention{block: -1}
	for _, r := range f.runs {
		for _, line := range slices.Sorted(slices.Values(r.lines)) {
			at := entry{Place{files[r.file], int(line)}, shared}
			if l.Instance && at.File == l.Start.File && f.line <= at.Line && at.Line <= f.endLine {
				at.instance = l.Function
			}
			highest = mention{entry: at, block: r.block}
			mentions = append(mentions, highest)
		}
		// A run without lines repeats the line before it.
		if highest.block == r.block && r.block != entryBlock && int(r.block) != f.blocks-1 {
			mentions = append(mentions, mention{entry: highest.entry, block: r.block, owns: true, decides: true})
		}
	}
	return mentions
}

// llvmMentions gives a block to all its lines, and its branches to the last,
// once for each time that the block names that line.
func (f *function) llvmMentions(files []int) []mention {
	var mentions []mention
	for _, r := range f.runs {
		for _, line := range r.lines {
			at := entry{Place{files[r.file], int(line)}, shared}
			mentions = append(mentions, mention{entry: at, block: r.block, owns: true, decides: line == r.lines[len(r.lines)-1]})
		}
	}
	return mentions
}

func (l *Listing) fill(g *graph, mentions []mention, owned map[entry]bool) {
	mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.File == Unwanted })
	slices.SortStableFunc(mentions, func(a, b mention) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.block, b.block))
	})
	for len(mentions) > 0 {
		at, size := mentions[0].entry, 0
		for ; size < len(mentions) && mentions[size].entry == at; size++ {
			if mentions[size].decides {
				l.Branches = g.appendBranches(l.Branches, mentions[size].block, at)
				l.Conditions = g.appendConditions(l.Conditions, mentions[size].block, at)
			}
		}
		l.Lines = append(l.Lines, g.planLine(mentions[:size], owned[at]))
		mentions = mentions[size:]
	}
	l.flow, l.Shape = g.planFlow(), g.shape(l.Branches)
}

// planLine counts a line by the arcs into the blocks that it owns, plus the
// rounds among them. If no function gives it a block, it is the sum of the blocks that pass over it.
func (g *graph) planLine(mentions []mention, owned bool) Line {
	line := Line{Place: mentions[0].Place}
	var blocks []int32
	for _, m := range mentions {
		if m.owns {
			blocks = append(blocks, m.block)
		}
		if !owned || m.owns && m.block == entryBlock {
			line.terms = append(line.terms, g.blockValue(m.block))
		}
	}
	for _, block := range blocks {
		for _, a := range g.in[block] {
			if _, within := slices.BinarySearch(blocks, g.arcs[a].from); !within {
				line.terms = append(line.terms, a)
			}
		}
	}
	line.loops = g.findLoops(slices.Compact(blocks))
	return line
}

func (g *graph) shape(branches []Branch) [sha256.Size]byte {
	var data []byte
	add := func(numbers ...int) {
		for _, number := range numbers {
			data = binary.AppendVarint(data, int64(number))
		}
	}
	add(len(g.arcs))
	for _, a := range g.arcs {
		add(int(a.from), int(a.to), int(a.flags&(arcFake|arcFallThrough)))
	}
	for _, b := range branches {
		add(b.File, b.Line, int(b.arc))
	}
	return sha256.Sum256(data)
}
