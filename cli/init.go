package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"covpipe/internal/cc/build"
	"covpipe/internal/glob"
	"covpipe/internal/pipeline/starter"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [SOURCE...]",
		Short: "Write a commented pipeline.yaml for this folder's project, or for these sources",
		Long: "With no argument, init recognises CMake, Meson, autotools, a Makefile, loose sources and a fuzz target with its corpus.\n" +
			"It finds the tests, and says what it chose and what to check. It never overwrites a file.",
		Example: "  covpipe init\n  covpipe init p.cpp",
		RunE: func(cmd *cobra.Command, sources []string) error {
			plan, err := planFor(cmd.Context(), sources)
			if err != nil {
				return err
			}
			if err := writeNew(defaultFile, plan.File); err != nil {
				return err
			}
			lines := slices.Concat([]string{"Wrote " + defaultFile + "."}, plan.Choices, plan.Edits)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\nThen: covpipe run\n", strings.Join(lines, "\n  "))
			return failed(err)
		},
	}
}

func planFor(ctx context.Context, sources []string) (starter.Plan, error) {
	root, err := os.Getwd()
	if err != nil {
		return starter.Plan{}, failed(err)
	}
	if len(sources) == 0 {
		return starter.ForProject(ctx, root)
	}
	files, err := glob.Files(root, sources)
	if err != nil {
		return starter.Plan{}, err
	}
	if err := (build.Recipe{Sources: files}).Check(); err != nil {
		return starter.Plan{}, err
	}
	return starter.ForSources(ctx, root, sources, files)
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
	if err := errors.Join(err, file.Close()); err != nil {
		return failed(errors.Join(err, os.Remove(path)))
	}
	return nil
}
