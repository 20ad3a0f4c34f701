package stages

import (
	"io/fs"
	"os"
	"path/filepath"

	"covpipe/stage"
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
	removes := stage.Leftovers
	if o.All {
		removes = stage.Everything
	}
	return stage.Work{Removes: removes, Run: func(c *stage.Context) error {
		return removeCounters(c.Store)
	}}
}

// removeCounters removes the files that an instrumented program leaves when it is run by hand.
func removeCounters(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".gcda" {
			return os.Remove(path)
		}
		return err
	})
}
