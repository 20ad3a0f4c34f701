package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/suite"
)

// choose settles the build and the suite. Tests that people wrote come before a corpus, and generated inputs come last.
func (d *design) choose(ctx context.Context) error {
	folder, others := d.buildFolder()
	built := d.below(folder)
	system := built.buildSystem()
	if system == nil {
		return d.chooseForLooseSources()
	}
	driven := system.declaresTests(built) && !system.onlyDrivesScripts(built)
	target, corpus := d.fuzzTarget()
	fuzzed := corpus != nil && !driven && d.framework() == nil
	if fuzzed && !system.builds(built, target) {
		return d.chooseForLooseSources()
	}
	commands := d.configure(ctx, system, folder, built)
	if len(others) > 0 {
		d.edit("There are other build files, in %s. Run init in the folder of one to use that.", some(others))
	}
	scripts, inputs := d.testScripts(), d.inputFiles()
	onlyLoops := len(commands) == 1 && strings.HasPrefix(commands[0], "for ")
	switch {
	case fuzzed:
		d.reduceCorpus(target, corpus)
	case driven:
		d.discover(system.driver, "those that "+string(system.driver)+" runs")
	case d.framework() != nil:
		d.useFramework()
	case scripts.isSuite():
		d.useScripts(scripts)
	case inputs.isSuite() && (onlyLoops || len(commands) == 0 && d.mains != nil):
		d.useInputFiles(inputs)
	case len(commands) > 0:
		d.discover(suite.Make, some(commands))
	default:
		d.Suite = stage{Name: "load-tests"}
		d.Suite.set("shell", "tests.txt")
		d.edit("No tests were found. Write tests.txt with one shell command a test, or see `covpipe stages load-tests`.")
	}
	return nil
}

// configure sets up the build, which sees only the project in its own folder.
func (d *design) configure(ctx context.Context, system *buildSystem, folder string, built *project) (commands []string) {
	whole := d.project
	d.project, d.folder = built, folder
	commands = system.configure(ctx, d)
	d.project = whole
	d.markTestCode(d.rebase(folder, d.targets))
	if missing := d.missingSubmodules(); missing != nil {
		d.edit("The build may need `git submodule update --init`, for %s.", some(missing))
	}
	return commands
}

func (d *design) chooseForLooseSources() error {
	isUnit := func(s source) bool { return !s.isHeader && !s.hasMain && !s.isFuzzTarget }
	library := d.paths(func(s source) bool { return isUnit(s) && (s.role == product || s.role == vendored && d.uses(s)) })
	compile := func(files ...string) {
		files = slices.Concat(files, library)
		d.compile(files, files)
		d.chose("Build: %s.", some(files))
	}
	programs := d.paths(func(s source) bool { return s.hasMain && s.role == product && !s.isFuzzTarget })
	tests := d.paths(func(s source) bool { return s.hasMain && s.role == test && !s.isFuzzTarget })
	target, corpus := d.fuzzTarget()
	scripts, inputs := d.testScripts(), d.inputFiles()
	switch {
	case d.framework() != nil:
		compile(d.paths(func(s source) bool { return s.role == test && !s.isHeader })...)
		d.useFramework()
	case corpus != nil || target != "" && len(programs)+len(tests) == 0:
		compile(target)
		d.reduceCorpus(target, corpus)
	case len(tests) > 1 || len(tests) == 1 && len(programs) == 0:
		helpers := d.paths(func(s source) bool { return isUnit(s) && s.role == test })
		d.useCommands(d.compileEach(tests, slices.Concat(helpers, library)))
	case len(programs) == 0:
		return errors.New("no source here has a main function or a known test framework, and there is no build file; " +
			"name the program's sources, as in `covpipe init p.cpp`")
	case len(programs) > 1:
		return fmt.Errorf("there are several programs here (%s); name the sources of one, as in `covpipe init p.cpp`", some(programs))
	case d.scriptsGivePathOf(programs[0]):
		d.compileInPlace(programs[0], library)
		d.useScripts(scripts)
	case scripts.isSuite():
		compile(programs...)
		d.useScripts(scripts)
	case inputs.isSuite():
		compile(programs...)
		d.useInputFiles(inputs)
	default:
		compile(programs...)
		d.generateInputs()
	}
	return nil
}
