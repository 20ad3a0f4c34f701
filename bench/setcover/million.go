package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/setcover"
)

const (
	millionTests   = 1_000_000
	millionGoals   = 2000
	millionDensity = 0.05
	millionName    = "1,000,000 × 2,000, 5% full"
)

// childReport is what a child process says of its run.
type childReport struct {
	Reading, Solving time.Duration
	Cost, Bound      int64
}

func runMillion(ctx context.Context, _ folder, out *score.Table) error {
	file, err := os.CreateTemp("", "setcover-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := generate(file); err != nil {
		return err
	}
	greedy, memory, err := spawn(ctx, "greedy", file)
	if err != nil {
		return err
	}
	result := fmt.Sprintf("%d tests, %d MiB, read in %.1f s", greedy.Cost, memory>>20, greedy.Reading.Seconds())
	out.Add(millionName, "greedy in under 1 GiB", result, greedy.Reading+greedy.Solving, memory < 1<<30)

	optimal, memory, err := spawn(ctx, "optimal", file)
	if err != nil {
		return err
	}
	result = fmt.Sprintf("%d tests, bound %d, %d MiB, read in %.1f s", optimal.Cost, optimal.Bound, memory>>20, optimal.Reading.Seconds())
	out.Add(millionName, "optimal ends at 10 s plus reading", result, optimal.Reading+optimal.Solving,
		optimal.Solving < defaultLimit+grace && optimal.Cost <= greedy.Cost)
	return nil
}

// generate writes a sparse file. The gaps between a row's goals are geometric.
func generate(w io.Writer) error {
	random := rand.New(rand.NewPCG(1, 0))
	meanGap := -1 / math.Log(1-millionDensity)
	gap := func() int64 { return int64(random.ExpFloat64() * meanGap) }
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, millionTests, millionGoals)
	var line []byte
	for range millionTests {
		line = append(line[:0], '1')
		for goal := gap(); goal < millionGoals; goal += 1 + gap() {
			line = strconv.AppendInt(append(line, ' '), goal, 10)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// spawn runs an algorithm in a new process, so that the peak of resident memory is its own.
func spawn(ctx context.Context, algorithm string, matrix *os.File) (report childReport, memory int64, err error) {
	self, err := os.Executable()
	if err != nil {
		return report, 0, err
	}
	if _, err := matrix.Seek(0, io.SeekStart); err != nil {
		return report, 0, err
	}
	child := exec.CommandContext(ctx, self, "-child", algorithm)
	child.Stdin, child.Stderr = matrix, os.Stderr
	output, err := child.Output()
	if err != nil {
		return report, 0, fmt.Errorf("%s on a million tests: %w", algorithm, err)
	}
	err = json.Unmarshal(output, &report)
	return report, score.PeakMemory(child.ProcessState), err
}

func runChild(ctx context.Context, algorithm string) error {
	start := time.Now()
	file, err := matrixfile.Read(ctx, os.Stdin, "standard input", "")
	if err != nil {
		return err
	}
	report := childReport{Reading: time.Since(start)}
	solve := setcover.Optimal
	if algorithm == "greedy" {
		solve = setcover.Greedy
	}
	p := setcover.Problem{Matrix: file.Matrix, TimeLimit: defaultLimit}
	pick, err := solve(ctx, p)
	if err != nil {
		return err
	}
	report.Solving, report.Bound = time.Since(start)-report.Reading, pick.Bound
	if report.Cost, err = recount(p, pick); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}
