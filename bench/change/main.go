// Command change holds explain, affected and incremental runs against their targets on a
// real project, and prints a Markdown table. Run it from the top of the repository:
//
//	go run ./bench/change -project DIR -line src/file.cpp:LINE
//
// DIR holds a pipeline.yaml with `matrix: {export: true}`. LINE is a statement of a leaf
// function. The benchmark adds a branch before it, and restores the file at the end.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"covpipe/bench/internal/score"
)

type bench struct {
	ctx              context.Context
	covpipe, project string
}

// affected needs this flag too, or it would name every test because an option differs from the measurement's.
const incremental = "--set=run-per-test.incremental=true"

func main() {
	project := flag.String("project", "", "the folder of the pipeline")
	line := flag.String("line", "", "a statement of a leaf function, as FILE:LINE")
	covpipe := flag.String("covpipe", "bin/covpipe", "the program to measure")
	score.Main(func(ctx context.Context, out *score.Table) error {
		program, err := filepath.Abs(*covpipe)
		if err != nil {
			return err
		}
		return bench{ctx, program, *project}.run(out, *line)
	})
}

func (b bench) run(out *score.Table, line string) (err error) {
	name, digits, _ := strings.Cut(line, ":")
	path := filepath.Join(b.project, name)
	original, err := os.ReadFile(path)
	lines := slices.Collect(bytes.Lines(original))
	number, _ := strconv.Atoi(digits)
	if err != nil || number < 1 || number > len(lines) {
		return errors.Join(err, errors.New("-line must name a line of a file in -project"))
	}
	if _, err := b.measure(); err != nil {
		return err
	}
	fmt.Println("| Work | Target | Result | Seconds | Verdict |\n|---|---|---|---|---|")
	names, err := b.question(out, "`explain FILE:LINE`", "explain", line)
	if err != nil || len(names) == 0 {
		return errors.Join(err, errors.New("-line must name a line that some test runs"))
	}
	if _, err := b.question(out, "`explain --test`", "explain", "--test", names[0]); err != nil {
		return err
	}
	edited := slices.Insert(lines, number-1, []byte("{ volatile int never = 0; if (never) never++; }\n"))
	defer func() { err = errors.Join(err, os.WriteFile(path, original, 0o666)) }()
	if err := os.WriteFile(path, bytes.Join(edited, nil), 0o666); err != nil {
		return err
	}
	if _, err := b.question(out, "`affected`", "affected", incremental); err != nil {
		return err
	}
	return b.compareWithForce(out)
}

func (b bench) question(out *score.Table, work string, args ...string) ([]string, error) {
	began := time.Now()
	output, _, err := b.call(args...)
	took := time.Since(began)
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
	if err == nil {
		out.Add(work, "under a second", fmt.Sprintf("%d lines", len(lines)), took, took < time.Second)
	}
	return lines, err
}

func (b bench) compareWithForce(out *score.Table) error {
	var took [2]time.Duration
	var matrices [2][]byte
	for i, flags := range [][]string{nil, {"--from", "run-per-test", "--force"}} {
		var err error
		took[i], err = b.measure(flags...)
		if err != nil {
			return err
		}
		matrices[i], err = os.ReadFile(filepath.Join(b.project, "out", "new.txt"))
		if err != nil {
			return err
		}
	}
	const work = "`run-per-test` with `incremental`"
	share, equal := 100*took[0].Seconds()/took[1].Seconds(), bytes.Equal(matrices[0], matrices[1])
	out.Add(work, "at most 20% of `--force`", fmt.Sprintf("%.0f%% of %.1f s", share, took[1].Seconds()), took[0], share <= 20)
	out.Add(work, "the matrix of `--force`", fmt.Sprintf("equal: %t", equal), took[0], equal)
	return nil
}

// measure runs the pipeline up to the matrix, and returns the time that run-per-test took.
func (b bench) measure(flags ...string) (time.Duration, error) {
	run := []string{"run", "--until", "matrix", incremental, "--log-format", "json"}
	_, log, err := b.call(append(run, flags...)...)
	for line := range strings.Lines(log) {
		var event struct {
			Stage string
			Took  float64
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Stage == "run-per-test" && event.Took > 0 {
			return time.Duration(event.Took * float64(time.Millisecond)), err
		}
	}
	return 0, errors.Join(err, errors.New("the log has no time for run-per-test"))
}

func (b bench) call(args ...string) (output, log string, err error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(b.ctx, b.covpipe, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.project, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return stdout.String(), stderr.String(), nil
}
