package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/report"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

type reduceFlags struct {
	k                 count
	algorithm, format *choice
	timeLimit         time.Duration
	json              bool
}

func (a *app) reduceCommand() *cobra.Command {
	f := &reduceFlags{
		k:         count{most: math.MaxInt32},
		algorithm: newChoice("optimal", "greedy"),
		format:    &choice{allowed: []string{"dense", "csv", "sparse"}},
	}
	cmd := &cobra.Command{
		Use:   "reduce MATRIX",
		Short: "Reduce a coverage matrix from anywhere",
		Long: "Reduce a matrix of tests against goals, and print the chosen test numbers.\n\n" +
			"MATRIX is a file, gzipped or not, or - for standard input. No compiler is needed.",
		Example: "  covpipe reduce out/new.txt -k 5\n  covpipe reduce coverage.csv --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("name one matrix file, or - for standard input")
			case f.timeLimit <= 0:
				return errors.New("--time-limit must be above zero, such as 30s")
			}
			file, err := readMatrix(cmd, args[0], matrixfile.Format(f.format.value))
			if err != nil {
				return err
			}
			return failed(a.reduce(cmd.Context(), cmd.OutOrStdout(), file, f))
		},
	}
	flags := cmd.Flags()
	flags.VarP(&f.k, "k", "k", "keep at most this many tests (default: keep every goal)")
	flags.Var(f.algorithm, "algorithm", "how to pick")
	flags.Var(f.format, "format", "the matrix's format (default: told from its content)")
	flags.DurationVar(&f.timeLimit, "time-limit", 10*time.Second, "when to stop searching and give the best pick so far")
	flags.BoolVar(&f.json, "json", false, "print the results.json object")
	f.algorithm.complete(cmd, "algorithm")
	f.format.complete(cmd, "format")
	return cmd
}

func readMatrix(cmd *cobra.Command, path string, format matrixfile.Format) (*matrixfile.File, error) {
	if path == "-" {
		return matrixfile.Read(cmd.Context(), interruptible(cmd.Context(), cmd.InOrStdin()), "standard input", format)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return matrixfile.Read(cmd.Context(), file, path, format)
}

// interruptible lets Ctrl-C end a read that waits for a terminal or a silent pipe.
func interruptible(ctx context.Context, source io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}

// reduce prints the best pick so far even when it is interrupted.
func (a *app) reduce(ctx context.Context, out io.Writer, file *matrixfile.File, f *reduceFlags) error {
	if file.Matrix.Covered() == 0 {
		return errors.New("no test of the matrix covers any goal, so there is nothing to keep")
	}
	selection := setcover.Selection{Algorithm: f.algorithm.value + "-reduce", Unit: setcover.UnitTests, K: f.k.value}
	if file.Costs != nil {
		selection.Unit = setcover.UnitCost
	}
	solve := setcover.Optimal
	if f.algorithm.value == "greedy" {
		solve = setcover.Greedy
	}
	meter := a.console.Meter("reduce")
	pick, err := solve(ctx, setcover.Problem{
		Matrix: file.Matrix, Costs: file.Costs, K: f.k.value, TimeLimit: f.timeLimit,
		Progress: func(best, bound int64) { meter.Status(fmt.Sprintf("best %d, bound %d", best, bound)) },
	})
	meter.Close()
	selection.Pick = pick
	if len(pick.Tests) == 0 {
		return err
	}
	zerolog.Ctx(ctx).Info().Msgf("%d of %s keep %d of %s covered: %s", len(pick.Tests), text.Count(file.Matrix.Tests(), "test"),
		pick.Covered, text.Count(file.Matrix.Covered(), "goal"), report.Proof(selection))
	if f.json {
		return errors.Join(err, report.MatrixJSON(out, file.Matrix, file.Names, selection))
	}
	return errors.Join(err, report.Choice(out, pick.Tests))
}
