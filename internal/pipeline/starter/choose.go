package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// choose settles the build and the suite. Tests that people wrote come before a corpus, and generated inputs come last.
func (d *draft) choose(ctx context.Context) error {
	system := d.buildSystem()
	d.Exclude = d.outOfScope()
	defer func() {
		if len(d.Exclude) > 0 {
			d.chose("Out of scope: %s.", some(d.Exclude))
		}
	}()
	if system == nil {
		return d.chooseForLooseSources()
	}
	driven := system.declaresTests(d.project) && !system.onlyDrivesScripts(d.project)
	target, corpus := d.fuzzTarget()
	fuzzed := corpus != "" && !driven && d.framework() == nil
	if fuzzed && !system.builds(d.project, target) {
		return d.chooseForLooseSources()
	}
	commands := system.configure(ctx, d)
	switch {
	case fuzzed:
		d.reduceCorpus(target, corpus)
	case d.useFramework():
	case driven:
		d.discover(system.driver, "the build declares")
	case d.useScripts():
	case len(commands) == 1 && strings.HasPrefix(commands[0], "for ") && d.useInputFiles():
	case d.useCommands(commands), d.hasProgram() && d.useInputFiles():
	default:
		d.Suite = stage{Name: "load-tests"}
		d.Suite.set("shell", "tests.txt")
		d.edit("No tests were found. Write tests.txt with one shell command a test, or see `covpipe stages load-tests`.")
	}
	return nil
}

func (d *draft) chooseForLooseSources() error {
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
	switch {
	case d.framework() != nil:
		compile(d.paths(func(s source) bool { return s.role == test && !s.isHeader })...)
		d.useFramework()
	case corpus != "" || target != "" && len(programs)+len(tests) == 0:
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
		d.useScripts()
	default:
		compile(programs...)
		if !d.useScripts() && !d.useInputFiles() {
			d.generateInputs()
		}
	}
	return nil
}

// hasProgram reports whether the project is more than a library, and so could read input files.
func (p *project) hasProgram() bool {
	return slices.ContainsFunc(p.sources, func(s source) bool { return s.hasMain && s.role == product })
}
