package cli

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"covpipe/internal/pipeline/engine"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
)

const maxJobs = 1024

type runFlags struct {
	pipelineFlags
	engine.Options
	jobs  count
	shard shardFlag
}

func (a *app) runCommand() *cobra.Command {
	f := &runFlags{jobs: count{most: maxJobs}}
	cmd := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Run the stages that are not fresh",
		Long:  "Run the stages of FILE (pipeline.yaml) that are not fresh.\n\n--only and --from use the artifacts on disk as they are.",
		Example: "  covpipe run\n" +
			"  covpipe run --set greedy-reduce.k=3\n" +
			"  covpipe run --until matrix && covpipe run --from greedy-reduce",
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd, args, f) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Only, "only", nil, "run exactly these `STAGES`, with commas between them")
	flags.StringVar(&f.From, "from", "", "run this `STAGE` and all after it")
	flags.StringVar(&f.Until, "until", "", "run all up to this `STAGE`")
	flags.BoolVar(&f.Force, "force", false, "ignore the cache")
	flags.VarP(&f.jobs, "jobs", "j", "run this many tests at once (default: all cores)")
	flags.Var(&f.shard, "shard", "run slice I of N of the tests, and stop")
	flags.BoolVar(&f.Delegated, "delegated", false, "the run that holds the workdir started this shard")
	cobra.CheckErr(flags.MarkHidden("delegated"))
	cmd.MarkFlagsMutuallyExclusive("only", "from")
	cmd.MarkFlagsMutuallyExclusive("only", "until")
	for _, flag := range []string{"only", "from", "until"} {
		completeWith(cmd, flag, a.stageNames())
	}
	return cmd
}

func (a *app) run(cmd *cobra.Command, args []string, f *runFlags) error {
	pipeline, err := f.load(args, a.stages)
	if err != nil {
		return err
	}
	options, err := a.engineOptions(cmd, args, f, pipeline)
	if err != nil {
		return err
	}
	return failed(engine.Run(cmd.Context(), pipeline, options))
}

func (a *app) engineOptions(cmd *cobra.Command, args []string, f *runFlags, pipeline *spec.Pipeline) (engine.Options, error) {
	self, err := os.Executable()
	options := f.Options
	options.Jobs, options.Shard = cmp.Or(f.jobs.value, runtime.GOMAXPROCS(0)), f.shard.Shard
	options.Stdout, options.Terminal = cmd.OutOrStdout(), isTerminal(cmd.OutOrStdout())
	options.Meter = func(stage string) engine.Meter { return a.console.Meter(stage) }
	options.Command = text.ShellWords(slices.Concat([]string{a.name, "run"}, args, f.words())...)
	options.ShardCommand = func(stage string) []string {
		// Only the file's folder is resolved: the file itself may be a link to another.
		file := filepath.Join(pipeline.Root, filepath.Base(pipeline.File))
		command := []string{self, "run", file, "--only", stage, "--delegated"}
		return slices.Concat(command, f.shardWords(pipeline.Output), []string{"--shard"})
	}
	return options, failed(err)
}

// shardWords are the flags that a delegated shard inherits. It starts in another folder.
func (f *runFlags) shardWords(output string) []string {
	words := (&pipelineFlags{overrides: f.overrides, output: output}).words()
	if f.Force {
		words = append(words, "--force")
	}
	if f.jobs.value > 0 {
		words = append(words, "--jobs", f.jobs.String())
	}
	return words
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
