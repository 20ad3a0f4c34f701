package runner

import (
	"fmt"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// These suites are loaded from files, and only the shell runs them.
var (
	shell   = &Runner{Form: suite.Shell, writePick: scriptPick, programsOnPath: true}
	scripts = &Runner{Form: suite.Scripts, writePick: scriptPick, programsOnPath: true}
)

const (
	pickScript = "reduced.sh"
	// pickScriptHead takes the folders for PATH, the exports, and the folder that a test runs in.
	pickScriptHead = `#!/bin/sh
# Runs the chosen tests. Start it in the folder of the pipeline file.
root=$PWD status=0
PATH=%s
%s
run() {
	name=$1
	shift
	if (cd %s && "$@") </dev/null; then result=passed; else result=FAILED status=1; fi
	printf '%%s: %%s\n' "$result" "$name"
}

`
)

// scriptPick lists the chosen lines, paths or names, and writes a script that runs them as covpipe did.
func scriptPick(p Pick) ([]string, error) {
	// Paths start at $root, so that the script holds in any copy of the project.
	spell := func(word string) string {
		if below, ok := strings.CutPrefix(word, p.Program.Root+"/"); ok {
			return `"$root"/` + text.ShellWords(below)
		} else if word == p.Program.Root {
			return `"$root"`
		}
		return text.ShellWords(word)
	}
	from := pathname.Abs(p.Program.Root, p.Dir)
	path, exports, dir := "", "", spell(from)
	for _, folder := range programFolders(p.Program.Binaries) {
		path += spell(folder) + ":"
	}
	for _, entry := range p.Env {
		exports += "export " + text.ShellWords(entry) + "\n"
	}
	if p.Isolate {
		dir = `"$(mktemp -d)" && copy_inputs`
	}
	lines := joined(p.Tests, "", func(t suite.Test) string {
		run := "run " + text.ShellWords(t.Name) + " " + strings.Join(lists.Map(t.Argv(), spell), " ") + "\n"
		if p.Isolate {
			return "copy_inputs() { " + suite.CopyCommand(spell(from), t.Mentions(from)) + "; }\n" + run
		}
		return run
	})
	script := fmt.Sprintf(pickScriptHead, path+"$PATH", exports, dir) + lines + "exit $status\n"
	if err := p.write(pickScript, script); err != nil {
		return nil, err
	}
	return []string{text.ShellWords("sh", p.path(pickScript))}, p.write(suite.ReducedList, nameLines(p.Tests))
}
