package runner

import (
	"path/filepath"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/suite/functions"
	"covpipe/internal/text"
)

// These suites are loaded from files, and only the shell runs them.
var (
	shell   = &Runner{Form: suite.Shell, writePick: scriptPick, programsOnPath: true}
	scripts = &Runner{Form: suite.Scripts, writePick: scriptPick, programsOnPath: true}
)

// scriptPick is for the tests that only reduced.sh runs. It lists their lines, paths or names.
func scriptPick(p Pick) ([]string, error) {
	var commands []string
	if p.inScript {
		commands = lists.Map(p.Tests, p.runLine)
	}
	return commands, p.write(suite.ReducedList, nameLines(p.Tests))
}

const scriptHead = `#!/bin/sh
# Runs the chosen tests. Start it in the folder of the pipeline file.
root=$PWD status=0
run() {
	if (chosen) </dev/null; then result=passed; else result=FAILED status=1; fi
	printf '%s: %s\n' "$result" "$1"
}
`

// script is reduced.sh. Its paths start at $root and $build, so that it holds in any copy of the project.
// patched is a file that shows whether reduced.patch has been applied, if there is such a patch.
func (r *Runner) script(p Pick, commands []string, patched string) string {
	lines := []string{scriptHead}
	if tree := p.build; tree != "" {
		lines = append(lines, "# Its argument is the folder of the build.", "build="+p.folder(tree))
		if tree == p.Program.Tree && (p.Program.System == build.FromCMake || p.Program.System == build.FromMeson) {
			lines = append(lines, "if [ -f build/CMakeCache.txt ] || [ -d build/meson-info ]; then build=build; fi")
		}
		lines = append(lines, `build=$(CDPATH= cd -- "${1:-$build}" && pwd) || exit 2`)
	}
	p.inScript = true
	if r.programsOnPath {
		path := lists.Map(programFolders(p.Program.Binaries), p.spell)
		lines = append(lines, "PATH="+strings.Join(append(path, "$PATH"), ":"))
	}
	for _, entry := range p.Env {
		lines = append(lines, "export "+text.ShellWords(entry))
	}
	if patched != "" {
		note := "All test functions will run. To drop some, type `git apply " + p.path(ReducedPatch) + "` and build again."
		lines = append(lines, text.ShellWords("grep", "-qF", "--", functions.Mark, patched)+" || echo "+text.ShellWords(note)+" >&2")
	}
	lines = append(lines, "")
	for _, command := range commands {
		if !strings.HasPrefix(command, chosenFunction) {
			command += " || status=1"
		}
		lines = append(lines, command)
	}
	return strings.Join(append(lines, "exit $status\n"), "\n")
}

const chosenFunction = "chosen() "

// runLine is the line of reduced.sh that runs a test as covpipe did.
func (p Pick) runLine(t suite.Test) string {
	from := pathname.Abs(p.Program.Root, p.Dir)
	enter := "cd " + p.spell(from)
	if p.Isolate && t.Dir == "" {
		enter = `cd "$(mktemp -d)" && ` + suite.CopyCommand(p.spell(from), t.Mentions(from))
	}
	return chosenFunction + "{ " + enter + " && " + stepsLine(t, p.spell) + "; }; run " + text.ShellWords(t.Name)
}

// stepsLine is a shell command that runs a test with its fixtures, and ends as the test does.
func stepsLine(t suite.Test, spell func(word string) string) string {
	step := func(c suite.Command) string {
		words := c.Argv()
		if len(c.Env) > 0 {
			words = append(append([]string{"env"}, c.Env...), words...)
		}
		line := strings.Join(lists.Map(words, spell), " ")
		if c.Dir != "" {
			line = "(cd " + spell(c.Dir) + " && " + line + ")"
		}
		if c.Expect.AnyStatus {
			line = "{ " + line + " || true; }"
		}
		return line
	}
	line := strings.Join(append(lists.Map(t.Setup, step), step(t.Command)), " && ")
	if len(t.Cleanup) > 0 {
		line = "{ " + line + "; ended=$?; " + strings.Join(lists.Map(t.Cleanup, step), "; ") + "; exit $ended; }"
	}
	return line
}

// buildFolder is the folder that the argument of reduced.sh stands for. A build command may have put it anywhere.
func buildFolder(p *build.Program) string {
	for _, file := range []string{"CMakeCache.txt", mesonTestsFile} {
		if dir := folderWith(p, file); dir != "" && p.Layer.IsFile(filepath.Join(dir, file)) {
			return dir
		}
	}
	return p.Tree
}

// folder is the shell word for a folder of the build, in a command that is typed in the project's root.
func (p Pick) folder(dir string) string {
	if p.inScript {
		return p.spell(dir)
	}
	return text.ShellWords(pathname.Short(p.Program.Root, dir))
}

// spell is the shell word of reduced.sh for a word that may hold the paths of the project and of the build.
func (p Pick) spell(word string) string {
	for _, top := range [][2]string{{p.build, `"$build"`}, {p.Program.Root, `"$root"`}} {
		before, after, found := strings.Cut(word, top[0])
		if found && top[0] != "" && (after == "" || strings.ContainsAny(after[:1], "/:; '\"")) {
			return strings.TrimSuffix(strings.TrimPrefix(p.spell(before)+top[1]+p.spell(after), "''"), "''")
		}
	}
	return text.ShellWords(word)
}
