package measure

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/build"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Reproduce returns a shell command, to be typed in the root, that runs a test.
// Unless binary is empty, it is how to spell the build's first binary from there.
func Reproduce(p *build.Program, binary string, s Settings, t suite.Test) string {
	c := newCommands(p, s)
	if t.Case != nil {
		var lines []string
		for _, step := range steps(t.Case) {
			words := slices.Concat(envWords(slices.Concat(c.Env, step.Env)), step.Argv)
			lines = append(lines, within(c.spellDir(resolve(c.dir, step.Dir)), text.ShellWords(words...)))
		}
		return strings.Join(lines, "; ")
	}

	path := p.Binaries[t.Binary]
	if binary != "" && t.Binary == 0 {
		path = resolve(p.Root, binary)
	}
	if path = c.spell(path); !strings.Contains(path, "/") {
		path = "./" + path
	}
	file := stdinPath
	if t.File != "" {
		file = c.spell(resolve(p.Root, t.File))
	}
	line := text.ShellWords(slices.Concat(envWords(c.Env), []string{path}, c.arguments(t, file))...)
	switch {
	case t.StdinFile != "":
		line += " < " + text.ShellWords(c.spell(resolve(c.dir, t.StdinFile)))
	case t.File != "" && !c.hasMark:
		line += " < " + text.ShellWords(file)
	case t.Stdin != "":
		line = printf(t.Stdin) + " | " + line
	}
	if c.Isolate {
		return within(`"$(mktemp -d)"`, line)
	}
	return within(c.spellDir(c.dir), line)
}

// spell writes a path as seen from where the test runs.
func (c commands) spell(path string) string {
	if c.Isolate || !c.inRoot(path) || !c.inRoot(c.dir) {
		return path
	}
	if target, err := filepath.EvalSymlinks(c.dir); err == nil && target != filepath.Clean(c.dir) {
		return path // ".." would not lead back
	}
	relative, _ := filepath.Rel(c.dir, path) // both are absolute
	return relative
}

func (c commands) inRoot(path string) bool {
	relative, err := filepath.Rel(c.program.Root, path)
	return err == nil && filepath.IsLocal(relative)
}

// spellDir writes a folder as a word for cd, or nothing for the root itself.
func (c commands) spellDir(dir string) string {
	switch relative, _ := filepath.Rel(c.program.Root, dir); {
	case relative == ".":
		return ""
	case c.inRoot(dir) && !strings.HasPrefix(relative, "-"):
		return text.ShellWords(relative)
	default:
		return text.ShellWords(dir)
	}
}

func within(dir, line string) string {
	if dir == "" {
		return line
	}
	return "(cd " + dir + " && " + line + ")"
}

func envWords(env []string) []string {
	if len(env) == 0 {
		return nil
	}
	return append([]string{"env"}, env...)
}

// printf returns a command that prints input, and that survives being copied
// from a page: bytes that cannot be shown are written in octal.
func printf(input string) string {
	if line, ok := strings.CutSuffix(input, "\n"); ok && text.Printable(line) == line {
		return text.ShellWords("printf", `%s\n`, line)
	}
	var format strings.Builder
	for _, b := range []byte(input) {
		if b < ' ' || b > '~' || strings.IndexByte(`%\-`, b) >= 0 {
			fmt.Fprintf(&format, `\%03o`, b)
		} else {
			format.WriteByte(b)
		}
	}
	return text.ShellWords("printf", format.String())
}
