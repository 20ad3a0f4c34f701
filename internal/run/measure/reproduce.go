package measure

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

const newFolder = `"$(mktemp -d)"`

// Reproduce returns a shell command, to be typed in the root, that runs a test.
func Reproduce(p *build.Program, s Settings, t suite.Test) string {
	c := newCommands(p, s)
	if t.Program != "" {
		var lines []string
		for _, step := range t.Steps() {
			words := slices.Concat(envWords(slices.Concat(c.Env, step.Env)), step.Argv())
			dir := c.spellDir(c.folder(step))
			if c.isolates(step) {
				dir = newFolder + " && " + suite.CopyCommand(text.ShellWords(c.dir), step.Mentions(c.dir))
			}
			lines = append(lines, within(dir, text.ShellWords(words...)))
		}
		return strings.Join(lines, "; ")
	}

	path := c.spell(p.Binaries[t.Binary])
	if !strings.Contains(path, "/") {
		path = "./" + path
	}
	file := stdinPath
	if t.File != "" {
		file = c.spell(c.corpusFile(t))
	}
	args := c.arguments(t, file)
	line := text.ShellWords(slices.Concat(envWords(slices.Concat(c.Env, t.Env)), []string{path}, args)...)
	switch {
	case c.stdinFile(t) != "":
		line += " < " + text.ShellWords(c.spell(c.stdinFile(t)))
	case t.Stdin != "":
		line = printf(t.Stdin) + " | " + line
	}
	if c.Isolate {
		return within(newFolder, line)
	}
	return within(c.spellDir(c.dir), line)
}

// spell writes a path as seen from where the test runs.
func (c commands) spell(path string) string {
	if root := c.program.Root; c.Isolate || !pathname.Within(path, root) || !pathname.Within(c.dir, root) {
		return path
	}
	if pathname.Resolved(c.dir) != c.dir {
		return path // ".." would not lead back
	}
	return pathname.Rel(c.dir, path)
}

// spellDir writes a folder as a word for cd, or nothing for the root itself.
func (c commands) spellDir(dir string) string {
	switch relative := pathname.Short(c.program.Root, dir); {
	case relative == ".":
		return ""
	case !strings.HasPrefix(relative, "-"):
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
