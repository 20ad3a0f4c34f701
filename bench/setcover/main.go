// Command setcover holds the solver against its targets, and prints a Markdown table.
//
//	go run ./bench/setcover [-groups cover,budget,easy,hard,million] DATA_FOLDER
//
// The folder holds optima.tsv, budget.tsv and a sparse NAME.txt.gz for each
// instance that they name. The cover group needs cbc on the PATH.
package main

import (
	"context"
	"errors"
	"flag"

	"covpipe/bench/internal/score"
)

func main() {
	runGroups := score.Choose([]score.Group[folder]{
		{Name: "cover", Run: runCover},
		{Name: "budget", Run: runBudget},
		{Name: "easy", Run: runEasy},
		{Name: "hard", Run: runHard},
		{Name: "million", Run: runMillion},
	})
	child := flag.String("child", "", "run this algorithm on standard input, as the million group does in a process of its own")
	score.Main(func(ctx context.Context, out *score.Table) error {
		switch {
		case *child != "":
			return runChild(ctx, *child)
		case flag.NArg() != 1:
			return errors.New("usage: setcover [-groups LIST] DATA_FOLDER")
		}
		return runGroups(ctx, folder(flag.Arg(0)), out)
	})
}
