package stages

import (
	"covpipe/internal/cc/build"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/cover/decode"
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

// bindReach gives the stored coverage, which says only what each test reached. With counts, it is decoded from the runs instead.
func (s goalSources) bindReach(p *stage.Ports, counts bool) func(*stage.Context) (coverage.Suite, error) {
	if !counts {
		return func(*stage.Context) (coverage.Suite, error) { return s.coverage().Suite, nil }
	}
	program, runs := stage.Need(p, artifact.Build), stage.Need(p, artifact.Runs)
	return func(c *stage.Context) (coverage.Suite, error) {
		table := s.coverage().Table
		decoder, err := coverage.Reopen(program(), s.coverage().Scope, table)
		if err != nil {
			return coverage.Suite{}, scopeAdvice.add(err)
		}
		return coverage.Suite{Table: table, Class: runs().Class, Measurements: decode.Counts(c, decoder, runs().Runs, c.Jobs)}, nil
	}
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
