package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// ReducedNames is the file that lists a pick of named tests, one name a line.
const ReducedNames = "reduced-names.txt"

// Pick is the chosen tests, and where they are to be published.
type Pick struct {
	Program *build.Program
	Tests   []suite.Test
	// Dir, Isolate and Env are the settings that the tests were run with.
	Dir     string
	Isolate bool
	Env     []string
	// Output is the output folder, as seen from the project's root.
	Output  string
	Publish suite.Sink

	// inScript says that the commands are for reduced.sh, which is told where the build is.
	inScript bool
}

// WritePick publishes the chosen tests as files that the runner takes. It returns the shell commands, to be typed in
// the project's root, that run exactly those tests.
func (r *Runner) WritePick(p Pick) ([]string, error) {
	if r.Form.HasVerdicts() {
		if err := p.write(ReducedNames, nameLines(withNeeds(p.Tests))); err != nil {
			return nil, err
		}
	}
	return r.writePick(p)
}

func (p Pick) write(name, content string) error { return p.Publish(name, strings.NewReader(content)) }

// path is where a published file lies, as seen from the project's root.
func (p Pick) path(name string) string { return filepath.Join(p.Output, name) }

// folder is the shell word for a folder of the build, in a command that is typed in the project's root.
func (p Pick) folder(dir string) string {
	if p.inScript {
		return p.spell(dir)
	}
	return text.ShellWords(pathname.Short(p.Program.Root, dir))
}

// spell is the shell word of reduced.sh for a word that may hold the paths of the project and of the build.
func (p Pick) spell(word string) string {
	for _, top := range [][2]string{{p.Program.Tree, `"$build"`}, {p.Program.Root, `"$root"`}} {
		before, after, found := strings.Cut(word, top[0])
		if found && top[0] != "" && (after == "" || strings.ContainsAny(after[:1], "/:; '\"")) {
			return strings.TrimSuffix(strings.TrimPrefix(p.spell(before)+top[1]+p.spell(after), "''"), "''")
		}
	}
	return text.ShellWords(word)
}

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
