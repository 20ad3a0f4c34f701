// Command setcover holds the solver against its targets, and prints a Markdown table.
//
//	go run ./bench/setcover [-groups cover,budget,easy,hard,million] DATA_FOLDER
//
// The folder holds optima.tsv, budget.tsv and a sparse NAME.txt.gz for each
// instance that they name. The cover group needs cbc on the PATH. The exit
// status is 1 if a target is missed, and 2 if the benchmark cannot run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// group is one row of targets.
type group struct {
	name string
	run  func(ctx context.Context, data folder, out *table) error
}

var groups = []group{
	{"cover", runCover},
	{"budget", runBudget},
	{"easy", runEasy},
	{"hard", runHard},
	{"million", runMillion},
}

func main() {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	wanted := flag.String("groups", strings.Join(names, ","), "the groups of targets to run")
	child := flag.String("child", "", "run this algorithm on standard input, as the million group does in a process of its own")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var (
		out table
		err error
	)
	if *child != "" {
		err = runChild(ctx, *child)
	} else {
		err = run(ctx, strings.Split(*wanted, ","), names, &out)
	}
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "setcover:", err)
		os.Exit(2)
	case out.missed > 0:
		os.Exit(1)
	}
}

func run(ctx context.Context, wanted, known []string, out *table) error {
	if flag.NArg() != 1 {
		return errors.New("usage: setcover [-groups LIST] DATA_FOLDER")
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown group %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	fmt.Println("| Instance | Target | Result | Seconds | Verdict |\n|---|---|---|---|---|")
	for _, g := range groups {
		if !slices.Contains(wanted, g.name) {
			continue
		}
		before := out.rows
		if err := g.run(ctx, folder(flag.Arg(0)), out); err != nil {
			return err
		}
		if out.rows == before {
			return fmt.Errorf("%s has no instance of the group %s: leave it out with -groups", flag.Arg(0), g.name)
		}
	}
	fmt.Printf("\n%d of %d targets met.\n", out.rows-out.missed, out.rows)
	return nil
}

// table prints each row as soon as it is measured.
type table struct{ rows, missed int }

func (t *table) add(instance, target, result string, took time.Duration, met bool) {
	verdict := "met"
	if t.rows++; !met {
		verdict = "**missed**"
		t.missed++
	}
	fmt.Printf("| %s | %s | %s | %.3f | %s |\n", instance, target, result, took.Seconds(), verdict)
}
