package page

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// shades is how many strengths a cell can have beyond empty.
const shades = 8

// HeatMap is a picture of the matrix.
type HeatMap struct {
	Note           string
	Columns        []HeatColumn
	Chosen, Others Band
}

// HeatColumn is one goal, or a run of them.
type HeatColumn struct {
	Label string `json:"label"`
	// Lost says that the reduction lost a goal here.
	Lost bool `json:"lost"`
}

// Band is a group of rows.
type Band struct {
	Title string
	Rows  []HeatRow
}

// HeatRow is a test, with the share of each column that it covers.
type HeatRow struct {
	Label  string
	Shares []float64
}

// Shade is all the cells of one strength, as an SVG path with a unit square to a cell.
type Shade struct {
	Opacity float64
	Path    string
}

// Width is the number of columns.
func (b Band) Width() int { return len(b.Rows[0].Shares) }

// Shades draws the band, with its largest share at full strength. The least
// share shows, so that only an empty cell looks empty.
func (b Band) Shades() []Shade {
	peak := 0.0
	for _, row := range b.Rows {
		peak = max(peak, slices.Max(row.Shares))
	}
	var paths [shades + 1]strings.Builder
	for y, row := range b.Rows {
		for x, share := range row.Shares {
			if share > 0 {
				fmt.Fprintf(&paths[int(max(1, math.Round(share/peak*shades)))], "M%d.06 %d.08h.88v.84h-.88z", x, y)
			}
		}
	}
	var drawn []Shade
	for level := range paths {
		if paths[level].Len() > 0 {
			drawn = append(drawn, Shade{Opacity: float64(level) / shades, Path: paths[level].String()})
		}
	}
	return drawn
}
