package report

import (
	"fmt"
	"io"
	"slices"

	"covpipe/internal/report/doc"
	"covpipe/internal/report/page"
	"covpipe/internal/text"
)

const (
	pageTests   = 500
	soleGoals   = 8 // shown for each chosen test
	inputWidth  = 400
	maxSettings = 500
)

// HTML writes report.html.
func (r *Report) HTML(w io.Writer) error {
	chosen := r.in.Selection.Tests
	p := page.Page{
		Title: r.title(), Headline: r.headline(), Footnote: promise,
		Tiles: r.tiles(), Measures: r.pageMeasures(), Verdicts: r.verdicts(),
		Notices: slices.Concat(r.missedSections(pageRows), r.commandSection()),
		Curve:   r.curve(),
		Chosen:  r.pageTests(), ChosenLeftOut: max(0, len(chosen)-pageTests),
		Source: r.source(),
		Gaps:   slices.Concat(r.lostSection(pageRows), r.untakenSections(pageRows), r.faultSections(pageRows)),
		Heat:   r.heatMap(), Trouble: r.troubleSections(pageRows),
		Setup: slices.Concat(r.scopeSection(pageRows), r.settingsSection()),
	}
	return p.Write(w)
}

func (r *Report) tiles() []page.Tile {
	tiles := []page.Tile{
		{Label: "Tests kept", Value: comma(len(r.in.Selection.Tests)), Note: "of " + comma(r.in.Suite.Len)},
		{
			Label: "Coverage kept", Value: keptPercent(r.goals.kept, r.goals.covered),
			Note: comma(r.goals.kept) + " of " + text.Count(r.goals.covered, r.goalNoun()),
		},
	}
	if len(r.in.Times) > 0 {
		full, reduced := r.runTimes()
		tiles = append(tiles, page.Tile{Label: "Run time", Value: duration(reduced), Note: "of " + duration(full)})
	}
	if s := r.score; s != nil {
		tiles = append(tiles, page.Tile{Label: "Faults kept", Value: comma(s.Reduced), Note: fmt.Sprintf("of %s found", comma(s.Full))})
	}
	return tiles
}

func (r *Report) pageMeasures() []page.Measure {
	bar := func(s share) page.Bar {
		return page.Bar{Percent: s.percent(), Counts: s.counts(), Share: float64(s.part) / float64(max(s.whole, 1))}
	}
	return each(r.measures(), func(m measure) page.Measure {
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
			Number: index + 1, Input: doc.Clip(ref.name, inputWidth), Source: doc.Clip(ref.source, nameWidth),
			Gain: s.Gains[rank], Covers: len(row), Traced: rank < len(r.code.traces),
			Failed: r.code.outcomes[r.in.Coverage.Class[index]].failed,
		}
		for _, goal := range row {
			if r.goals.keepers[goal] > 1 {
				continue
			}
			if test.SoleCount++; test.SoleCount <= soleGoals {
				at := r.in.Matrix.Goals.Locate(r.table, goal)
				test.Sole = append(test.Sole, page.Goal{Label: r.describeGoal(goal), File: at.File, Line: at.Line})
			}
		}
		tests = append(tests, test)
	}
	return tests
}

func (r *Report) source() page.Source {
	names := map[int]string{}
	for _, test := range slices.Concat(head(r.in.Selection.Tests, len(r.code.traces)), r.code.exampleTests()) {
		names[test] = r.tests.named[test].label()
	}
	return page.Source{
		Table: r.table, FullLines: r.code.full.Lines, ReducedLines: r.code.reduced.Lines,
		Takers: r.code.takers, Keepers: r.code.keepers, Examples: r.code.examples,
		Chosen: r.in.Selection.Tests, Traces: r.code.traces, Names: names,
	}
}

func (r *Report) settingsSection() []doc.Section {
	if len(r.in.Settings) == 0 {
		return nil
	}
	columns := []doc.Column{{Title: "Option", Kind: doc.Code}, {Title: "Value", Kind: doc.Code}}
	return []doc.Section{{Title: "Settings", Table: list(r.in.Settings, maxSettings, columns, func(s Setting) []string {
		return []string{s.Stage + "." + s.Option, doc.Clip(s.Value, proseWidth)}
	})}}
}
