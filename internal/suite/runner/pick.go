package runner

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/suite/functions"
	"covpipe/internal/text"
)

// The files of a pick of named tests, beside suite.ReducedList.
const (
	ReducedNames  = "reduced-names.txt" // one name a line
	ReducedScript = "reduced.sh"        // runs the pick
	ReducedPatch  = "reduced.patch"     // makes the functions that were not chosen do nothing
)

// Pick is the chosen tests, and where they are to be published.
type Pick struct {
	Program *build.Program
	// Tests are chosen from Suite.
	Tests []suite.Test
	Suite suite.Suite
	// Dir, Isolate and Env are the settings that the tests were run with.
	Dir     string
	Isolate bool
	Env     []string
	// Output is the output folder, as seen from the project's root.
	Output  string
	Publish suite.Sink

	// inScript says that the commands are for reduced.sh, whose argument takes the place of the folder build.
	inScript bool
	build    string
}

// WritePick publishes the chosen tests as files that the runner takes. It returns the shell commands, to be typed in
// the project's root, that run exactly those tests.
func (r *Runner) WritePick(p Pick) ([]string, error) {
	if !r.Form.HasVerdicts() {
		return r.writePick(p)
	}
	p.Publish, p.build = publishOnce(p.Publish), buildFolder(p.Program)
	patch, patched, err := functions.Patch(p.Program.Root, p.Suite, p.Tests)
	if err == nil && patch != "" {
		err = p.write(ReducedPatch, patch)
	}
	if err := cmp.Or(err, p.write(ReducedNames, nameLines(withNeededCases(p.Tests)))); err != nil {
		return nil, err
	}
	// The project's runner knows nothing of cases. It runs their tests, but for those whose program takes a filter.
	own := p
	var filtered []suite.Test
	if own.inScript = true; r.library == nil {
		isFiltered := func(t suite.Test) bool { return t.Case != nil && t.Case.Filter != nil }
		own.Tests = wholes(slices.DeleteFunc(slices.Clone(p.Tests), isFiltered))
		filtered, _ = Together(slices.DeleteFunc(slices.Clone(p.Tests), func(t suite.Test) bool { return !isFiltered(t) }))
	}
	lines, err := r.writePick(own)
	if err := cmp.Or(err, p.write(ReducedScript, r.script(p, append(lines, lists.Map(filtered, own.runLine)...), patched))); err != nil {
		return nil, err
	}
	own.inScript = false
	commands, err := r.writePick(own)
	if commands == nil || r.library == nil && slices.ContainsFunc(p.Tests, func(t suite.Test) bool { return t.Case != nil }) {
		commands = []string{text.ShellWords("sh", p.path(ReducedScript))}
	}
	if patch != "" {
		commands = slices.Insert(commands, 0, text.ShellWords("git", "apply", p.path(ReducedPatch))+"  # and then build as usual")
	}
	return commands, err
}

func publishOnce(publish suite.Sink) suite.Sink {
	published := map[string]bool{}
	return func(name string, content io.Reader) error {
		if published[name] {
			return nil
		}
		published[name] = true
		return publish(name, content)
	}
}

// wholes gives the tests that these are, or are cases of, each once.
func wholes(tests []suite.Test) []suite.Test {
	return lists.Map(groups(tests), func(group []int) suite.Test { return whole(tests[group[0]]) })
}

// withNeededCases is like withNeeds, and also puts before a function those that it needs.
func withNeededCases(tests []suite.Test) []suite.Test {
	var all []suite.Test
	for _, test := range tests {
		if test.Case != nil && test.Case.Function != nil {
			for _, needed := range test.Case.Function.Needs {
				all = append(all, suite.Test{Name: needed.Name, Selector: test.Selector, Needs: test.Needs})
			}
		}
		all = append(all, test)
	}
	return withNeeds(all)
}

func (p Pick) write(name, content string) error { return p.Publish(name, strings.NewReader(content)) }

// path is where a published file lies, as seen from the project's root.
func (p Pick) path(name string) string { return filepath.Join(p.Output, name) }

// withNeeds puts before each test those that it needs, and lists every test once.
func withNeeds(tests []suite.Test) []suite.Test {
	var all []suite.Test
	seen := map[suite.Reference]bool{}
	for _, test := range tests {
		for _, r := range append(slices.Clip(test.Needs), suite.Reference{Name: test.Name, Selector: test.Selector}) {
			if !seen[r] {
				seen[r] = true
				all = append(all, suite.Test{Name: r.Name, Selector: r.Selector})
			}
		}
	}
	return all
}

func namesOf(tests []suite.Test) []string {
	return lists.Map(tests, func(t suite.Test) string { return t.Name })
}

// nameLines keeps each name on one line.
func nameLines(tests []suite.Test) string {
	return joined(tests, "", func(t suite.Test) string { return text.NameLine(t.Name) + "\n" })
}

// joined spells each test, and puts a separator between them.
func joined(tests []suite.Test, separator string, spell func(suite.Test) string) string {
	return strings.Join(lists.Map(tests, spell), separator)
}

// contentOf is the shell word for a file's content.
func contentOf(file string) string { return `"$(cat ` + text.ShellWords(file) + `)"` }
