package stages

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/stage"
)

var discoverTestsStage = &stage.Stage{
	Name: "discover-tests", Version: 4,
	Summary: "List the cases that the project's test runner knows.",
	Details: "It asks the build on every run, so it comes after `instrument`. Disabled and hidden cases are left out. " +
		"`filter` is a `--gtest_filter`, a Catch2 test spec, a doctest `--test-case`, a `ctest -R` expression or arguments of " +
		"`meson test`; for `automake`, `make` and `custom` it is a regular expression.",
	Defaults: func() stage.Options { return &discoverOptions{Dir: ".", TimeoutMultiplier: 1} },
}

type discoverOptions struct {
	Framework framework `json:"framework" doc:"What runs the cases. With split, it is the project's own runner by default."`
	Split     bool      `json:"split" doc:"Keep every test that the project declares, and divide those that have cases, named TEST::CASE."`
	Functions []string  `json:"functions" doc:"Globs for the test functions that are cases, where split does not find them."`
	Filter    string    `json:"filter" doc:"Only these cases, in the framework's own syntax."`
	List      string    `json:"list" doc:"For custom, a shell command that prints one test's name a line."`
	Run       string    `json:"run" doc:"For custom, a shell command that runs the test whose name is {}."`
	Dir       string    `json:"dir" doc:"Where test binaries and the list command are asked. Give run-per-test the same, if it matters."`

	TimeoutMultiplier float64 `json:"timeout-multiplier" validate:"gt=0,max=1000" doc:"Scales the time limits that CTest or Meson sets."`
}

type framework suite.Form

func (framework) Choices() []string { return runner.Frameworks() }

// asksProject reports whether the list comes from whichever runner the build has.
func (o *discoverOptions) asksProject() bool {
	return o.Split && (o.Framework == "" || runner.For(suite.Form(o.Framework)).IsLibrary())
}

func (o *discoverOptions) Check() []stage.Problem {
	var p problems
	p.addIf(o.Framework == "" && !o.Split, "framework", "name what runs the cases, or set `split: true` to use the project's own runner")
	p.addIf(o.Filter != "" && o.Framework != "" && o.asksProject(), "filter",
		"with `split`, it is in the syntax of the project's runner; name that in `framework`")
	for _, glob := range o.Functions {
		p.addIf(!doublestar.ValidatePattern(glob), "functions", "%q is no glob", glob)
	}
	p.addIf(len(o.Functions) > 0 && !o.Split, "functions", "it needs `split: true`")
	if suite.Form(o.Framework) != suite.Custom {
		p.addIf(o.List != "", "list", "it applies only to `framework: custom`")
		p.addIf(o.Run != "", "run", "it applies only to `framework: custom`")
		return p
	}
	p.addIf(o.List == "" || o.Run == "", "framework", "`custom` needs `list` and `run`, as in `list: tests --list` and `run: \"tests {}\"`")
	p.addIf(o.Run != "" && !strings.Contains(o.Run, runner.NameMark), "run", "write {} where the test's name goes")
	return p
}

func (o *discoverOptions) Bind(p *stage.Ports) stage.Work {
	program := stage.Need(p, artifact.Build)
	save := stage.Make(p, artifact.Suite)
	r := runner.For(suite.Form(o.Framework))
	// Only the runner knows which files and variables decide its list.
	return stage.Work{Always: true, Pinned: r.HasPaths || o.Split, Run: func(c *stage.Context) error {
		r := r
		if o.asksProject() {
			r = runner.OfProject(program())
		}
		tests, err := r.List(c, runner.Query{
			Program: program(), Filter: o.Filter, Dir: o.Dir, List: o.List, Run: o.Run, TimeoutMultiplier: o.TimeoutMultiplier,
			Split: o.Split, Functions: o.Functions, Cache: c.Cache, Force: c.Force, Jobs: c.Jobs,
		})
		if err != nil {
			return discoverAdvice.add(err)
		}
		listed := suite.Of(r.Form, tests)
		listed.Adjusted = o.Filter != "" || o.TimeoutMultiplier != 1
		return save(c, listed)
	}}
}

var discoverAdvice = advice{
	runner.ErrNoDir:         "discover-tests.dir: %w",
	runner.ErrFilter:        "discover-tests.filter %w",
	runner.ErrBadCase:       "%w, or leave it out with discover-tests.filter",
	runner.ErrNoBinary:      "%w; set instrument.binary",
	runner.ErrWrongBinary:   "%w\ncheck discover-tests.framework, and that the build makes its tests and instrument.binary names only them",
	runner.ErrNeedsCMake:    "%w; use instrument.cmake in place of instrument.sources",
	runner.ErrNeedsMeson:    "%w; use instrument.meson",
	runner.ErrNeedsAutomake: "%w; instrument.build must run configure and make",
	runner.ErrNotBuilt:      "%w; end instrument.build with `make check TESTS=`, which builds them and runs none",
	runner.ErrTestsAreOff:   "%w, which may need an option such as -DBUILD_TESTING=ON in instrument.cmake.args",
}
