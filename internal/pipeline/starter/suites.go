package starter

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// framework is the one that most of the project's tests include, or nil.
func (p *project) framework() (commonest *runner.Runner) {
	users := map[*runner.Runner]int{}
	for _, s := range p.sources {
		if r := s.framework; r != nil && s.role == test {
			users[r]++
			if users[r] > users[commonest] {
				commonest = r
			}
		}
	}
	return commonest
}

func (d *design) useFramework() {
	d.discover(d.framework().Form, "the test programs, which use "+string(d.framework().Form))
}

func (d *design) discover(form suite.Form, tests string) {
	d.Suite = stage{Name: "discover-tests"}
	d.Suite.set("framework", string(form))
	d.Suite.set("split", "true")
	d.chose("Tests, split into their cases: %s.", tests)
}

func (d *design) useCommands(commands []string) {
	d.Suite = stage{Name: "discover-tests"}
	d.Suite.set("framework", "custom")
	d.Suite.set("split", "true")
	d.Suite.set("list", "|")
	for _, line := range slices.Concat([]string{"cat <<'END'"}, commands, []string{"END"}) {
		d.Suite.Options = append(d.Suite.Options, "  "+line)
	}
	d.Suite.set("run", "eval {}")
	d.chose("Tests: %s.", some(commands))
	d.edit("`list` holds one command a test. Add to it when you add a test.")
}

var (
	scriptName = regexp.MustCompile(`\.(sh|bash|test|t|bats)$`)
	// helperName matches the scripts that run other tests, or that other tests load.
	helperName = regexp.MustCompile(`(?i)^((run[-_]?)?(all|tests?|all[-_]?tests)|run(ner)?|common|(test[-_]?)?(lib|helpers?|utils?)|setup)$`)
	// notInput matches expected output, documents and code.
	notInput = regexp.MustCompile(`(?i)^(\.(exp(ected)?|out(put)?|ans|ok|ref|gold(en)?|md|log|trs|am|o|[ch](c|h|pp|xx)?))?$`)
)

// isInterpreted reports whether a file's extension is the name of one of the project's programs, as with lua.
func (p *project) isInterpreted(file string) bool {
	return slices.ContainsFunc(p.mains, func(main string) bool { return "."+stem(main) == path.Ext(file) })
}

func (p *project) testScripts() testSet {
	return p.largestTestSet(func(file string) bool { return scriptName.MatchString(file) || p.isInterpreted(file) })
}

func (d *design) useScripts(set testSet) {
	d.loadFiles("scripts", set)
	folder := "this folder"
	if d.isInterpreted(set.glob) {
		// The tests of an interpreter are written to be run in their own folder.
		folder = path.Dir(set.glob)
		d.Suite.set("interpreter", scalar(path.Ext(set.glob)[1:]))
		d.Run.set("dir", scalar(folder))
	}
	d.chose("Tests: %s, %s.", text.Count(len(set.tests), "script"), set.glob)
	d.edit("The scripts run in %s, with the programs first on PATH. Give run-per-test any other `dir` or `env` that they need.", folder)
}

// scriptsGivePathOf reports whether the test scripts start the program of this source as ./NAME, and so not from PATH.
func (p *project) scriptsGivePathOf(main string) bool {
	scripts := p.largestTestSet(scriptName.MatchString).tests
	call := regexp.MustCompile(`\./` + regexp.QuoteMeta(stem(main)) + `([\s"')]|$)`)
	return len(scripts) > 1 && slices.ContainsFunc(scripts, func(script string) bool { return call.MatchString(p.read(script)) })
}

func (p *project) inputFiles() testSet {
	return p.largestTestSet(func(file string) bool { return !notInput.MatchString(path.Ext(file)) && !scriptName.MatchString(file) })
}

func (d *design) useInputFiles(set testSet) {
	d.loadFiles("files", set)
	d.chose("Tests: %s, %s.", text.Count(len(set.tests), "input file"), set.glob)
	if slices.ContainsFunc(d.mains, func(main string) bool { return strings.Contains(d.read(main), "argv[") }) {
		d.Run.set("args", `["@@"]`)
		d.edit("The program gets each file's name as its argument. Remove `args` if it reads standard input.")
	}
}

func (d *design) loadFiles(option string, set testSet) {
	d.Suite = stage{Name: "load-tests"}
	d.Suite.set(option, scalar(set.glob))
	if set.helpers != nil {
		d.Suite.set("exclude", list(set.helpers))
		d.edit("Left out as helpers or drivers: %s. Add any other that is no test to `exclude`.", some(set.helpers))
	}
}

// testSet is the files of one extension in one folder of tests.
type testSet struct {
	glob           string
	tests, helpers []string
}

// isSuite reports whether there are enough tests to choose among.
func (s testSet) isSuite() bool { return len(s.tests) > 1 }

func (p *project) largestTestSet(wanted func(file string) bool) (largest testSet) {
	sets := map[string]testSet{}
	for _, file := range p.files {
		if !wanted(file) {
			continue
		}
		if r, group := roleOf(file); r != test || group == file {
			continue
		}
		glob := path.Join(path.Dir(file), "*"+path.Ext(file))
		set := sets[glob]
		set.glob = glob
		if helperName.MatchString(stem(file)) {
			set.helpers = append(set.helpers, file)
		} else {
			set.tests = append(set.tests, file)
		}
		sets[glob] = set
	}
	for _, glob := range slices.Sorted(maps.Keys(sets)) {
		if len(sets[glob].tests) > len(largest.tests) {
			largest = sets[glob]
		}
	}
	return largest
}

const generatedTemplate = "generated.yaml"

func (d *design) generateInputs() {
	d.template = generatedTemplate
	d.chose("Tests: inputs that a search of 5,000 runs finds.")
	d.edit("Check that `values` is what the program reads.")
}
