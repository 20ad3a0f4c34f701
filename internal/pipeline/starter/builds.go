package starter

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/pathname"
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
	configure func(context.Context, *design) []string
}

// buildSystems are in order of preference. A Makefile comes late, since the others make one.
var buildSystems = []*buildSystem{
	{[]string{"CMakeLists.txt"}, cmakeFile, suite.CTest, configureCMake},
	{[]string{"meson.build"}, regexp.MustCompile(`^meson\.build$`), suite.Meson, configureMeson},
	{[]string{"configure.ac", "configure.in"}, regexp.MustCompile(`\.am$`), suite.Automake, configureAutotools},
	makeSystem,
	{[]string{"configure"}, regexp.MustCompile(`\.am$`), suite.Automake, configureAutotools},
}

var makeSystem = &buildSystem{
	[]string{"GNUmakefile", "makefile", "Makefile"}, regexp.MustCompile(`^(GNUm|M|m)akefile$|\.mk$`), "", configureMake,
}

// buildFolder finds the folder with the build file: the top, or else the best of those nearest to it.
// It returns the other folders too.
func (p *project) buildFolder() (best string, others []string) {
	ranks := map[string][]int{}
	for _, file := range p.files {
		dir := path.Dir(file)
		if !slices.ContainsFunc(buildSystems, func(b *buildSystem) bool { return slices.Contains(b.marks, path.Base(file)) }) {
			continue
		}
		if dir == "." {
			return dir, nil
		}
		// A Makefile may be for the manual.
		if r, _ := roleOf(file); r <= test && (!makeSystem.files.MatchString(path.Base(file)) || compilesCode.MatchString(p.read(file))) {
			ranks[dir] = []int{int(r), strings.Count(dir, "/")}
		}
	}
	var folders []string
	for _, dir := range slices.Sorted(maps.Keys(ranks)) {
		if !pathname.Within(dir, folders...) {
			folders = append(folders, dir)
			ranks[dir] = append(ranks[dir], -len(p.below(dir).sources))
		}
	}
	if folders == nil {
		return ".", nil
	}
	slices.SortStableFunc(folders, func(a, b string) int { return slices.Compare(ranks[a], ranks[b]) })
	return folders[0], folders[1:]
}

var compilesCode = regexp.MustCompile(`(?m)\b(CC|CXX|CFLAGS|CXXFLAGS|g?cc|clang)\b|[cg]\+\+|\.(o|c|cpp)\b|^(check|tests?)\s*:`)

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

	// runsInBuild matches the options that make the build itself run tests, by their name and their help.
	runsInBuild = regexp.MustCompile(`(?i)(\b|_)(post|after|on|during)[-_ ]?(the |each |every )?build|auto[-_]?run`)
	benchSwitch = regexp.MustCompile(`(?i)(build|with|enable)_bench(mark)?s?$`)

	cmakeFile   = regexp.MustCompile(`^CMakeLists\.txt$|\.cmake$`)
	cmakeFetch  = regexp.MustCompile(`(?i)FetchContent_Declare\s*\(\s*([\w-]+)`)
	cmakeOption = regexp.MustCompile(`(?i)option\s*\(\s*(\w+)(?:\s+"([^"]*))?`)
	mesonOption = regexp.MustCompile(`option\s*\(\s*'([\w-]+)'\s*,[^)]*?type\s*:\s*'(boolean|feature)'`)
)

func turnsTestsOn(option string) bool {
	return testSwitch.MatchString(option) && !otherSwitch.MatchString(option)
}

func configureCMake(ctx context.Context, d *design) []string {
	var args, off []string
	for _, option := range cmakeOption.FindAllStringSubmatch(d.read("CMakeLists.txt"), -1) {
		switch name := option[1]; {
		// An option that starts with RENAME_ moves one of the user's files aside, as zlib does with zconf.h.
		case mentionsTests(name) && runsInBuild.MatchString(name+" "+option[2]), benchSwitch.MatchString(name),
			strings.HasPrefix(name, "RENAME_"):
			args = addNew(args, "-D"+name+"=OFF")
		case turnsTestsOn(name):
			args, off = addNew(args, "-D"+name+"=ON"), append(off, "-D"+name+"=OFF")
		}
	}
	d.buildWith("cmake", "CMake", args)
	d.targets = d.askTargets(ctx, askCMake, cmakeTargets, args, append(off, "-DBUILD_TESTING=OFF"))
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

func configureMeson(ctx context.Context, d *design) []string {
	values := map[string][2]string{"boolean": {"true", "false"}, "feature": {"enabled", "disabled"}}
	var args, off []string
	for _, option := range mesonOption.FindAllStringSubmatch(d.read("meson.options")+d.read("meson_options.txt"), -1) {
		if set := "-D" + option[1] + "="; turnsTestsOn(option[1]) {
			args, off = append(args, set+values[option[2]][0]), append(off, set+values[option[2]][1])
		}
	}
	d.buildWith("meson", "Meson", args)
	d.targets = d.askTargets(ctx, askMeson, mesonTargets, args, off)
	return nil
}

func (d *design) buildWith(option, name string, args []string) {
	if d.folder != "." {
		name += " on " + d.folder
	}
	if args == nil {
		d.Build.set(option, scalar(d.folder))
		d.chose("Build: %s.", name)
		return
	}
	d.Build.set(option, "{source: "+scalar(d.folder)+", args: "+list(args)+"}")
	d.chose("Build: %s with %s.", name, strings.Join(args, " "))
}

func configureAutotools(_ context.Context, d *design) []string {
	// With no tests to run, `make check` only builds the test programs.
	steps := []string{"{ test -f Makefile || ./configure; }", "make check TESTS="}
	if !d.has("Makefile.am") {
		steps[1] = "make"
	}
	if d.hasObjects() {
		steps = slices.Insert(steps, 1, "make clean")
		d.buildsAnew("`make clean &&`")
	}
	if !d.has("configure") {
		steps = slices.Insert(steps, 0, "{ test -f configure || autoreconf -i; }")
	}
	for _, file := range d.files {
		if path.Base(file) == "Makefile.am" {
			d.targets = append(d.targets, automakeTargets(file, d.read(file))...)
		}
	}
	d.buildByCommand("autotools", strings.Join(steps, " && "))
	return nil
}

func (d *design) buildByCommand(name, command string) {
	if d.folder != "." {
		name += " in " + d.folder
	}
	d.Build.set("build", scalar(inFolder(d.folder, command)))
	d.chose("Build: %s.", name)
}

// buildsAnew explains the part of the build's command that replaces old objects.
func (d *design) buildsAnew(part string) {
	d.edit("What is built here has no counters, so the build starts afresh. After the first run you can remove %s.", part)
}

func (p *project) hasObjects() bool {
	return slices.ContainsFunc(p.files, func(file string) bool { return strings.HasSuffix(file, ".o") })
}
