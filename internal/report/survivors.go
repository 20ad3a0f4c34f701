package report

import (
	"slices"
	"strings"
	"unicode/utf16"

	"covpipe/internal/mutant"
	"covpipe/internal/report/doc"
	"covpipe/internal/report/page"
	"covpipe/internal/text"
)

// editWidth is how many characters of each side of an edit are shown.
const editWidth = 60

// survivors gives, by the table's file, the mutants that no chosen test was seen to kill.
func (r *Report) survivors() map[int][]page.Survivor {
	if r.in.Mutants == nil {
		return nil
	}
	byPath := map[string][]page.Survivor{}
	chosen := func(test int) bool { return slices.Contains(r.in.Selection.Tests, test) }
	for i, m := range r.in.Mutants.Mutants {
		lost := m.Status == mutant.Killed && !slices.ContainsFunc(m.KilledBy, chosen)
		if lost || m.Status == mutant.Survived || m.Status == mutant.Unreached {
			s := survivorOf(m, r.in.Mutants.Sources[m.Path])
			s.Number, s.Status = i+1, string(m.Status)
			byPath[m.Path] = append(byPath[m.Path], s)
		}
	}
	byFile := map[int][]page.Survivor{}
	for index, file := range r.table.Files {
		byFile[index] = slices.SortedStableFunc(slices.Values(byPath[file.Path]), func(a, b page.Survivor) int { return a.Line - b.Line })
	}
	return byFile
}

// survivorOf narrows a mutant to the tokens that differ, which may stand on a later line than its start.
func survivorOf(m mutant.Mutant, source []byte) page.Survivor {
	same, removed, added := text.Difference(m.Original, m.Replacement)
	// A mark at the end of some code keeps its empty last line, and its spaces.
	const mark = "."
	before := doc.SourceLines([]byte(string(source[m.Start.Offset-m.Start.Column+1:m.Start.Offset+same]) + mark))
	lineStart := strings.TrimSuffix(before[len(before)-1], mark)
	onLine, _, _ := strings.Cut(strings.ReplaceAll(removed, "\r", "\n"), "\n")
	width := func(code string) int { return len(utf16.Encode([]rune(page.ShownLine(code)))) }
	show := func(code string) string {
		padded := text.Printable(text.Abridge(mark+code+mark, editWidth))
		return padded[len(mark) : len(padded)-len(mark)]
	}
	return page.Survivor{
		Line: m.Start.Line + len(before) - 1, From: width(lineStart), To: width(lineStart + onLine), Removed: show(removed), Added: show(added),
	}
}
