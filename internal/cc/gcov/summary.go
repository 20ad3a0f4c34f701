package gcov

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
)

// Summary is what identifies a function across builds, and where its code is.
type Summary struct {
	Name string
	// Signature is equal for functions with the same flow graph, whose counters thus mean the same.
	Signature uint64
	// Hidden marks a function that the compiler made up and gcov does not list, and Decides one with a branch other than for an exception.
	Hidden, Decides bool
	// Start and Lines go by the numbers of Notes.Files.
	Start Place
	Lines []Place
}

// Summaries yields every function with the place that a Record cites, even those that gcov does not list.
func (n *Notes) Summaries() iter.Seq2[int, Summary] {
	return func(yield func(int, Summary) bool) {
		for i := range n.functions {
			if !yield(i, n.functions[i].summary()) {
				return
			}
		}
	}
}

func (f *function) summary() Summary {
	graph := binary.AppendUvarint(nil, uint64(f.blocks))
	arms, calls := make([]int, f.blocks), make([]bool, f.blocks)
	for _, a := range f.arcs {
		arms[a.from], calls[a.from] = arms[a.from]+1, calls[a.from] || a.is(arcFake)
		graph = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(graph, uint64(a.from)), uint64(a.to)), uint64(a.flags))
	}
	hash := fnv.New64a()
	hash.Write(graph)
	s := Summary{Name: f.name, Signature: hash.Sum64(), Hidden: f.artificial, Start: Place{f.file, f.line}}
	for block, count := range arms {
		s.Decides = s.Decides || count > 1 && !calls[block]
	}
	for _, r := range f.runs {
		for _, line := range r.lines {
			s.Lines = append(s.Lines, Place{r.file, int(line)})
		}
	}
	return s
}
