package stages

import (
	"path/filepath"

	"covpipe/internal/run/slurm"
	"covpipe/stage"
)

// slurmOptions are those of every stage whose shards can run on a cluster.
type slurmOptions struct {
	Executor string   `json:"executor" validate:"oneof=local slurm" fingerprint:"-" doc:"Run here, or on Slurm."`
	Shards   int      `json:"shards" validate:"min=1,max=1000" fingerprint:"-" doc:"For slurm: the array's tasks."`
	Sbatch   []string `json:"sbatch" fingerprint:"-" doc:"For slurm: more arguments for sbatch, one an item."`
}

var slurmDefaults = slurmOptions{Executor: "local", Shards: 8}

// submit has a job array fill the named stage's cache, which the nodes share with us.
func (o slurmOptions) submit(c *stage.Context, name string, poll func(), unfinished func() ([]int, error)) error {
	c.Status("waiting for Slurm")
	err := slurm.Run(c, slurm.Array{
		Command: c.ShardCommand, Shards: o.Shards, Extra: o.Sbatch, Dir: c.Root, LogDir: filepath.Join(c.Cache, "slurm"),
		Poll: poll, Unfinished: unfinished,
	})
	return advice{
		slurm.ErrNoSlurm: "%w, or set " + name + ".executor to local",
		slurm.ErrRefused: "%w; check " + name + ".sbatch and " + name + ".shards",
	}.add(err)
}
