package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/cover/impact"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/engine"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
	"covpipe/stages"
)

type affectedFlags struct {
	questionFlags
	base, diff string
	format     *choice
}

func (a *app) affectedCommand() *cobra.Command {
	f := affectedFlags{format: newChoice("names", "runner")}
	cmd := &cobra.Command{
		Use:   "affected",
		Short: "Print the tests that a change can affect",
		Long: "Print the tests that the changes since the last run can affect, one name a line.\n" +
			"It brings the build up to date, compares the compiled code, and runs no test.",
		Example: "  covpipe affected\n  covpipe affected --base origin/main --format runner\n  git diff | covpipe affected --diff -",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.affected(cmd, &f) },
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.base, "base", "", "take the change from git: from commit `REF` to the working tree")
	cmd.Flags().StringVar(&f.diff, "diff", "", "take the change from a unified diff in `FILE`, or - for standard input")
	cmd.Flags().Var(f.format, "format", "one name a line, or the form of reduced.txt that the test runner takes")
	f.format.complete(cmd, "format")
	cmd.MarkFlagsMutuallyExclusive("base", "diff")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

func (a *app) affected(cmd *cobra.Command, f *affectedFlags) error {
	pipeline, err := f.load([]string{f.file}, a.stages)
	if err != nil {
		return err
	}
	ctx, stored := cmd.Context(), engine.OpenStored(pipeline)
	patch, err := f.patch(ctx, cmd.InOrStdin(), pipeline.Root)
	if err != nil {
		return err
	}
	measured, err := engine.Last(stored, artifact.Baseline)
	if err != nil {
		return failed(err)
	}
	var fit impact.Fit
	answer := &impact.Answer{}
	if patch != nil {
		fit = patch.Fit(ctx, pipeline.Root, measured)
	}
	if fit.Mismatched != nil {
		answer.Cause = "the stored measurement is not of the change's base (" + text.Some(fit.Mismatched, 3) + " differs)"
	}
	if len(fit.Pending) > 0 {
		scratch, err := os.MkdirTemp("", "covpipe-affected-")
		if err != nil {
			return failed(err)
		}
		defer os.RemoveAll(scratch)
		zerolog.Ctx(ctx).Info().Msg("the diff is not applied, so a copy of the project is built")
		if pipeline.Root, err = fit.CopyPatched(ctx, pipeline.Root, pathname.Resolved(scratch), stored.Env.Own()); err != nil {
			return failed(err)
		}
	}
	options, err := a.engineOptions(cmd, f.args(), &runFlags{pipelineFlags: f.pipelineFlags}, pipeline)
	options.Only = stored.Needed(artifact.Runs.Name)
	if err := cmp.Or(err, failed(engine.Preview(ctx, stages.Asking(pipeline, answer), options))); err != nil {
		return err
	}
	var unrun []impact.Line
	if earlier, err := engine.Last(stored, artifact.Coverage); err == nil {
		if unrun, err = answer.Build.Unrun(earlier.Suite); err != nil {
			return failed(err)
		}
	}
	logAnswer(zerolog.Ctx(ctx), answer, unrun)
	return f.write(cmd.OutOrStdout(), answer, unrun)
}

func (f *affectedFlags) patch(ctx context.Context, stdin io.Reader, root string) (*impact.Patch, error) {
	switch {
	case f.base != "":
		return impact.GitPatch(ctx, root, f.base)
	case f.diff == "":
		return nil, nil
	case f.diff == "-":
		stdin = interruptible(ctx, stdin)
	default:
		file, err := os.Open(f.diff)
		if err != nil {
			return nil, fmt.Errorf("--diff: %w", err)
		}
		defer file.Close()
		stdin = file
	}
	patch, err := impact.ReadPatch(stdin)
	if err != nil {
		return nil, fmt.Errorf("--diff %s: %w", f.diff, err)
	}
	return patch, nil
}

func logAnswer(log *zerolog.Logger, answer *impact.Answer, unrun []impact.Line) {
	if answer.Cause != "" {
		log.Warn().Msg("every test is named: " + answer.Cause)
	}
	for _, line := range unrun {
		log.Warn().Msgf("no test runs the changed line %s:%d", line.Path, line.Number)
	}
	log.Info().Msgf("the change can affect %d of %s", len(answer.Tests), text.Count(answer.Total, "test"))
}

func (f *affectedFlags) write(w io.Writer, answer *impact.Answer, unrun []impact.Line) error {
	switch {
	case f.json:
		return writeJSON(w, newAffectedJSON(answer, unrun))
	case f.format.value == "names":
		return writeNames(w, answer.Tests, func(t impact.Affected) string { return t.Name })
	}
	pick := runner.Pick{Program: answer.Program, Tests: lists.Map(answer.Tests, func(t impact.Affected) suite.Test { return t.Test })}
	return failed(runner.For(answer.Form).WriteList(w, pick, answer.Cause != ""))
}

type affectedJSON struct {
	Tests  []affectedTest `json:"tests"`
	Total  int            `json:"total"`
	All    bool           `json:"all"`
	Causes []string       `json:"causes"`
	Unrun  []unrunLine    `json:"lines_not_run"`
	// Ignored is always empty, and stays for the scripts that read it.
	Ignored []string `json:"ignored"`
}

type affectedTest struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type unrunLine struct {
	Path   string `json:"file"`
	Number int    `json:"line"`
}

// newAffectedJSON gives empty lists, never null.
func newAffectedJSON(answer *impact.Answer, unrun []impact.Line) affectedJSON {
	return affectedJSON{
		Tests: lists.Map(answer.Tests, func(t impact.Affected) affectedTest { return affectedTest{t.Name, t.Reason} }),
		Unrun: lists.Map(unrun, func(line impact.Line) unrunLine { return unrunLine(line) }),
		Total: answer.Total, All: answer.Cause != "", Ignored: []string{},
		Causes: slices.DeleteFunc([]string{answer.Cause}, func(cause string) bool { return cause == "" }),
	}
}
