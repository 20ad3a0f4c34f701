package report

import (
	"fmt"
	"slices"

	"covpipe/internal/report/doc"
	"covpipe/internal/report/page"
	"covpipe/internal/text"
)

const (
	heatColumns = 160
	heatRows    = 40 // in each band
	// heatReach keeps the sample to a large suite's start, so that naming its tests is quick.
	heatReach = 10_000
)

// heatMap shrinks the matrix to a picture: neighbouring goals share a column, and the rows are a sample.
func (r *Report) heatMap() page.HeatMap {
	m, noun := r.in.Matrix.Rows, r.goalNoun()
	width := max(1, (m.Goals()+heatColumns-1)/heatColumns)
	column, cell := "a "+noun, "A cell is filled where the test covers it."
	if width > 1 {
		column, cell = text.Count(width, noun), "The stronger a cell, the more of them the test covers."
	}
	heat := page.HeatMap{Note: "In the matrix, a row is a test and a column is " + column + ", in the order of the source. " + cell}
	for first := 0; first < m.Goals(); first += width {
		heat.Columns = append(heat.Columns, r.heatColumn(first, min(first+width, m.Goals())))
	}
	band := func(title, unit string, tests []int, total int) page.Band {
		b := page.Band{Title: title}
		if len(tests) < total {
			b.Title += fmt.Sprintf(" (%s of %s shown)", comma(len(tests)), text.Count(total, unit))
		}
		for _, test := range tests {
			b.Rows = append(b.Rows, r.heatRow(test, width, len(heat.Columns)))
		}
		return b
	}
	chosen := r.in.Selection.Tests
	others, total := r.heatSample()
	heat.Chosen = band("Chosen tests", "test", head(chosen, heatRows), len(chosen))
	heat.Others = band("Other tests, equal rows drawn once", "row", others, total)
	return heat
}

func (r *Report) heatColumn(first, end int) page.HeatColumn {
	column := page.HeatColumn{Label: r.describeGoal(uint32(first))}
	if end-first > 1 {
		column.Label = text.Count(end-first, r.goalNoun()) + " from " + column.Label
	}
	for goal := first; goal < end; goal++ {
		column.Lost = column.Lost || r.goals.fullTests[goal] > 0 && r.goals.keptTests[goal] == 0
	}
	return column
}

func (r *Report) heatRow(test, width, columns int) page.HeatRow {
	m, ref := r.in.Matrix.Rows, r.tests.named[test]
	row := page.HeatRow{Label: "Test " + ref.number() + ": " + doc.Clip(ref.label(), snippetWidth), Shares: make([]float64, columns)}
	for _, goal := range m.Row(test, nil) {
		column := int(goal) / width
		row.Shares[column] += 1 / float64(min(width, m.Goals()-column*width))
	}
	return row
}

// heatSample spreads over the distinct rows that the pick does not have.
func (r *Report) heatSample() (tests []int, total int) {
	m := r.in.Matrix.Rows
	picked := map[int]bool{}
	for _, test := range r.in.Selection.Tests {
		picked[m.Class(test)] = true
	}
	others := slices.DeleteFunc(slices.Clone(r.goals.distinct), func(test int) bool { return picked[m.Class(test)] })
	shown := min(len(others), heatRows)
	early, _ := slices.BinarySearch(others, heatReach)
	for i := range shown {
		tests = append(tests, others[i*max(early, shown)/shown])
	}
	return tests, len(others)
}
