package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/report/explain"
	"covpipe/internal/text"
)

type explainFlags struct {
	questionFlags
	test   string
	mutant int
}

func (a *app) explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain {FILE:LINE | --test NAME | --mutant N}",
		Short: "Say which tests run a line, what a test is good for, or what a mutant changes",
		Long: "Print the tests that run a line, one name a line. With --test, say what a test\n" +
			"covers, what it alone covers, and which chosen tests take its place.\n" +
			"With --mutant, print a mutant as a patch for `git apply`.\n\nThe answer comes from the last run.",
		Example: "  covpipe explain src/parse.c:120\n  covpipe explain --test Parser.EmptyInput\n  covpipe explain --mutant 12 | git apply",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ofMutant := cmd.Flags().Changed("mutant")
			if (f.test != "" || ofMutant) == (len(args) > 0) || f.test != "" && ofMutant {
				return errors.New("give either FILE:LINE or --test NAME or --mutant N")
			}
			stored, err := f.open(a.stages)
			if err != nil {
				return err
			}
			if ofMutant {
				return f.explainMutant(cmd, stored)
			}
			if f.test != "" {
				return f.explainTest(cmd, stored)
			}
			return f.explainLine(cmd, stored, args[0])
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.test, "test", "", "explain the test with this `NAME`")
	cmd.Flags().IntVar(&f.mutant, "mutant", 0, "print mutant number `N` as a patch")
	return cmd
}

func (f *explainFlags) explainLine(cmd *cobra.Command, stored *results, place string) error {
	colon := strings.LastIndexByte(place, ':')
	number, err := strconv.Atoi(place[colon+1:])
	if colon < 1 || err != nil || number < 1 {
		return fmt.Errorf("%q names no line; write it like src/parse.c:120, or name a test with --test", place)
	}
	tests, cov := needed(stored, artifact.Suite), needed(stored, artifact.Coverage)
	if stored.err != nil {
		return failed(stored.err)
	}
	fromHere, err := filepath.Abs(place[:colon])
	if err != nil {
		return failed(err)
	}
	fromHere = pathname.Resolved(fromHere)
	file, err := explain.FindFile(cov.Table, pathname.Rel(stored.Env.Root, fromHere), fromHere, filepath.Clean(place[:colon]))
	if err != nil {
		return err
	}
	log, measured := zerolog.Ctx(cmd.Context()), cov.Table.Files[file]
	if now, err := os.ReadFile(stored.Env.Abs(measured.Path)); err == nil && !bytes.Equal(now, measured.Text) {
		log.Warn().Msgf("%s has changed since it was measured, and the answer is about its lines as they were", measured.Path)
	}
	line, err := explain.WhoRuns(tests, cov.Suite, file, number)
	if err != nil {
		return err
	}
	if line.Unmeasured > 0 {
		log.Warn().Msgf("this leaves out %s, whose lines are not known", text.Count(line.Unmeasured, "unmeasured test"))
	}
	if f.json {
		return writeJSON(cmd.OutOrStdout(), line)
	}
	if len(line.Tests) == 0 {
		log.Info().Msgf("no test runs %s:%d", line.File, number)
	}
	return writeNames(cmd.OutOrStdout(), line.Tests, func(t explain.Ref) string { return t.Name })
}

func (f *explainFlags) explainTest(cmd *cobra.Command, stored *results) error {
	tests, cov, m := needed(stored, artifact.Suite), needed(stored, artifact.Coverage), needed(stored, artifact.Matrix)
	if stored.err != nil {
		return failed(stored.err)
	}
	test, err := explain.FindTest(tests, f.test)
	if err != nil {
		return err
	}
	inputs := goalset.Inputs{Table: cov.Table}
	if detection, ok := optional(stored, artifact.Faults); ok {
		inputs.Faults = detection.Findings
	}
	if mutation, ok := optional(stored, artifact.Mutants); ok {
		inputs.Mutants = mutation.Result
	}
	goals, err := m.Layout.Open(inputs)
	if err != nil {
		return failed(err)
	}
	from := explain.Results{Suite: tests, Coverage: cov.Suite, Goals: goals, Rows: m.Rows}
	if selection, ok := optional(stored, artifact.Selection); ok {
		from.Selection = &selection
	}
	explained, err := from.Explain(test)
	if err != nil {
		return failed(err)
	}
	if f.json {
		return writeJSON(cmd.OutOrStdout(), explained)
	}
	return failed(explained.WriteText(cmd.OutOrStdout()))
}

func (f *explainFlags) explainMutant(cmd *cobra.Command, stored *results) error {
	tests, mutation := needed(stored, artifact.Suite), needed(stored, artifact.Mutants)
	if stored.err != nil {
		return failed(stored.err)
	}
	if f.mutant < 1 || f.mutant > len(mutation.Mutants) {
		return fmt.Errorf("there is no mutant %d; they are numbered from 1 to %d", f.mutant, len(mutation.Mutants))
	}
	path := mutation.Mutants[f.mutant-1].Path
	if now, err := os.ReadFile(stored.Env.Abs(path)); err == nil && !bytes.Equal(now, mutation.Sources[path]) {
		zerolog.Ctx(cmd.Context()).Warn().Msgf("%s has changed since it was mutated, and the patch is for its text as it was", path)
	}
	explained, err := explain.NewMutant(mutation.Result, f.mutant-1, tests, stored.Env.Root)
	if err != nil {
		return failed(err)
	}
	if f.json {
		return writeJSON(cmd.OutOrStdout(), explained)
	}
	return failed(explained.WriteText(cmd.OutOrStdout()))
}
