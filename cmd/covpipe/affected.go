package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/cc/build"
	"covpipe/internal/cover/impact"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/engine"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

type affectedFlags struct {
	questionFlags
	base, diff string
	format     *choice
}

func affectedCommand() *cobra.Command {
	f := affectedFlags{format: newChoice("names", "runner")}
	cmd := &cobra.Command{
		Use:   "affected",
		Short: "Print the tests that a change can affect",
		Long: "Print the tests that the changes since the last run can affect, one name a line.\n" +
			"It builds and runs nothing. Where it cannot place a change, it names every test,\nand says why on standard error.",
		Example: "  covpipe affected\n  covpipe affected --base origin/main --format runner\n  git diff | covpipe affected --diff -",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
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

func (f *affectedFlags) run(cmd *cobra.Command) error {
	stored, err := f.open()
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	patch, err := f.patch(ctx, cmd.InOrStdin(), stored.Env.Root)
	if err != nil {
		return err
	}
	runs, program := needed(stored, artifact.Runs), needed(stored, artifact.Build)
	q := &impact.Query{
		Root: stored.Env.Root, Own: stored.Env.Own(), Patch: patch, Watched: map[string]impact.Watched{},
		Baseline: needed(stored, artifact.Baseline), Suite: needed(stored, artifact.Suite),
		Program: program, Runs: runs.Runs, Class: runs.Class,
	}
	if stored.err != nil {
		return failed(stored.err)
	}
	if cov, ok := optional(stored, artifact.Coverage); ok {
		q.Coverage = cov.Suite
	}
	for _, file := range []string{f.file, f.diff} {
		if abs, err := filepath.Abs(file); err == nil && file != "" {
			q.Watched[pathname.Rel(q.Root, pathname.Resolved(abs))] = impact.Watched{Role: impact.Irrelevant}
		}
	}
	scratch, err := os.MkdirTemp("", "covpipe-affected-")
	if err != nil {
		return failed(err)
	}
	defer os.RemoveAll(scratch)
	if err := addDrifts(ctx, q, stored.Stored, scratch); err != nil {
		return failed(err)
	}
	answer, err := q.Affected(ctx)
	if err != nil {
		return failed(err)
	}
	logAnswer(zerolog.Ctx(ctx), answer, q.Suite.Form)
	return f.write(cmd.OutOrStdout(), answer, program, q.Suite.Form)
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

// addDrifts tells the query what the stages know: which files they depend on, and what else has changed.
func addDrifts(ctx context.Context, q *impact.Query, stored *engine.Stored, scratch string) error {
	for _, d := range stored.Drifts(ctx, artifact.Runs.Name) {
		role, changed := roleOf(d), len(d.Reasons) > 0
		for path, differs := range d.Watched {
			known := q.Watched[path]
			q.Watched[path] = impact.Watched{Role: known.Role | role, Changed: known.Changed || differs}
			changed = changed || differs
		}
		if role != impact.SuiteFile {
			for _, reason := range d.Reasons {
				q.Causes = append(q.Causes, "`"+d.Stage+"` is stale ("+reason+")")
			}
		} else if changed {
			reloaded, err := engine.Preview(ctx, stored, artifact.Suite, scratch)
			if err != nil {
				return err
			}
			q.Reloaded = &reloaded
		}
	}
	return nil
}

func roleOf(d engine.Drift) impact.Role {
	switch {
	case !d.Measures:
		return impact.Irrelevant
	case slices.Contains(d.Makes, artifact.Runs.Name):
		return impact.TestInput
	case slices.Contains(d.Makes, artifact.Suite.Name) && d.SelfContained:
		return impact.SuiteFile
	}
	return impact.BuildInput
}

func logAnswer(log *zerolog.Logger, answer *impact.Answer, form suite.Form) {
	const most = 10
	for _, cause := range answer.Causes[:min(len(answer.Causes), most)] {
		log.Warn().Msg("every test is named: " + cause)
	}
	if len(answer.Causes) > 0 && slices.Contains(runner.All, runner.For(form)) {
		log.Warn().Msg("such a change can also add tests, whose names are not known without a build; run the whole suite")
	}
	if len(answer.Ignored) > 0 {
		log.Info().Msgf("taken not to matter: %s", text.Some(answer.Ignored, most))
	}
	for _, line := range answer.Unrun {
		log.Warn().Msgf("no test runs the changed line %s:%d", line.Path, line.Number)
	}
	log.Info().Msgf("the change can affect %d of %s", len(answer.Tests), text.Count(answer.Total, "test"))
}

func (f *affectedFlags) write(w io.Writer, answer *impact.Answer, program *build.Program, form suite.Form) error {
	switch {
	case f.json:
		return writeJSON(w, newAffectedJSON(answer))
	case f.format.value == "names":
		return writeNames(w, answer.Tests, func(t impact.Affected) string { return t.Name })
	}
	pick := runner.Pick{Program: program, Tests: lists.Map(answer.Tests, func(t impact.Affected) suite.Test { return t.Test })}
	return failed(runner.For(form).WriteList(w, pick, len(answer.Causes) > 0))
}

type affectedJSON struct {
	Tests   []affectedTest `json:"tests"`
	Total   int            `json:"total"`
	All     bool           `json:"all"`
	Causes  []string       `json:"causes"`
	Unrun   []unrunLine    `json:"lines_not_run"`
	Ignored []string       `json:"ignored"`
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
func newAffectedJSON(answer *impact.Answer) affectedJSON {
	return affectedJSON{
		Tests: lists.Map(answer.Tests, func(t impact.Affected) affectedTest { return affectedTest{t.Name, t.Reason} }),
		Unrun: lists.Map(answer.Unrun, func(line impact.Line) unrunLine { return unrunLine(line) }),
		Total: answer.Total, All: len(answer.Causes) > 0,
		Causes: append([]string{}, answer.Causes...), Ignored: append([]string{}, answer.Ignored...),
	}
}
