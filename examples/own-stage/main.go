// Command own-stage is covpipe with one more reducer.
package main

import (
	"cmp"
	"slices"

	"covpipe/cli"
	"covpipe/stage"
)

func main() { cli.Main(shortestFirst) }

var shortestFirst = &stage.Stage{
	Name: "shortest-first", Version: 1,
	Summary:  "Go from the shortest test to the longest, and keep each that adds a goal.",
	Defaults: func() stage.Options { return &options{} },
}

type options struct {
	K int `json:"k" validate:"omitempty,min=1" doc:"The most tests to keep; no limit if left out."`
}

func (o *options) Bind(p *stage.Ports) stage.Work {
	suite, matrix, save := stage.Need(p, stage.Suite), stage.Need(p, stage.Matrix), stage.Make(p, stage.Selection)
	return stage.Work{Run: func(c *stage.Context) error {
		var order []int
		var sizes []int64
		for test, err := range suite() {
			if err != nil {
				return err
			}
			order, sizes = append(order, len(order)), append(sizes, test.Size)
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
		tests := thoseThatAdd(matrix(), order)
		if o.K > 0 {
			tests = tests[:min(o.K, len(tests))]
		}
		return save(c, stage.Pick{Tests: tests, K: o.K})
	}}
}

// thoseThatAdd keeps each passing test that reaches a goal which none before it does.
func thoseThatAdd(m stage.Table, order []int) (kept []int) {
	reached := make([]bool, m.Goals())
	for _, test := range order {
		row := m.Row(test, nil)
		if m.Failed(test) || !slices.ContainsFunc(row, func(goal uint32) bool { return !reached[goal] }) {
			continue
		}
		kept = append(kept, test)
		for _, goal := range row {
			reached[goal] = true
		}
	}
	return kept
}
