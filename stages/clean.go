package stages

import (
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/run/process"
)

var cleanStage = &stage.Stage{
	Name: "clean", Version: 1,
	Summary: "Remove what earlier runs left behind.",
	Details: "That is: scratch files and stray counters in the workdir, and published files that are no longer current. " +
		"It never touches a file that covpipe did not write.",
	Defaults: func() stage.Options { return &cleanOptions{} },
}

type cleanOptions struct {
	All bool `json:"all" doc:"Remove the cache and all published files too, so that every stage runs again."`
}

func (o *cleanOptions) Bind(*stage.Ports) stage.Work {
	return stage.Work{Tidies: true, Wipes: o.All, Run: func(c *stage.Context) error {
		process.Sweep()
		return c.Clean(o.All)
	}}
}
