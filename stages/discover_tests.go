package stages

import (
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

var discoverTestsStage = &stage.Stage{
	Name: "discover-tests", Version: 1,
	Summary: "List the cases of a GoogleTest, Catch2 or CTest suite.",
	Details: "It asks the built program, so it comes after `instrument`. Disabled and hidden cases are left out. " +
		"`ctest` needs a build with `cmake`.",
	Defaults: func() stage.Options { return &discoverOptions{Dir: "."} },
}

type discoverOptions struct {
	Framework suite.Form `json:"framework" validate:"required,oneof=gtest catch2 ctest" doc:"What runs the cases."`
	Filter    string     `json:"filter" doc:"Only these cases, in the framework's own syntax: a --gtest_filter, a Catch2 test spec, or a ctest -R expression."`
	Dir       string     `json:"dir" doc:"The folder in which GoogleTest and Catch2 binaries list their cases. Where the list comes from files, give run-per-test the same."`
}

func (o *discoverOptions) Bind(p *stage.Ports) stage.Work {
	program := stage.Need(p, artifact.Build)
	save := stage.Make(p, artifact.Suite)
	return stage.Work{Pinned: o.Framework == suite.CTest, Run: func(c *stage.Context) error {
		tests, err := runner.For(o.Framework).List(c, runner.Query{Program: program(), Filter: o.Filter, Dir: o.Dir})
		if err != nil {
			return discoverAdvice.add(err)
		}
		return save(c, suite.Of(o.Framework, tests))
	}}
}

var discoverAdvice = advice{
	runner.ErrNoDir:       "discover-tests.dir: %w",
	runner.ErrFilter:      "discover-tests.filter %w",
	runner.ErrBadCase:     "%w, or leave it out with discover-tests.filter",
	runner.ErrNoBinary:    "%w; set instrument.binary",
	runner.ErrWrongBinary: "%w\ncheck discover-tests.framework, and that the build makes its tests and instrument.binary names only them",
	runner.ErrNeedsCMake:  "%w; use instrument.cmake in place of instrument.sources",
	runner.ErrTestsAreOff: "%w, which may need an option such as -DBUILD_TESTING=ON in instrument.cmake.args",
}
