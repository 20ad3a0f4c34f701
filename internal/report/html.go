package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
	"covpipe/internal/report/page"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

const (
	pageTests = 500
	// The goals that only one test covers are shown up to these numbers, for one test and for all.
	soleGoals, allSoleGoals = 200, 4000
	inputWidth              = 400
)

// HTML writes report.html.
func (r *Report) HTML(w io.Writer) error {
	chosen := r.in.Selection.Tests
	p := page.Page{
		Title: r.title(), Headline: r.headline(), Footnote: r.promise(),
		Noun: r.goalNoun(), Nouns: r.goalPlural(), NameTitle: r.nameTitle(),
		Tiles: r.tiles(), Measures: r.pageMeasures(), Verdicts: r.verdicts(),
		Notices: slices.Concat(r.missedSections(pageRows), r.commandSection(), r.costlySection(2*costlyTests)),
		Chosen:  r.pageTests(), ChosenLeftOut: max(0, len(chosen)-pageTests),
		Source: r.source(), SourceNote: r.sourceNote(),
		Gaps: r.gapSections(pageRows),
		Heat: r.heatMap(), Trouble: r.troubleSections(pageRows),
		Setup: slices.Concat(r.scopeSection(), r.settingsSection()),
	}
	if !r.refuted() {
		p.Curve = new(r.curve())
	}
	for _, test := range r.tests.named {
		p.Quoted = append(p.Quoted, test.label())
	}
	return p.Write(w)
}

func (r *Report) tiles() []page.Tile {
	if r.refuted() {
		return nil
	}
	tiles := []page.Tile{
		{Label: "Tests kept", Value: comma(len(r.in.Selection.Tests)), Note: "of " + comma(r.in.Suite.Len)},
		{
			Label: "Coverage kept", Value: keptPercent(r.goals.kept, r.goals.covered),
			Note: comma(r.goals.kept) + " of " + text.Count(r.goals.covered, r.goalNoun()),
		},
	}
	if s := r.in.Selection; s.Unit == setcover.UnitBytes {
		tiles = append(tiles, page.Tile{Label: "Bytes kept", Value: comma(int(s.Cost)), Note: "of " + comma(int(r.tests.bytes))})
	}
	full, reduced := r.runTimes()
	tiles = append(tiles, page.Tile{Label: r.timeLabel(), Value: duration(reduced), Note: "of " + duration(full)})
	if s := r.mutants; s != nil {
		tiles = append(tiles, page.Tile{Label: "Mutant kills kept", Value: comma(s.Reduced), Note: "of " + comma(s.Full)})
	}
	if s := r.faults; s != nil {
		tiles = append(tiles, page.Tile{Label: "Faults kept", Value: comma(s.Reduced), Note: fmt.Sprintf("of %s found", comma(s.Full))})
	}
	return tiles
}

func (r *Report) pageMeasures() []page.Measure {
	bar := func(s share) page.Bar {
		return page.Bar{Percent: s.percent(), Counts: s.counts(), Share: float64(s.part) / float64(max(s.whole, 1))}
	}
	return lists.Map(r.measures(), func(m comparedShare) page.Measure {
		return page.Measure{Label: m.label, Full: bar(m.full), Reduced: bar(m.reduced)}
	})
}

func (r *Report) pageTests() []page.Test {
	s := r.in.Selection
	var tests []page.Test
	for rank, index := range head(s.Tests, pageTests) {
		ref := r.tests.named[index]
		row := r.in.Matrix.Rows.Row(index, nil)
		test := page.Test{
			Number: index + 1, Input: doc.Clip(ref.name, inputWidth), Source: doc.Path(ref.source),
			Gain: s.Gains[rank], Covers: len(row), Traced: rank < len(r.code.traces),
			Trouble: r.trouble(index), Held: r.heldBecause(index) != "",
		}
		for _, goal := range row {
			if r.goals.keptTests[goal] > 1 {
				continue
			}
			test.SoleCount++
			if test.SoleCount <= min(soleGoals, allSoleGoals/min(len(s.Tests), pageTests)) {
				at := r.locationOf(goal)
				test.Sole = append(test.Sole, page.Goal{Where: at.where, What: cmp.Or(at.what, at.code), Branch: r.branchOf(goal)})
			}
		}
		tests = append(tests, test)
	}
	return tests
}

// sourceNote warns where the marks are not the goals that the pick was made for.
func (r *Report) sourceNote() string {
	if r.in.Goals.Has(goalset.Branch) {
		return ""
	}
	return "A mark says whether its branch is taken at least once; the lists below have the " + r.goalPlural() + " that the pick aimed for."
}

func (r *Report) source() page.Source {
	names := map[int]string{}
	for _, test := range slices.Concat(head(r.in.Selection.Tests, len(r.code.traces)), r.code.exampleTests()) {
		names[test] = r.tests.named[test].label()
	}
	return page.Source{
		Table: r.table, FullLines: r.code.full.Lines, ReducedLines: r.code.reduced.Lines,
		FullTests: r.code.fullTests, KeptTests: r.code.keptTests, Examples: r.code.examples,
		Chosen: r.in.Selection.Tests, Traces: r.code.traces, Names: names, Survivors: r.survivors(),
	}
}
