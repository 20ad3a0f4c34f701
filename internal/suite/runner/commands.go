package runner

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
)

var commandWord = regexp.MustCompile(`[^\s'"=;&|()<>]+`)

// programsNamed lists the build's programs that a test's command mentions, even within a script or an option.
// It goes by file names, since a command may find a program on PATH or through libtool's wrapper.
func (l *lister) programsNamed(t suite.Test) []string {
	if program := l.withoutShell(t.Command).Program; slices.Contains(l.Program.Binaries, program) {
		return []string{program}
	}
	words := append(t.Argv(), commandWord.FindAllString(strings.Join(t.Argv(), " "), -1)...)
	names := lists.SortedSet(lists.Map(words, filepath.Base))
	return slices.DeleteFunc(slices.Clone(l.Program.Binaries), func(binary string) bool {
		_, isNamed := slices.BinarySearch(names, filepath.Base(binary))
		return !isNamed
	})
}

// withoutShell gives the command that a shell command comes down to, if that only starts one program, perhaps after
// a cd. Any other command is returned as it is.
func (l *lister) withoutShell(c suite.Command) suite.Command {
	if c.Program != suite.ShellCommand("").Program || len(c.Args) < 2 || c.Args[0] != "-c" {
		return c
	}
	plain := c
	commands := plainCommands(c.Args[1], c.Args[2:])
	if len(commands) == 1 && commands[0][0] == "eval" {
		commands = plainCommands(strings.Join(commands[0][1:], " "), nil)
	}
	plain.Dir = pathname.Abs(l.Dir, c.Dir)
	if len(commands) == 2 && len(commands[0]) == 2 && commands[0][0] == "cd" {
		plain.Dir, commands = pathname.Abs(plain.Dir, commands[0][1]), commands[1:]
	}
	if len(commands) != 1 {
		return c
	}
	name := commands[0][0]
	plain.Program, plain.Args = pathname.Abs(plain.Dir, name), commands[0][1:]
	if !strings.Contains(name, "/") {
		onPath := slices.IndexFunc(l.Program.Binaries, func(binary string) bool { return filepath.Base(binary) == name })
		if onPath < 0 || !l.runner.programsOnPath {
			return c
		}
		plain.Program = l.Program.Binaries[onPath]
	}
	return plain
}

// plainCommands gives the words of the commands that a script joins by &&. It is nil if the script does anything else.
// args are $0 and so on.
func plainCommands(script string, args []string) (commands [][]string) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	var env []string
	for i, arg := range args {
		env = append(env, strconv.Itoa(i)+"="+arg)
	}
	isPlain := true
	syntax.Walk(file.Stmts[0], func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
		case *syntax.Stmt:
			isPlain = isPlain && !node.Negated && !node.Background
		case *syntax.BinaryCmd:
			isPlain = isPlain && node.Op == syntax.AndStmt
		case *syntax.CallExpr:
			words, err := expand.Fields(&expand.Config{Env: expand.ListEnviron(env...), NoUnset: true}, node.Args...)
			hasGlob := slices.ContainsFunc(node.Args, func(w *syntax.Word) bool { return strings.ContainsAny(w.Lit(), "*?[") })
			isPlain, commands = isPlain && err == nil && len(words) > 0 && len(node.Assigns) == 0 && !hasGlob, append(commands, words)
			return false
		default:
			isPlain = false
		}
		return isPlain
	})
	if !isPlain {
		return nil
	}
	return commands
}
