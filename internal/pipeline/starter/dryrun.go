package starter

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// dryRun is what make would do for some targets, if nothing were built yet.
type dryRun struct {
	*project
	failed bool
	// links holds the programs that it would link, and commands the lines of its recipes that would start tests.
	links    []linked
	commands []testCommand
}

// linked is a program, and the folder of the Makefile that links it.
type linked struct {
	path, dir string
	isTest    bool
}

type testCommand struct {
	line   string
	starts linked
}

var (
	recipeLine  = regexp.MustCompile(`(?:\\\n|.)+`)
	makeMessage = regexp.MustCompile("^make(?:\\[\\d+])?: (?:(Entering|Leaving) directory [`'](.*)'$)?")
	compiler    = regexp.MustCompile(`(^|[/-])(g?cc|[cg]\+\+|clang(\+\+)?)(-[\d.]+)?$`)
	notLinking  = regexp.MustCompile(`^-(c|E|S|MM?|r|shared)$`)
	launcher    = regexp.MustCompile(`^(env|exec|time|timeout|valgrind|(ba)?sh|perl|python3?)$`)
)

// dryRun asks make what it would do. built lists programs that other targets link, and that these recipes may start.
func (p *project) dryRun(ctx context.Context, built []linked, args ...string) *dryRun {
	// Declaring the Makefile old spares it, and all that it is made from, from -B.
	printed, err := p.askMake(ctx, slices.Concat(strings.Fields("-nBw -j1 -o Makefile -o makefile -o GNUmakefile"), args)...)
	run := &dryRun{project: p, failed: err != nil}
	dirs := []string{"."}
	for _, line := range recipeLine.FindAllString(printed, -1) {
		switch message := makeMessage.FindStringSubmatch(line); {
		case message == nil:
			run.add(dirs[len(dirs)-1], line, built)
		case message[1] == "Entering":
			dirs = append(dirs, pathname.Rel(pathname.Resolved(p.root), message[2]))
		case message[1] == "Leaving" && len(dirs) > 1:
			dirs = dirs[:len(dirs)-1]
		}
	}
	return run
}

// add takes in one line of a recipe.
func (r *dryRun) add(makeDir, line string, built []linked) {
	var started []linked
	dir := makeDir
	for _, words := range simpleCommands(line) {
		switch {
		case words[0] == "cd" && len(words) == 2:
			dir = r.locate(dir, words[1])
		case compiler.MatchString(words[0]) || words[0] == "ccache":
			// What ran before this and is not named like a test has probably generated a source.
			r.commands = slices.DeleteFunc(r.commands, func(c testCommand) bool { return !c.starts.isTest })
			r.addLink(makeDir, dir, words)
		default:
			if program, ok := r.startedBy(dir, words, built); ok && !slices.Contains(started, program) {
				started = append(started, program)
			}
		}
	}
	// Several test programs on one line are better taken one by one.
	if len(started) == 1 || len(started) > 1 && !started[0].isTest {
		r.commands = append(r.commands, testCommand{inFolder(makeDir, strings.ReplaceAll(line, "\\\n", "")), started[0]})
	}
}

func (r *dryRun) addLink(makeDir, dir string, words []string) {
	output := slices.Index(words, "-o") + 1
	if output == 0 || output == len(words) || slices.ContainsFunc(words, notLinking.MatchString) {
		return
	}
	program := linked{path: r.locate(dir, words[output]), dir: makeDir}
	program.isTest = isTestFile(program.path) || slices.ContainsFunc(words, func(word string) bool {
		return (sourceName.MatchString(word) || path.Ext(word) == ".o") && isTestFile(r.locate(dir, word))
	})
	if !slices.Contains(r.links, program) {
		r.links = append(r.links, program)
	}
}

// startedBy finds the program or the test script that a command starts.
func (r *dryRun) startedBy(dir string, words []string, built []linked) (linked, bool) {
	if !launcher.MatchString(path.Base(words[0])) {
		words = words[:1]
	}
	programs := slices.Concat(r.links, built)
	for _, word := range words {
		file := r.locate(dir, word)
		if i := slices.IndexFunc(programs, func(p linked) bool { return p.path == file }); i >= 0 {
			return programs[i], true
		}
		if r.has(file) && isTestFile(file) && !helperName.MatchString(stem(file)) {
			return linked{isTest: true}, true
		}
	}
	return linked{}, false
}

// tests lists shell commands: those of the recipes, and one for each test program that only a loop or a script starts.
func (r *dryRun) tests() (lines []string) {
	for _, command := range r.commands {
		lines = addNew(lines, strings.TrimSpace(command.line))
	}
	for _, program := range r.links {
		if program.isTest && !slices.ContainsFunc(r.commands, func(c testCommand) bool { return c.starts == program }) {
			lines = addNew(lines, inFolder(program.dir, text.ShellWords("./"+r.target(program))))
		}
	}
	return lines
}

// target is a program's name in its own Makefile.
func (p *project) target(program linked) string {
	return pathname.Rel(pathname.Abs(p.root, program.dir), pathname.Abs(p.root, program.path))
}

// locate spells a path from the project's top.
func (p *project) locate(dir, file string) string {
	root := pathname.Resolved(p.root)
	return pathname.Rel(root, pathname.Abs(pathname.Abs(root, dir), file))
}

func isTestFile(file string) bool {
	r, _ := roleOf(file)
	return r == test
}

func inFolder(dir, command string) string {
	if dir == "." {
		return command
	}
	return text.ShellWords("cd", dir) + " && " + command
}

// simpleCommands lists the words of each command in a line of shell. A word that only the shell could work out is empty.
func simpleCommands(line string) (commands [][]string) {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil // A Makefile may print any text.
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			commands = append(commands, lists.Map(call.Args, func(word *syntax.Word) string { return suite.WordValue(word, true) }))
		}
		return true
	})
	return commands
}
