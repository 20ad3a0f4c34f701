package page

import (
	"encoding/json"
	"fmt"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
)

// How many characters are shown.
const (
	lineWidth = 500
	nameWidth = 200
)

// fileData is one file for the viewer. It is stored by columns, some as steps
// from the value before, which brings a branch down to about 20 bytes.
type fileData struct {
	Index int    `json:"index"`
	Path  string `json:"path"`
	// Text is nil for a file that could not be read.
	Text *string `json:"text"`
	// CutAfter is the last line shown of a file that did not fit.
	CutAfter int           `json:"cutAfter"`
	Outcomes [outcomes]int `json:"outcomes"`

	Lines struct {
		IDs      steps `json:"ids"`
		Numbers  steps `json:"numbers"`
		Outcomes []int `json:"outcomes"`
	} `json:"lines"`
	Branches struct {
		IDs       steps `json:"ids"`
		Lines     steps `json:"lines"`
		Numbers   []int `json:"numbers"`
		Throws    []int `json:"throws"`
		FullTests []int `json:"fullTests"`
		KeptTests []int `json:"keptTests"`
		Functions []int `json:"functions"` // places in the file's Functions
		Examples  []int `json:"examples"`  // places in the file's Examples
	} `json:"branches"`
	Functions []string `json:"functions"`
	Examples  [][]int  `json:"examples"`

	Survivors []Survivor `json:"survivors"`
}

// steps is a list that is written as the differences between its neighbours.
type steps []int

func (s steps) MarshalJSON() ([]byte, error) {
	differences, previous := make([]int, len(s)), 0
	for i, value := range s {
		differences[i], previous = value-previous, value
	}
	return json.Marshal(differences)
}

// fit encodes as much of a file's start as has room, or returns nil.
func (s Source) fit(f file, room int) (encoded []byte, whole bool, err error) {
	lines := lists.Map(doc.SourceLines(s.Table.Files[f.index].Text), ShownLine)
	end := max(f.lastLine, len(lines), 1)
	for upTo := end; upTo > 0; upTo = min(upTo*9/10, upTo*room/len(encoded)) {
		data := s.fileData(f, lines, upTo)
		if upTo < end {
			data.CutAfter = upTo
		}
		encoded, err = json.Marshal(data)
		if err != nil || len(encoded) <= room {
			return encoded, upTo == end, err
		}
	}
	return nil, false, nil
}

func (s Source) fileData(f file, lines []string, upTo int) *fileData {
	source := s.Table.Files[f.index]
	data := &fileData{Index: f.index, Path: doc.Path(source.Path), Outcomes: f.outcomes}
	if source.Text != nil {
		data.Text = new(strings.Join(lines[:min(upTo, len(lines))], "\n"))
	}
	for _, id := range f.lines {
		if number := s.Table.Lines[id].Number; number <= upTo {
			column := &data.Lines
			column.IDs, column.Numbers = append(column.IDs, id), append(column.Numbers, number)
			column.Outcomes = append(column.Outcomes, outcome(s.FullLines[id], s.ReducedLines[id]))
		}
	}
	for _, survivor := range s.Survivors[f.index] {
		if survivor.Line <= upTo {
			data.Survivors = append(data.Survivors, survivor)
		}
	}
	s.addBranches(data, f.branches, upTo)
	return data
}

func (s Source) addBranches(data *fileData, ids []int, upTo int) {
	functions, examples := map[int]int{}, map[string]int{}
	column := &data.Branches
	for _, id := range ids {
		b := s.Table.Branches[id]
		if b.Line > upTo {
			continue
		}
		if _, known := functions[b.Function]; !known {
			functions[b.Function] = len(data.Functions)
			data.Functions = append(data.Functions, doc.Symbol(s.Table.Functions[b.Function].Name, nameWidth))
		}
		key := fmt.Sprint(s.Examples[id])
		if _, known := examples[key]; !known {
			examples[key] = len(data.Examples)
			data.Examples = append(data.Examples, append([]int{}, s.Examples[id]...))
		}
		throw := 0
		if b.Throw {
			throw = 1
		}
		column.IDs, column.Lines = append(column.IDs, id), append(column.Lines, b.Line)
		column.Numbers, column.Throws = append(column.Numbers, b.Number), append(column.Throws, throw)
		column.FullTests, column.KeptTests = append(column.FullTests, s.FullTests[id]), append(column.KeptTests, s.KeptTests[id])
		column.Functions, column.Examples = append(column.Functions, functions[b.Function]), append(column.Examples, examples[key])
	}
}

// ShownLine keeps tabs, and spells out all else that a page would hide or act on.
func ShownLine(line string) string {
	return strings.Join(lists.Map(strings.Split(line, "\t"), func(cell string) string { return doc.Clip(cell, lineWidth) }), "\t")
}
