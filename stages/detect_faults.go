package stages

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/pipeline/artifact"
	"covpipe/stage"
)

var detectFaultsStage = &stage.Stage{
	Name: "detect-faults", Version: 1,
	Summary: "Find which tests tell faulty versions of the program from the original.",
	Details: "Each version is built without coverage, and run as `run-per-test` runs the original. " +
		"Versions that do not compile, and tests whose output varies on the original, are left out and listed. " + compareDetails,
	Defaults: func() stage.Options { return &faultOptions{Compare: "auto"} },
}

type faultOptions struct {
	Versions []string     `json:"versions" validate:"required,min=1" doc:"Folders (globs) of faulty replacements for sources."`
	Compare  kill.Compare `json:"compare" validate:"oneof=auto verdict all output" doc:"What finds a fault."`
}

func (o *faultOptions) Bind(p *stage.Ports) stage.Work {
	from, save := needOriginal(p), stage.Make(p, artifact.Faults)
	return stage.Work{Pinned: true, Facts: o.facts, Run: func(c *stage.Context) error {
		versions, err := faults.FindVersions(c.Root, o.Versions)
		if err != nil {
			return fmt.Errorf("`versions`: %w", err)
		}
		for _, version := range versions {
			c.Watch(version.Files...)
		}
		detection := &artifact.Detection{Versions: versions, Compare: comparisonFor(o.Compare, from.tests().Form)}
		detection.Findings, err = faults.Detect(c, from.faultJob(c, detection))
		if err != nil {
			return advice{
				faults.ErrAllVary: "%w; keep times, addresses and random numbers out of its output, " +
					"or set `compare: output` if its exit status is noise",
			}.add(err)
		}
		return save(c, detection)
	}}
}

func (o *faultOptions) facts(_ context.Context, env stage.Env) (map[string]string, error) {
	versions, err := faults.FindVersions(env.Root, o.Versions)
	var listed []string
	for _, version := range versions {
		listed = slices.Concat(listed, []string{version.Name}, lists.Map(version.Files, env.Rel))
	}
	return map[string]string{"the versions": strings.Join(listed, ", ")}, err
}

func (from original) faultJob(c *stage.Context, d *artifact.Detection) faults.Job {
	return faults.Job{
		Program: from.program(), Versions: d.Versions, Suite: from.tests(), Settings: from.runs().Settings,
		Compare: d.Compare, Scratch: c.Scratch, Jobs: c.Jobs, Progress: c.Progress,
	}
}
