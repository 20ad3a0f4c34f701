// Package mutation writes mutants in the mutation-testing-report-schema, which
// Stryker and Mull write and their viewers read.
package mutation

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strconv"
	"unicode/utf16"

	"covpipe/internal/lists"
	"covpipe/internal/mutant"
)

type report struct {
	SchemaVersion string              `json:"schemaVersion"`
	Thresholds    thresholds          `json:"thresholds"`
	Framework     framework           `json:"framework"`
	Files         map[string]*file    `json:"files"`
	TestFiles     map[string]testFile `json:"testFiles"`
}

// thresholds are the scores at which a viewer changes its colours.
type thresholds struct {
	High int `json:"high"`
	Low  int `json:"low"`
}

type framework struct {
	Name string `json:"name"`
}

type file struct {
	Language string  `json:"language"`
	Source   string  `json:"source"`
	Mutants  []entry `json:"mutants"`
}

type entry struct {
	ID          string   `json:"id"`
	Operator    string   `json:"mutatorName"`
	Replacement string   `json:"replacement"`
	Location    location `json:"location"`
	Status      string   `json:"status"`
	KilledBy    []string `json:"killedBy,omitempty"`
}

type location struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

type testFile struct {
	Tests []test `json:"tests"`
}

type test struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

var statuses = map[mutant.Status]string{
	mutant.Killed: "Killed", mutant.Survived: "Survived", mutant.Unreached: "NoCoverage",
	mutant.Undecided: "Pending", mutant.Invalid: "CompileError",
}

// Write writes the mutants. killers lists the tests that kill any, and name gives their names.
// The ids of mutants and of tests are their numbers, from 1.
func Write(w io.Writer, result *mutant.Result, killers []int, name func(test int) string) error {
	id := func(index int) string { return strconv.Itoa(index + 1) }
	tests := lists.Map(killers, func(index int) test { return test{id(index), name(index)} })
	files := map[string]*file{}
	for i, m := range result.Mutants {
		source := result.Sources[m.Path]
		if files[m.Path] == nil {
			files[m.Path] = &file{Language: language(m.Path), Source: string(source)}
		}
		e := entry{
			ID: id(i), Operator: m.Operator, Replacement: m.Replacement, Status: statuses[m.Status],
			Location: location{positionIn(source, m.Start), positionIn(source, m.End)}, KilledBy: lists.Map(m.KilledBy, id),
		}
		if m.TimedOut {
			e.Status = "Timeout"
		}
		files[m.Path].Mutants = append(files[m.Path].Mutants, e)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report{
		SchemaVersion: "2", Thresholds: thresholds{High: 80, Low: 60}, Framework: framework{"covpipe"},
		Files: files, TestFiles: map[string]testFile{"": {tests}},
	})
}

func language(path string) string {
	if filepath.Ext(path) == ".c" {
		return "c"
	}
	return "cpp"
}

// positionIn counts columns in UTF-16 units and not in bytes, since the viewers are written in JavaScript.
func positionIn(source []byte, p mutant.Position) position {
	before := source[p.Offset-(p.Column-1) : p.Offset]
	return position{Line: p.Line, Column: 1 + len(utf16.Encode([]rune(string(before))))}
}
