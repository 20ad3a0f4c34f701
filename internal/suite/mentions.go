package suite

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/text"
)

// Mentions lists the files and folders below dir that a ShellCommand names, relative to dir.
// It leaves out the programs that the script starts, and what the shell would have to work out.
func (c Command) Mentions(dir string) (paths []string) {
	if c.Program != shellProgram || len(c.Args) < 2 || c.Args[0] != "-c" {
		return nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(c.Args[1]), "")
	if err != nil {
		return nil
	}
	add := func(word *syntax.Word) {
		literal := WordValue(word, false)
		if _, value, ok := strings.Cut(literal, "="); ok && strings.HasPrefix(literal, "-") {
			literal = value
		}
		path := filepath.Clean(literal)
		_, err := os.Stat(filepath.Join(dir, path))
		if err == nil && filepath.IsLocal(path) && path != "." && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			for _, word := range node.Args[min(len(node.Args), 1):] {
				add(word)
			}
		case *syntax.Redirect:
			if node.Op == syntax.RdrIn {
				add(node.Word)
			}
		}
		return true
	})
	return paths
}

// WordValue removes the quoting of a shell word. It is empty for a word that only a running shell could work out.
// If strict is not set, a variable counts as empty and the rest of its word is kept.
func WordValue(word *syntax.Word, strict bool) string {
	// Calls cannot share a Config, which holds a buffer. Without ProcSubst, the word <(...) would cause a panic.
	config := &expand.Config{NoUnset: strict, ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported }}
	fields, _ := expand.Fields(config, word)
	return strings.Join(fields, " ")
}

// CopyCommand is a shell command that copies paths, which are relative to the folder
// that the shell word from names, to the same places in the current folder.
func CopyCommand(from string, paths []string) string {
	if len(paths) == 0 {
		return "true"
	}
	return "tar -chf - -C " + from + " -- " + text.ShellWords(paths...) + " | tar -xf -"
}
