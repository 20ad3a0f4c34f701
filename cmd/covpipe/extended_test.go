package main

import (
	"cmp"
	"fmt"
	"os"

	"covpipe/cli"
	"covpipe/stage"
)

// extended is covpipe with three more stages, which use only what another module can.
func extended() {
	cli.Main(
		&stage.Stage{Name: "type-in", Summary: "Make these tests.", Defaults: func() stage.Options { return &typeIn{} }},
		&stage.Stage{Name: "choose", Summary: "Pick these tests.", Defaults: func() stage.Options { return &choose{} }},
		&stage.Stage{Name: cmp.Or(os.Getenv("LAST_STAGE"), "tell"), Summary: "Print it.", Defaults: func() stage.Options { return &tell{} }},
	)
}

type typeIn struct {
	Lines []string `json:"lines" doc:"The tests."`
}

func (o *typeIn) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, stage.Suite)
	return stage.Work{Run: func(c *stage.Context) error {
		return save(c, func(yield func(stage.Test, error) bool) {
			for _, line := range o.Lines {
				if !yield(stage.Test{Name: line}, nil) {
					return
				}
			}
		})
	}}
}

type choose struct {
	Tests []int `json:"tests" doc:"Their indexes."`
	K     int   `json:"k" doc:"The limit."`
}

func (o *choose) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, stage.Selection)
	return stage.Work{Run: func(c *stage.Context) error { return save(c, stage.Pick{Tests: o.Tests, K: o.K}) }}
}

type tell struct{}

func (*tell) Bind(p *stage.Ports) stage.Work {
	pick, m := stage.Need(p, stage.Selection), stage.Need(p, stage.Matrix)
	return stage.Work{Run: func(c *stage.Context) error {
		for _, test := range pick().Tests {
			fmt.Fprintf(&c.Summary, "test %d: %d of %d, failed: %v\n", test, len(m().Row(test, nil)), m().Goals(), m().Failed(test))
		}
		return nil
	}}
}
