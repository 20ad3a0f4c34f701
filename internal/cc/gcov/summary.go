package gcov

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
)

// Summary is what identifies a function across builds, and where its code is.
type Summary struct {
	Name string
	// Signature is equal for functions with the same name and flow graph, whose counters thus mean the same.
	Signature uint64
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
	graph := binary.AppendUvarint([]byte(f.name+"\x00"), uint64(f.blocks))
	for _, a := range f.arcs {
		graph = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(graph, uint64(a.from)), uint64(a.to)), uint64(a.flags))
	}
	hash := fnv.New64a()
	hash.Write(graph)
	s := Summary{Name: f.name, Signature: hash.Sum64(), Start: Place{f.file, f.line}}
	for _, r := range f.runs {
		for _, line := range r.lines {
			s.Lines = append(s.Lines, Place{r.file, int(line)})
		}
	}
	return s
}
