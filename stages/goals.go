package stages

import (
	"covpipe/internal/goal/goalset"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
)

// goalSources are the artifacts that goal sets are made from.
type goalSources struct {
	coverage  func() artifact.ScopedCoverage
	detection func() *artifact.Detection
}

func needGoalSources(p *stage.Ports) goalSources {
	return goalSources{coverage: stage.Need(p, artifact.Coverage), detection: stage.Want(p, artifact.Faults)}
}

func (s goalSources) inputs() goalset.Inputs {
	return goalset.Inputs{Table: s.coverage().Table, Faults: orZero(s.detection()).Findings}
}
