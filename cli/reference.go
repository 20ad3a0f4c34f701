package cli

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"covpipe/schema"
)

func (a *app) stagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "stages [NAME]",
		Short:     "List the stages, or describe one with its options",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: a.stageNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				i := slices.Index(a.stageNames(), args[0])
				if i < 0 {
					return fmt.Errorf("there is no stage %q; the stages are %s", args[0], strings.Join(a.stageNames(), ", "))
				}
				return failed(schema.Describe(cmd.OutOrStdout(), a.stages[i]))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, s := range a.stages {
				fmt.Fprintf(table, "%s\t%s\n", s.Name, s.Summary)
			}
			return failed(table.Flush())
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a pipeline file",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			document, err := schema.JSONSchema(a.stages)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(document)
			}
			return failed(err)
		},
	}
}

// requireShell makes `completion` fail without a shell's name. Cobra would exit 0, with its help in the file meant for completions.
func requireShell(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("name a shell: bash, zsh, fish or powershell")
	}
}

// release is set by the linker for `make dist`.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print covpipe's version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "covpipe version", version())
			return failed(err)
		},
	}
}
