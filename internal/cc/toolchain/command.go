package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/subprocess"

	"mvdan.cc/sh/v3/shell"
)

// resolve splits a command into words and makes its programs absolute. The
// whole command wins as one path, so that a folder with spaces needs no quotes.
func resolve(command, root string) ([]string, error) {
	if path, err := lookPath(command, root); err == nil {
		return []string{path}, nil
	}
	words, err := shell.Fields(command, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("%q is not a command: %w", command, err)
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%q names no program", command)
	}
	for i, word := range words {
		path, err := lookPath(word, root)
		switch {
		case err != nil && i == 0:
			return nil, fmt.Errorf("%q was not found, or is not executable", word)
		case err == nil && (i == 0 || strings.ContainsRune(word, filepath.Separator)):
			words[i] = path
		}
	}
	return words, nil
}

func lookPath(name, root string) (string, error) {
	if strings.ContainsRune(name, filepath.Separator) && !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// ask runs a tool in English and without the user's header folders, and returns all that it printed.
func ask(ctx context.Context, command []string, args ...string) (string, error) {
	env := slices.DeleteFunc(Environment(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(SearchVariables, name)
	})
	output, err := subprocess.Command{Words: slices.Concat(command, args), Env: env}.CombinedOutput(ctx)
	return string(output), err
}

// Environment is this process's environment, changed so that tools answer in English.
func Environment() []string { return subprocess.Environ("LC_ALL=C", "LANGUAGE=C") }

// ShownLines is how much of a tool's output an error quotes.
const ShownLines = 40

// FirstLines cuts a compiler's output short. The first error is the one that matters.
func FirstLines(output string) string {
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if len(lines) > ShownLines {
		lines = append(lines[:ShownLines], "...")
	}
	return strings.Join(lines, "\n")
}
