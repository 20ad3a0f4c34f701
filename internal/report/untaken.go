package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

const numbersPerLine = 6

// gap is one function's branches on one line that no test took.
type gap []indexedBranch

// indexedBranch is a branch with its place in the coverage table.
type indexedBranch struct {
	coverage.Branch
	index uint32
}

// untakenSections list the throw branches apart: few tests can be expected to take them.
func (r *Report) untakenSections(most int) []doc.Section {
	var plain, throws []indexedBranch
	for i, branch := range r.table.Branches {
		switch {
		case r.code.fullTests[i] > 0:
		case branch.Throw:
			throws = append(throws, indexedBranch{branch, uint32(i)})
		default:
			plain = append(plain, indexedBranch{branch, uint32(i)})
		}
	}
	var notes []string
	if len(r.tests.unmeasured) > 0 {
		notes = append(notes, "An unmeasured test may have taken some of these.")
	}
	if len(r.in.Matrix.Unstable) > 0 {
		notes = append(notes, "A test takes a branch only if it does so in all of its repeats.")
	}
	return slices.Concat(
		r.unreachedSections(most),
		ifAny(len(plain), doc.Section{Title: "Branches that no test took", Note: strings.Join(notes, " "), Table: r.gapTable(plain, most)}),
		ifAny(len(throws), doc.Section{
			Title: "Throw branches that no test took",
			Note:  "Each is taken only when a call throws. " + r.in.Advice.ThrowBranches,
			Table: r.gapTable(throws, most),
		}))
}

// unreachedSections list the goals that no test reached, for each set that asks for it.
func (r *Report) unreachedSections(most int) []doc.Section {
	var sections []doc.Section
	unreached := zeros(r.goals.fullTests)
	for _, set := range r.in.Goals {
		if title, goals := set.Unreached, set.Among(unreached); title != "" {
			sections = append(sections, ifAny(len(goals), doc.Section{Title: title, Table: r.goalTable(goals, nil, most)})...)
		}
	}
	return sections
}

func (r *Report) gapTable(branches []indexedBranch, most int) doc.Table {
	columns := []doc.Column{
		{Title: "Where", Kind: doc.Place}, {Title: "Branch", Kind: doc.Prose},
		{Title: "Code", Kind: doc.Code}, {Title: "Function", Kind: doc.Code},
	}
	gaps := gapsOf(branches)
	table := inJSON(list(gaps, most, columns, func(g gap) []string {
		file, line, function := &r.table.Files[g[0].File], g[0].Line, r.table.Functions[g[0].Function]
		return []string{place(file, line), g.numbers(), r.snippet(file, line), doc.Symbol(function.Name, snippetWidth)}
	}))
	table.Branches = lists.Map(head(gaps, most), func(g gap) *uint32 { return &g[0].index })
	return table
}

func gapsOf(branches []indexedBranch) []gap {
	compare := func(a, b indexedBranch) int { return cmp.Or(a.File-b.File, a.Line-b.Line, a.Function-b.Function) }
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
	return text.Some(lists.Map(g, func(b indexedBranch) string { return strconv.Itoa(b.Number) }), numbersPerLine)
}
