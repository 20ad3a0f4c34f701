package starter

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// buildSystem is a way in which projects are built.
type buildSystem struct {
	// marks are the files that show it at the top of a project, and files matches the names of all its files.
	marks []string
	files *regexp.Regexp
	// driver, if set, runs the tests that the build declares.
	driver suite.Form
	// configure sets the options of the build. It returns the commands that run tests, if only the build knows them.
	configure func(context.Context, *draft) []string
}

// buildSystems are in order of preference. A Makefile comes last, since the others make one.
var buildSystems = []*buildSystem{
	{[]string{"CMakeLists.txt"}, cmakeFile, suite.CTest, configureCMake},
	{[]string{"meson.build"}, regexp.MustCompile(`^meson\.build$`), suite.Meson, configureMeson},
	{[]string{"configure.ac", "configure.in"}, regexp.MustCompile(`\.am$`), suite.Automake, configureAutotools},
	makeSystem,
}

var makeSystem = &buildSystem{
	[]string{"GNUmakefile", "makefile", "Makefile"}, regexp.MustCompile(`^(GNUm|M|m)akefile$|\.mk$`), "", configureMake,
}

// buildSystem prefers one that declares tests, since a project may keep a second only to install itself.
// It is nil for loose sources.
func (p *project) buildSystem() (first *buildSystem) {
	for _, system := range buildSystems {
		switch {
		case !p.has(system.marks...):
		case system.declaresTests(p), system == makeSystem && p.framework() == nil && p.makeRunsTests():
			return system
		case first == nil:
			first = system
		}
	}
	return first
}

func (b *buildSystem) declaresTests(p *project) bool {
	return p.anyFile(b.files, func(file, text string) bool { return runner.For(b.driver).UsedBy(file, []byte(text)) })
}

var loneScript = regexp.MustCompile(`(?m)^TESTS\s*=[ \t]*[\w./-]+\.(sh|test)\s*$`)

// onlyDrivesScripts reports whether the build's one test is a script that runs a folder of other scripts.
func (b *buildSystem) onlyDrivesScripts(p *project) bool {
	return p.anyFile(b.files, func(_, text string) bool { return loneScript.MatchString(text) }) &&
		p.largestTestSet(scriptName.MatchString).isSuite()
}

func (b *buildSystem) builds(p *project, source string) bool {
	return p.anyFile(b.files, func(_, text string) bool { return strings.Contains(text, stem(source)) })
}

var (
	// testSwitch matches the names of options such as BUILD_TESTING and JSON_BuildTests.
	testSwitch  = regexp.MustCompile(`(?i)(^|[-_]|build|enable|unit)test(s|ing)?([-_]enabled?)?$`)
	otherSwitch = regexp.MustCompile(`(?i)(^|[-_])(no|without|omit|exclude|skip|disable|system|install|` +
		`fuzz\w*|bench\w*|perf\w*|cuda|valgrind|run)([-_]|$)`)

	cmakeFile   = regexp.MustCompile(`^CMakeLists\.txt$|\.cmake$`)
	cmakeFetch  = regexp.MustCompile(`(?i)FetchContent_Declare\s*\(\s*([\w-]+)`)
	cmakeOption = regexp.MustCompile(`(?i)option\s*\(\s*(\w+)`)
	mesonOption = regexp.MustCompile(`option\s*\(\s*'([\w-]+)'\s*,[^)]*?type\s*:\s*'(boolean|feature)'`)
)

func turnsTestsOn(option string) bool {
	return testSwitch.MatchString(option) && !otherSwitch.MatchString(option)
}

func configureCMake(_ context.Context, d *draft) []string {
	var args []string
	for _, option := range cmakeOption.FindAllStringSubmatch(d.read("CMakeLists.txt"), -1) {
		switch name := option[1]; {
		case turnsTestsOn(name):
			args = addNew(args, "-D"+name+"=ON")
		case strings.HasPrefix(name, "RENAME_"):
			// Such an option moves one of the user's files aside, as zlib does with zconf.h.
			args = addNew(args, "-D"+name+"=OFF")
		}
	}
	d.buildWith("cmake", "CMake", args)
	if d.anyFile(cmakeFile, fetchesLibrary) {
		d.Exclude = append(d.Exclude, "**/_deps/**")
	}
	return nil
}

// fetchesLibrary leaves aside the test frameworks, whose code is out of scope by itself.
func fetchesLibrary(_, text string) bool {
	return slices.ContainsFunc(cmakeFetch.FindAllStringSubmatch(text, -1), func(fetch []string) bool {
		return !runner.OwnsSource("_deps/" + strings.ToLower(fetch[1]) + "-src/a.c")
	})
}

func configureMeson(_ context.Context, d *draft) []string {
	on := map[string]string{"boolean": "true", "feature": "enabled"}
	var args []string
	for _, option := range mesonOption.FindAllStringSubmatch(d.read("meson.options")+d.read("meson_options.txt"), -1) {
		if turnsTestsOn(option[1]) {
			args = append(args, "-D"+option[1]+"="+on[option[2]])
		}
	}
	d.buildWith("meson", "Meson", args)
	return nil
}

func (d *draft) buildWith(option, name string, args []string) {
	if args == nil {
		d.Build.set(option, ".")
		d.chose("Build: %s, in covpipe's own folder.", name)
		return
	}
	d.Build.set(option, "{source: ., args: "+list(args)+"}")
	d.chose("Build: %s with %s, in covpipe's own folder.", name, strings.Join(args, " "))
}

func configureAutotools(_ context.Context, d *draft) []string {
	// With no tests to run, `make check` only builds the test programs.
	steps := []string{"{ test -f Makefile || ./configure; }", "make check TESTS="}
	if d.hasObjects() {
		steps = slices.Insert(steps, 1, "make clean")
		d.buildsAnew("`make clean &&`")
	}
	if !d.has("configure") {
		steps = slices.Insert(steps, 0, "{ test -f configure || autoreconf -i; }")
	}
	d.buildByCommand("autotools", strings.Join(steps, " && "))
	return nil
}

// buildByCommand builds in the user's tree.
func (d *draft) buildByCommand(name, command string) {
	d.Build.set("build", scalar(command))
	d.chose("Build: %s, in this folder.", name)
}

// buildsAnew explains the part of the build's command that replaces old objects.
func (d *draft) buildsAnew(part string) {
	d.edit("What is built here has no counters, so the build starts afresh. After the first run you can remove %s.", part)
}

func (p *project) hasObjects() bool {
	return slices.ContainsFunc(p.files, func(file string) bool { return strings.HasSuffix(file, ".o") })
}
