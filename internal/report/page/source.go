package page

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cover/coverage"
)

// Source is what the source viewer shows. Its lists follow the table's, and tests count from 0.
type Source struct {
	Table                   *coverage.Table
	FullLines, ReducedLines []uint64
	// FullTests and KeptTests count each branch's tests in the full and in the reduced suite.
	FullTests, KeptTests []int
	// Examples holds some of each branch's tests.
	Examples [][]int
	// Traces follow the first of the Chosen.
	Chosen []int
	Traces []Trace
	Names  map[int]string
	// Survivors holds, by the table's file, the mutants that the pick does not kill, in the order of their lines.
	Survivors map[int][]Survivor
}

// Survivor is a change to the source that no chosen test notices. Its texts are printable and short.
type Survivor struct {
	Number int `json:"number"`
	// Status is a mutant.Status. One that is killed was killed only by tests outside the pick.
	Status string `json:"status"`
	// From and To are where the removed text stands in the ShownLine, as JavaScript counts.
	Line    int    `json:"line"`
	From    int    `json:"from"`
	To      int    `json:"to"`
	Removed string `json:"removed"`
	Added   string `json:"added"`
}

// Trace is where one test went, by the table's indexes.
type Trace struct {
	Lines, Branches *bitset.BitSet
}

// sourceData is what assets/model.js reads.
type sourceData struct {
	Files        []json.RawMessage `json:"files"`
	FilesLeftOut int               `json:"filesLeftOut"`
	Chosen       int               `json:"chosen"`
	Traces       []traceData       `json:"traces"`
	Names        map[int]string    `json:"names"`
}

type traceData struct {
	Test     int    `json:"test"`
	Lines    []byte `json:"lines"`
	Branches []byte `json:"branches"`
}

// The outcomes of a line or a branch.
const (
	never = iota
	lost
	kept
	// neverThrown is counted apart from never.
	neverThrown
	outcomes
)

func outcome[N int | uint64](full, reduced N) int {
	switch {
	case reduced > 0:
		return kept
	case full > 0:
		return lost
	}
	return never
}

// encode fits the source into room bytes. Files that lost something come
// first; the one that fills the room is cut short, and the rest are counted.
func (s Source) encode(room int) ([]byte, error) {
	data := sourceData{Files: []json.RawMessage{}, Chosen: len(s.Chosen), Traces: []traceData{}, Names: s.Names}
	for rank, trace := range s.Traces {
		data.Traces = append(data.Traces, traceData{s.Chosen[rank], bytesOf(trace.Lines), bytesOf(trace.Branches)})
	}
	frame, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	room -= len(frame)
	files := s.files()
	for _, f := range files {
		encoded, whole, err := s.fit(f, room)
		if err != nil {
			return nil, err
		}
		if encoded != nil {
			data.Files = append(data.Files, encoded)
			room -= len(encoded) + len(",")
		}
		if !whole {
			break
		}
	}
	data.FilesLeftOut = len(files) - len(data.Files)
	return json.Marshal(data)
}

// file is a source file's part of the table.
type file struct {
	index           int
	lines, branches []int
	// outcomes counts the branches.
	outcomes [outcomes]int
	// lastLine is the highest line that the table cites.
	lastLine int
}

// files lists those that have code, in the order of their claim to room.
func (s Source) files() []file {
	files := make([]file, len(s.Table.Files))
	for i := range files {
		files[i].index = i
	}
	for i, line := range s.Table.Lines {
		f := &files[line.File]
		f.lines, f.lastLine = append(f.lines, i), max(f.lastLine, line.Number)
	}
	for i, branch := range s.Table.Branches {
		f := &files[branch.File]
		f.branches, f.lastLine = append(f.branches, i), max(f.lastLine, branch.Line)
		if branch.Throw && s.FullTests[i] == 0 {
			f.outcomes[neverThrown]++
		} else {
			f.outcomes[outcome(s.FullTests[i], s.KeptTests[i])]++
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return len(f.lines)+len(f.branches) == 0 })
	slices.SortStableFunc(files, func(a, b file) int {
		return cmp.Or(b.outcomes[lost]-a.outcomes[lost], b.outcomes[never]-a.outcomes[never])
	})
	return files
}

// bytesOf puts item i at bit i%8 of byte i/8.
func bytesOf(set *bitset.BitSet) []byte {
	packed := []byte{}
	for _, word := range set.Words() {
		packed = binary.LittleEndian.AppendUint64(packed, word)
	}
	return packed
}
