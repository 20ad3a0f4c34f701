package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/coverage"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

const (
	snippetWidth   = 60
	numbersPerLine = 6
)

// gap is one function's branches on one line that no test took.
type gap []coverage.Branch

// untakenSections list the throw branches apart: few tests can be expected to take them.
func (r *Report) untakenSections(most int) []doc.Section {
	var plain, throws []coverage.Branch
	for i, branch := range r.table.Branches {
		switch {
		case r.code.takers[i] > 0:
		case branch.Throw:
			throws = append(throws, branch)
		default:
			plain = append(plain, branch)
		}
	}
	note := ""
	if len(r.in.Matrix.Unstable) > 0 {
		note = "A test takes a branch only if it does so in all of its repeats."
	}
	return slices.Concat(
		ifAny(len(plain), doc.Section{Title: "Branches that no test took", Note: note, Table: r.gapTable(plain, most)}),
		ifAny(len(throws), doc.Section{
			Title: "Throw branches that no test took",
			Note:  "Each is taken only when a call throws. With gcov-parse.exceptions: drop, they are out of scope.",
			Table: r.gapTable(throws, most),
		}))
}

func (r *Report) gapTable(branches []coverage.Branch, most int) doc.Table {
	sources := map[int][]string{}
	columns := []doc.Column{
		{Title: "Where", Kind: doc.Code}, {Title: "Branch", Kind: doc.Prose}, {Title: "Function", Kind: doc.Code}, {Title: "Code", Kind: doc.Code},
	}
	return list(gapsOf(branches), most, columns, func(g gap) []string {
		first, file := g[0], r.table.Files[g[0].File]
		if sources[first.File] == nil {
			sources[first.File] = doc.SourceLines(file.Text)
		}
		return []string{
			fmt.Sprintf("%s:%d", doc.Clip(file.Path, nameWidth), first.Line), g.numbers(),
			doc.Clip(r.table.Functions[first.Function].Name, snippetWidth), snippet(sources[first.File], first.Line),
		}
	})
}

func gapsOf(branches []coverage.Branch) []gap {
	compare := func(a, b coverage.Branch) int { return cmp.Or(a.File-b.File, a.Line-b.Line, a.Function-b.Function) }
	slices.SortStableFunc(branches, compare)
	var gaps []gap
	for start, end := 0, 0; start < len(branches); start = end {
		for end < len(branches) && compare(branches[start], branches[end]) == 0 {
			end++
		}
		gaps = append(gaps, branches[start:end])
	}
	return gaps
}

func (g gap) numbers() string {
	numbers := make([]string, len(g))
	for i, branch := range g {
		numbers[i] = strconv.Itoa(branch.Number)
	}
	return text.Some(numbers, numbersPerLine)
}

// snippet quotes a line, if the file has it: a #line directive can point anywhere.
func snippet(lines []string, number int) string {
	if number < 1 || number > len(lines) {
		return ""
	}
	return doc.Clip(strings.Join(strings.Fields(lines[number-1]), " "), snippetWidth)
}
