package stages

import (
	"path/filepath"

	"covpipe/internal/pipeline/stage"
	"covpipe/internal/run/measure"
	"covpipe/internal/run/slurm"
)

// runOnSlurm has a job array fill the session's cache, which the nodes share with us.
func (o *runOptions) runOnSlurm(c *stage.Context, session *measure.Session) error {
	// Stored results are no progress: they would swell the rate.
	total := session.Missing(measure.Shard{})
	c.Status("waiting for Slurm")
	return slurm.Run(c, slurm.Array{
		Command: c.ShardCommand, Shards: o.Shards, Extra: o.Sbatch, Dir: c.Root, LogDir: filepath.Join(c.Cache, "slurm"),
		Poll: func() {
			// Unfinished reports the error, if it lasts.
			if session.Refresh() == nil {
				c.Progress(total-session.Missing(measure.Shard{}), total)
			}
		},
		Unfinished: func() ([]int, error) { return session.Unfinished(o.Shards) },
	})
}
