// Package score is what the benchmarks share: named groups of targets, and a table of verdicts.
package score

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Group measures some targets. S is what all groups of a benchmark work on.
type Group[S any] struct {
	Name string
	Run  func(ctx context.Context, subject S, out *Table) error
}

// Choose declares the flag -groups. The function that it returns runs the groups that the flag names.
func Choose[S any](groups []Group[S]) func(context.Context, S, *Table) error {
	var names []string
	for _, g := range groups {
		names = append(names, g.Name)
	}
	list := flag.String("groups", strings.Join(names, ","), "the groups of targets to run")
	return func(ctx context.Context, subject S, out *Table) error {
		wanted := strings.Split(*list, ",")
		for _, name := range wanted {
			if !slices.Contains(names, name) {
				return fmt.Errorf("unknown group %q: choose from %s", name, strings.Join(names, ", "))
			}
		}
		fmt.Println("| Work | Target | Result | Seconds | Verdict |\n|---|---|---|---|---|")
		for _, name := range wanted {
			before := out.targets
			if err := groups[slices.Index(names, name)].Run(ctx, subject, out); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if out.targets == before {
				return fmt.Errorf("the group %s had nothing to measure: leave it out with -groups", name)
			}
		}
		fmt.Printf("\n%d of %d targets met.\n", out.targets-out.missed, out.targets)
		return nil
	}
}

// Main parses the flags and runs a benchmark. The exit status is 1 if a target
// is missed, and 2 if the benchmark cannot run.
func Main(run func(context.Context, *Table) error) {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var out Table
	err := run(ctx, &out)
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	case out.missed > 0:
		os.Exit(1)
	}
}

// Table prints each row, in Markdown, as soon as it is measured.
type Table struct{ targets, missed int }

// Add prints a row with a target.
func (t *Table) Add(work, target, result string, took time.Duration, met bool) {
	verdict := "met"
	t.targets++
	if !met {
		verdict = "**missed**"
		t.missed++
	}
	printRow(work, target, result, took, verdict)
}

// Note prints a row that has no target.
func (t *Table) Note(work, result string, took time.Duration) {
	printRow(work, "–", result, took, "–")
}

func printRow(work, target, result string, took time.Duration, verdict string) {
	fmt.Printf("| %s | %s | %s | %.3f | %s |\n", work, target, result, took.Seconds(), verdict)
}

// PeakMemory is the most resident bytes that a process, or one of its children, had.
func PeakMemory(ended *os.ProcessState) int64 {
	peak := ended.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" { // which alone counts in bytes
		return peak
	}
	return peak << 10
}
