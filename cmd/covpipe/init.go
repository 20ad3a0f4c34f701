package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"covpipe/internal/cc/build"
	"covpipe/internal/glob"
)

//go:embed starter.yaml
var starter string

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init SOURCE...",
		Short:   "Write a commented pipeline.yaml for these sources",
		Example: "  covpipe init p.cpp",
		RunE: func(cmd *cobra.Command, sources []string) error {
			if len(sources) == 0 {
				return errors.New("name the program's C or C++ sources, as in `covpipe init p.cpp`")
			}
			root, err := os.Getwd()
			if err != nil {
				return failed(err)
			}
			files, err := glob.Files(root, sources)
			if err != nil {
				return err
			}
			if err := (build.Recipe{Sources: files}).Check(); err != nil {
				return err
			}
			if err := writeNew(defaultFile, strings.ReplaceAll(starter, "SOURCES", yamlList(sources))); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Check that `values` is what the program reads, then: covpipe run\n", defaultFile)
			return failed(err)
		},
	}
}

var plainPath = regexp.MustCompile(`^[\w./][\w./-]*\.[A-Za-z]+$`)

// yamlList relies on YAML's double quotes taking every escape that Go writes.
func yamlList(paths []string) string {
	items := make([]string, len(paths))
	for i, path := range paths {
		if items[i] = path; !plainPath.MatchString(path) {
			items[i] = strconv.Quote(path)
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and init never overwrites one; edit it, or move it away first", path)
	}
	if err != nil {
		return failed(err)
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return failed(errors.Join(err, os.Remove(path)))
	}
	return nil
}
