package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/pipeline/engine"
	"covpipe/internal/text"
)

func (a *app) statusCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:   "status [FILE]",
		Short: "Say which stages are stale, and why",
		RunE: func(cmd *cobra.Command, args []string) error {
			pipeline, err := f.load(args, a.stages)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			var rechecked []string
			for _, state := range engine.Status(cmd.Context(), pipeline) {
				switch {
				case state.Always:
					fmt.Fprintf(table, "%s\talways runs\n", state.Stage)
				case len(state.Stale) == 0:
					fmt.Fprintf(table, "%s\tfresh\n", state.Stage)
					if state.Rechecked {
						rechecked = append(rechecked, state.Stage)
					}
				default:
					fmt.Fprintf(table, "%s\tstale: %s\n", state.Stage, text.Printable(strings.Join(state.Stale, "; ")))
				}
			}
			err = table.Flush()
			if rechecked != nil {
				zerolog.Ctx(cmd.Context()).Info().Msgf("a run checks %s by doing the work, and may find changes that status cannot see",
					english.WordSeries(rechecked, "and"))
			}
			return failed(err)
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) validateCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check a pipeline file without running it",
		RunE: func(cmd *cobra.Command, args []string) error {
			pipeline, err := f.load(args, a.stages)
			if err != nil {
				return err
			}
			count := text.Count(len(pipeline.Steps), "stage")
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %s\n", text.Printable(fileOf(args)), count)
			return failed(err)
		},
	}
	f.register(cmd)
	return cmd
}
