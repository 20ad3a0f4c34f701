package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"covpipe/internal/goal/matrixfile"
)

// runCBC returns the optimum of the full cover, and how long cbc took to read the model and prove it.
func runCBC(ctx context.Context, file *matrixfile.File) (int64, time.Duration, error) {
	dir, err := os.MkdirTemp("", "setcover-")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(dir)
	model, solution := filepath.Join(dir, "cover.lp"), filepath.Join(dir, "solution.txt")
	if err := os.WriteFile(model, coverLP(file), 0o600); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	if output, err := exec.CommandContext(ctx, "cbc", model, "solve", "solution", solution).CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("cbc (Debian's coinor-cbc): %w\n%s", err, output)
	}
	took := time.Since(start)
	answer, err := os.ReadFile(solution)
	if err != nil {
		return 0, 0, err
	}
	var value float64
	if _, err := fmt.Sscanf(string(answer), "Optimal - objective value %g", &value); err != nil {
		return 0, 0, fmt.Errorf("cbc proved no optimum: %.80s", answer)
	}
	return int64(math.Round(value)), took, nil
}

// coverLP writes the matrix as it is in LP format: a variable for each test, and a constraint for each goal that some test covers.
func coverLP(file *matrixfile.File) []byte {
	m := file.Matrix
	var lp, variables bytes.Buffer
	sums := make([][]byte, m.Goals())
	lp.WriteString("Minimize\n cost:")
	for test := range m.Tests() {
		fmt.Fprintf(&lp, " + %d x%d", costOf(file.Costs, test), test)
		fmt.Fprintf(&variables, " x%d", test)
		for _, goal := range m.Row(test, nil) {
			sums[goal] = fmt.Appendf(sums[goal], " + x%d", test)
		}
	}
	lp.WriteString("\nSubject To\n")
	for goal, sum := range sums {
		if sum != nil {
			fmt.Fprintf(&lp, " g%d:%s >= 1\n", goal, sum)
		}
	}
	fmt.Fprintf(&lp, "Binary\n%s\nEnd\n", &variables)
	return lp.Bytes()
}
