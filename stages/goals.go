package stages

import (
	"covpipe/internal/cc/build"
	"covpipe/internal/goal/goalset"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/suite"
	"covpipe/stage"
)

// goalSources are the artifacts that goal sets are made from.
type goalSources struct {
	coverage  func() artifact.ScopedCoverage
	detection func() *artifact.Detection
	mutation  func() *artifact.Mutation
}

func needGoalSources(p *stage.Ports) goalSources {
	return goalSources{stage.Need(p, artifact.Coverage), stage.Want(p, artifact.Faults), stage.Want(p, artifact.Mutants)}
}

func (s goalSources) inputs() goalset.Inputs {
	return goalset.Inputs{Table: s.coverage().Table, Faults: orZero(s.detection()).Findings, Mutants: orZero(s.mutation()).Result}
}

// original is the program with its suite and its runs, from which faulty versions and mutants are tested.
type original struct {
	program func() *build.Program
	tests   func() suite.Suite
	runs    func() artifact.RunSet
}

func needOriginal(p *stage.Ports) original {
	return original{stage.Need(p, artifact.Build), stage.Need(p, artifact.Suite), stage.Need(p, artifact.Runs)}
}
