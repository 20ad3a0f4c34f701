package suite

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// ReadShell yields a test for each line of a file that holds a shell command.
func ReadShell(ctx context.Context, root, path string) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		return readList(ctx, root, path, "empty or comment line", parseShell, emit)
	})
}

func parseShell(line string) (Test, error) {
	if command := strings.TrimSpace(line); command == "" || strings.HasPrefix(command, "#") {
		return Test{}, errNoTest
	}
	if strings.ContainsRune(line, 0) {
		return Test{}, errors.New("a command cannot hold a NUL byte; remove it")
	}
	// Other mistakes are for the shell to find, since it may know more syntax than the parser does.
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	if backslashes%2 == 1 || !tooNested(line) && isUnfinished(line) {
		return Test{}, errors.New("the command does not end on its line; a test is one line, so join the lines, or move them to a script")
	}
	return Test{Name: line, Size: int64(len(line)), Command: ShellCommand(line)}, nil
}

func isUnfinished(line string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(line+"\n"), "")
	return syntax.IsIncomplete(err)
}

// ReadScripts yields a test for each file of a set, named by its path. A file is run by the interpreter, which is a
// command's words. Without one, it is run by its #! line, or else by sh. It need not be executable.
func ReadScripts(ctx context.Context, files FileSet, interpreter []string) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		return files.each(ctx, func(path, _ string) error {
			file := pathname.Abs(files.Root, path)
			words, size, err := scriptStarter(files.Layer.Find(file))
			if err != nil {
				return err
			}
			if len(interpreter) > 0 {
				words = interpreter
			}
			words = append(slices.Clip(words), file)
			if !strings.HasPrefix(words[0], "/") {
				words = append([]string{envProgram}, words...) // which looks for it on PATH, or from the test's folder
			}
			name := pathname.Short(files.Root, file)
			return emit(Test{Name: name, Source: name, Size: size, Command: Command{Program: words[0], Args: words[1:]}})
		})
	})
}

// scriptStarter returns the words that come before a script's path. A compiled program needs none.
func scriptStarter(path string) (words []string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	const longestFirstLine = 1024
	start, err := io.ReadAll(io.LimitReader(text.NewReader(file), longestFirstLine))
	if err != nil {
		return nil, 0, err
	}
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	line, hasMark := strings.CutPrefix(string(firstLine), "#!")
	switch fields := strings.Fields(line); {
	case hasMark && len(fields) > 1:
		// As in Linux, all that follows the interpreter is one argument.
		words = []string{fields[0], strings.TrimSpace(strings.Replace(line, fields[0], "", 1))}
	case hasMark && len(fields) == 1:
		words = fields
	case !bytes.Contains(firstLine, []byte{0}):
		words = []string{shellProgram}
	}
	size, err = file.Seek(0, io.SeekEnd)
	return words, size, err
}
