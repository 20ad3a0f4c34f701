package starter

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// target is a program or a library that a build makes.
type target struct {
	name    string
	sources []string
	// bare says that a test starts it without arguments, and optional that the options for tests bring it about.
	isProgram, installed, bare, optional bool
}

// A configuration is made in a folder that is thrown away, so all that is needed of it is printed: the targets as JSON,
// then the tests, and then the targets again with the options for tests turned off, which come first.
const (
	askCMake = `d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; trap exit TERM INT; off=$1; shift; api=$d/.cmake/api/v1
targets() { mkdir -p "$api/query" && : >"$api/query/codemodel-v2" && cmake -S . -B "$d" "$@" >&2 && cat "$api"/reply/target-*.json; }
targets "$@" || exit; printf '\0'; find "$d" -name CTestTestfile.cmake -exec cat {} +; printf '\0'
test -z "$off" || targets $off || true`
	askMeson = `d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; trap exit TERM INT; off=$1; shift
targets() { meson setup "$@" "$d" . >&2 && cat "$d/meson-info/intro-targets.json"; }
targets "$@" || exit; printf '\0'; cat "$d/meson-info/intro-tests.json"; printf '\0'
test -z "$off" || targets --reconfigure $off || true`
)

// askTargets configures the project, with args and then with off too. It returns nothing if that fails.
func (d *design) askTargets(ctx context.Context, script string, read func(listed, tests string) []target, args, off []string) []target {
	if len(d.paths(func(s source) bool { return s.hasMain || s.framework != nil })) == 0 {
		return nil
	}
	printed, err := d.ask(ctx, slices.Concat([]string{"sh", "-c", script, "sh", strings.Join(off, " ")}, args)...)
	parts := strings.Split(printed, "\x00")
	if err != nil || len(parts) != 3 {
		d.edit("The project could not be configured, so its test code is known only by name. `covpipe run` shows what is amiss.")
		return nil
	}
	targets, always := read(parts[0], parts[1]), read(parts[2], "")
	for i, t := range targets {
		targets[i].optional = always != nil && !slices.ContainsFunc(always, func(other target) bool { return other.name == t.name })
	}
	return targets
}

func cmakeTargets(listed, tests string) (targets []target) {
	type file struct{ Path string }
	for decoder := json.NewDecoder(strings.NewReader(listed)); ; {
		var t struct {
			Name, Type, NameOnDisk string
			Sources                []file
			Install                *struct{}
		}
		if decoder.Decode(&t) != nil {
			return targets
		}
		if t.Type != "UTILITY" {
			targets = append(targets, target{
				name: t.Name, sources: lists.Map(t.Sources, func(f file) string { return f.Path }),
				isProgram: t.Type == "EXECUTABLE", installed: t.Install != nil, bare: strings.Contains(tests, t.NameOnDisk+`")`),
			})
		}
	}
}

func mesonTargets(listed, tests string) (targets []target) {
	var all []struct {
		ID, Type  string
		Filename  []string
		Installed bool
		Parts     []struct{ Sources []string } `json:"target_sources"`
	}
	_ = json.Unmarshal([]byte(listed), &all) // Without targets, names decide.
	for _, t := range all {
		made := target{name: t.ID, isProgram: t.Type == "executable", installed: t.Installed}
		made.bare = made.isProgram && strings.Contains(tests, `"cmd": ["`+t.Filename[0]+`"]`)
		for _, part := range t.Parts {
			made.sources = append(made.sources, part.Sources...)
		}
		targets = append(targets, made)
	}
	return targets
}

var (
	automakeList = regexp.MustCompile(`(?m)^\s*(\w+)\s*\+?=(.*)`)
	notInName    = regexp.MustCompile(`\W`)
)

// automakeTargets reads the targets whose sources a Makefile.am names itself.
func automakeTargets(file, text string) (targets []target) {
	values := map[string][]string{}
	for _, list := range automakeList.FindAllStringSubmatch(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(text), -1) {
		values[list[1]] = append(values[list[1]], strings.Fields(list[2])...)
	}
	for variable, names := range values {
		where, kind, _ := strings.Cut(variable, "_")
		if kind != "PROGRAMS" && !strings.HasSuffix(kind, "LIBRARIES") {
			continue
		}
		for _, name := range names {
			sources := values[notInName.ReplaceAllString(name, "_")+"_SOURCES"]
			if sources == nil {
				sources = []string{name + ".c"}
			}
			targets = append(targets, target{
				name: name, sources: lists.Map(sources, func(source string) string { return path.Join(path.Dir(file), source) }),
				isProgram: kind == "PROGRAMS", installed: where != "noinst", bare: slices.Contains(values["TESTS"], name), optional: where == "check",
			})
		}
	}
	return targets
}

// endsInTest matches words that have nothing to do with tests.
var endsInTest = regexp.MustCompile(`(?i)(la|con|at|pro|de|fas|shor|grea)test`)

func mentionsTests(name string) bool {
	return strings.Contains(strings.ToLower(endsInTest.ReplaceAllString(name, "")), "test")
}

// markTestCode finds the sources that only test programs hold, and those that merely have the name of one.
func (p *project) markTestCode(targets []target) {
	ofTests, ofProduct := p.holders(targets)
	isUnit := func(s source) bool { return s.role == product && !s.isHeader && !s.hasMain }
	hasProduct := slices.ContainsFunc(p.sources, func(s source) bool { return s.role == product && ofProduct[s.path] })
	hasUnits := slices.ContainsFunc(p.sources, isUnit)
	for i, s := range p.sources {
		switch {
		case s.role == test && s.group == s.path && ofProduct[s.path] && !s.hasMain && s.framework == nil:
			p.sources[i].role = product
		case s.role != product || s.isHeader:
		// Without a product of its own, a build compiles the code under test into its test programs.
		case ofTests[s.path] && !ofProduct[s.path] && (hasProduct || s.hasMain), s.hasMain && hasUnits && mentionsTests(s.path):
			p.sources[i].role = test
		}
	}
	if hasProduct {
		p.widenTestCode()
	}
	p.mains = p.paths(func(s source) bool { return s.hasMain && s.role == product })
}

// holders tells the sources of the targets for tests from those of the others.
func (p *project) holders(targets []target) (ofTests, ofProduct map[string]bool) {
	ofTests, ofProduct = map[string]bool{}, map[string]bool{}
	isTest := map[string]bool{}
	for _, s := range p.sources {
		isTest[s.path] = s.role == test && (s.hasMain || s.framework != nil)
	}
	for _, t := range targets {
		holdsTests := slices.ContainsFunc(t.sources, func(file string) bool { return isTest[file] })
		held := ofProduct
		if t.optional || (t.isProgram || !t.installed) && mentionsTests(t.name) ||
			t.isProgram && (holdsTests || t.bare && !t.installed && len(targets) > 1) {
			held = ofTests
		}
		for _, file := range t.sources {
			held[file] = true
		}
	}
	return ofTests, ofProduct
}

// widenTestCode takes a whole folder, with its headers, where all that is compiled there is test code.
func (p *project) widenTestCode() {
	mixed, folders := map[string]bool{".": true}, map[string]bool{}
	for _, s := range p.sources {
		for dir := path.Dir(s.path); s.role == product && !s.isHeader && !mixed[dir]; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	for _, s := range p.sources {
		if dir := path.Dir(s.path); s.role == test && s.group == s.path && !s.isHeader && !mixed[dir] {
			folders[dir] = true
		}
	}
	for i, s := range p.sources {
		if dir := path.Dir(s.path); folders[dir] && s.group == s.path {
			p.sources[i].role, p.sources[i].group = test, dir
		}
	}
}

// rebase spells the sources of targets, which were found in a folder of the project, from its top.
func (p *project) rebase(folder string, targets []target) []target {
	root := pathname.Resolved(p.root)
	for _, t := range targets {
		for i, file := range t.sources {
			t.sources[i] = pathname.Rel(root, pathname.Resolved(pathname.Abs(path.Join(root, folder), file)))
		}
	}
	return targets
}
