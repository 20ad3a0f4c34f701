package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/cover/impact"
	"covpipe/internal/mutant"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/engine"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
	"covpipe/stages"
)

type testFlags struct {
	runFlags
	base, junit string
	mutate      bool
}

func (a *app) testCommand() *cobra.Command {
	f := &testFlags{runFlags: runFlags{jobs: count{most: maxJobs}}}
	cmd := &cobra.Command{
		Use:   "test [FILE]",
		Short: "Build, and run the tests that a change needs",
		Long: "Build, and run the tests that the changes since the last measurement can affect,\n" +
			"and those that failed. Without a measurement, run them all. Exit 3 if a test fails.",
		Example: "  covpipe test\n  covpipe test --base origin/main --mutate --junit junit.xml",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.test(cmd, args, f) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "count as changed the lines that differ from commit `REF`")
	flags.BoolVar(&f.mutate, "mutate", false, "also test the mutants of the changed lines")
	flags.StringVar(&f.junit, "junit", "", "write the verdicts to `FILE` as JUnit XML")
	flags.VarP(&f.jobs, "jobs", "j", "run this many tests at once (default: all cores)")
	return cmd
}

// A testRun is one call of `covpipe test`.
type testRun struct {
	*verdicts
	pipeline *spec.Pipeline
	options  engine.Options
	// patch says which lines have changed. Without one, earlier does, and without that none have.
	patch   *impact.Patch
	earlier *impact.Baseline
}

func (a *app) test(cmd *cobra.Command, args []string, f *testFlags) (err error) {
	ctx := cmd.Context()
	t := &testRun{verdicts: newVerdicts(func(lines string) { a.console.Print(cmd.OutOrStdout(), lines) })}
	if t.pipeline, err = f.load(args, a.stages); err != nil {
		return err
	}
	if t.options, err = a.engineOptions(cmd, args, &f.runFlags, t.pipeline); err != nil {
		return err
	}
	stored := engine.OpenStored(t.pipeline)
	if err := t.check(ctx, stored, f); err != nil {
		return err
	}
	if err := t.run(ctx, stored); err != nil {
		return failed(err)
	}
	stored = engine.OpenStored(t.pipeline)
	tests, err := engine.Read(stored, artifact.Suite)
	if err == nil && f.junit != "" {
		err = t.writeJUnit(f.junit, t.pipeline.Name)
	}
	if err != nil {
		return failed(err)
	}
	err = t.reviewLines(ctx, stored, f.mutate)
	t.print(t.summary(tests.Len))
	if failures := t.failures(); len(failures) > 0 {
		if err != nil {
			zerolog.Ctx(ctx).Warn().Msg(err.Error())
		}
		return engine.RejectedError{Reasons: []string{text.Count(len(failures), "test") + " failed: " + text.Some(failures, 5)}}
	}
	return failed(err)
}

// check finds a wrong call before anything is built.
func (t *testRun) check(ctx context.Context, stored *engine.Stored, f *testFlags) (err error) {
	switch {
	case stored.Needed(artifact.Runs.Name) == nil:
		return fmt.Errorf("the pipeline runs no tests; add the stage `run-per-test`")
	case stored.Needed(artifact.Coverage.Name) == nil && (f.mutate || f.base != ""):
		return fmt.Errorf("--base and --mutate need the coverage of lines; add the stage `gcov-parse`")
	case f.base != "":
		t.patch, err = impact.GitPatch(ctx, t.pipeline.Root, f.base)
	}
	return err
}

func (t *testRun) run(ctx context.Context, stored *engine.Stored) error {
	tester := &stages.Tester{Output: pathname.Short(t.pipeline.Root, t.pipeline.Output), Ran: t.add}
	if build := stages.BuildCommand(t.pipeline); build != "" {
		// The user's own tree may hold an older program, or none.
		tester.Ran = func(v stages.Verdict) {
			if v.Failure != "" {
				v.Command = text.ShellWords("sh", "-c", build) + " && (" + v.Command + ")"
			}
			t.add(v)
		}
	}
	// What cannot be read is measured anew.
	if earlier, err := engine.Last(stored, artifact.Baseline); err == nil {
		t.earlier, tester.Always = earlier, earlier.Failing
	}
	options := t.options
	options.Only = stored.Needed(artifact.Runs.Name)
	return engine.Run(ctx, stages.Testing(t.pipeline, tester), options)
}

// reviewLines lists the changed lines that no test ran, and the mutants of the others that no test killed.
func (t *testRun) reviewLines(ctx context.Context, stored *engine.Stored, mutate bool) error {
	needed, options := stored.Needed(artifact.Coverage.Name), t.options
	if needed == nil {
		return nil
	}
	options.Only = needed[len(needed)-1:]
	if err := engine.Run(ctx, t.pipeline, options); err != nil {
		return err
	}
	stored = engine.OpenStored(t.pipeline)
	changed, err := t.changedLines(ctx, stored)
	if err != nil {
		return err
	}
	lines, err := t.listUnrun(stored, changed)
	switch {
	case err != nil || !mutate:
		return err
	case len(t.failures()) > 0:
		t.print("No mutants are tested while a test fails.")
	case lines == 0:
		t.print("No line with code has changed, so there are no mutants. --base REF takes the changed lines from git.")
	default:
		var mutants []mutant.Mutant
		pipeline, last := stages.Mutating(t.pipeline, changed, &mutants)
		options.Only = []string{last}
		if err := engine.Preview(ctx, pipeline, options); err != nil {
			return err
		}
		t.listSurvivors(mutants)
	}
	return nil
}

func (t *testRun) changedLines(ctx context.Context, stored *engine.Stored) (impact.Changed, error) {
	if t.patch != nil {
		return t.patch.Changed(ctx, t.pipeline.Root), nil
	}
	now, err := engine.Read(stored, artifact.Baseline)
	if err != nil {
		return nil, err
	}
	return impact.ChangedBetween(cmp.Or(t.earlier, now), now), nil
}

// listUnrun returns the number of changed lines with code.
func (t *testRun) listUnrun(stored *engine.Stored, changed impact.Changed) (int, error) {
	cov, err := engine.Read(stored, artifact.Coverage)
	if err != nil {
		return 0, err
	}
	var indexes []int
	for i := range cov.Table.Lines {
		if changed(impact.LineAt(cov.Table, i)) {
			indexes = append(indexes, i)
		}
	}
	if indexes == nil {
		return 0, nil
	}
	ran, err := impact.LinesRun(cov.Suite)
	if err != nil {
		return 0, err
	}
	unrun := slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return ran[i] })
	for _, i := range unrun {
		line := impact.LineAt(cov.Table, i)
		t.print(fmt.Sprintf("%s:%d: no test ran this changed line", line.Path, line.Number))
	}
	t.print(fmt.Sprintf("Tests ran %d of %s with code.", len(indexes)-len(unrun), text.Count(len(indexes), "changed line")))
	return len(indexes), nil
}

func (t *testRun) listSurvivors(mutants []mutant.Mutant) {
	for _, m := range mutants {
		if m.Status != mutant.Killed && m.Status != mutant.Invalid {
			t.print(fmt.Sprintf("%s:%d:%d: mutant %s: `%.60s` to `%.60s`",
				m.Path, m.Start.Line, m.Start.Column, m.Status, text.Squeeze(m.Original), text.Squeeze(m.Replacement)))
		}
	}
	score := (&mutant.Result{Mutants: mutants}).Score(nil)
	t.print(fmt.Sprintf("Tests killed %d of %s of the changed lines.", score.Full, text.Count(score.Decided(), "mutant")))
}
