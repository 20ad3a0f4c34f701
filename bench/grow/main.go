// Command grow holds grow-inputs against its target, which is every feasible branch of ten programs in
// 20,000 runs, and prints a Markdown table. Run it from the top of the repository:
//
//	go run ./bench/grow [-groups grow,mixed,uniform] [-seeds N] [-only NAME] FOLDER
//
// Five of the programs are other people's. FOLDER holds clones of the repositories that programs.go names.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"covpipe/bench/internal/score"
)

var (
	runs  = flag.Int("n", 20_000, "how often each scheme may run a program")
	seeds = flag.Int("seeds", 1, "how many seeds to try; a row shows the worst")
	only  = flag.String("only", "", "try only the programs whose path holds this")
)

const pipeline = `stages:
  - instrument: {sources: [%q], link-flags: [-lm]}
  - %s
  - run-per-test: {timeout: 1s}
  - gcov-parse
  - matrix
  - greedy-reduce
  - rerun
  - report
`

// bench has a scratch folder, the binary under test, and the folder of other people's programs.
type bench struct{ dir, covpipe, others string }

func main() {
	runGroups := score.Choose([]score.Group[bench]{
		{Name: "grow", Run: scheme("grow").run},
		{Name: "mixed", Run: scheme("mixed").run},
		{Name: "uniform", Run: scheme("uniform").run},
	})
	score.Main(func(ctx context.Context, out *score.Table) error {
		if flag.NArg() != 1 {
			return errors.New("usage: grow [-groups LIST] [-seeds N] [-only NAME] FOLDER")
		}
		dir, err := os.MkdirTemp("", "grow-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		b := bench{dir: dir, covpipe: filepath.Join(dir, "covpipe"), others: flag.Arg(0)}
		if err := command(ctx, "go", "build", "-o", b.covpipe, "./cmd/covpipe"); err != nil {
			return err
		}
		return runGroups(ctx, b, out)
	})
}

// scheme is "grow", or an rng of generate-inputs.
type scheme string

func (s scheme) run(ctx context.Context, b bench, out *score.Table) error {
	for _, p := range programs {
		if !strings.Contains(p.path, *only) {
			continue
		}
		began := time.Now()
		var worst branches
		for seed := 1; seed <= *seeds; seed++ {
			taken, err := b.measure(ctx, p, s, seed)
			if err != nil {
				return fmt.Errorf("%s: %w", p.path, err)
			}
			if seed == 1 || taken.Covered < worst.Covered {
				worst = taken
			}
		}
		work, feasible := fmt.Sprintf("%s, %s", filepath.Base(p.path), s), worst.Total-p.infeasible
		result, took := fmt.Sprintf("%d of %d", worst.Covered, feasible), time.Since(began)/time.Duration(*seeds)
		if s == "grow" {
			// More than the feasible branches would mean that programs.go is wrong, which must not pass either.
			out.Add(work, "every feasible branch", result, took, worst.Covered == feasible)
		} else {
			out.Add(work, "no more than is feasible", result, took, worst.Covered <= feasible)
		}
	}
	return nil
}

// step is the entry of the pipeline that makes the suite.
func (s scheme) step(p program, source string, seed int) string {
	options := fmt.Sprintf("n: %d, seed: %d, %s", *runs, seed, p.input)
	if s == "grow" {
		return fmt.Sprintf("grow-inputs: {%s}", options)
	}
	return fmt.Sprintf("generate-inputs: {rng: %s, constants: [%q], %s}", s, source, options)
}

type branches struct{ Covered, Total int }

// measure runs a whole pipeline on a copy of the program, so the figure is one that the real gcov has verified.
func (b bench) measure(ctx context.Context, p program, s scheme, seed int) (branches, error) {
	from := b.others
	if p.own {
		from = "bench/grow/testdata"
	}
	code, err := os.ReadFile(filepath.Join(from, p.path))
	if err != nil {
		return branches{}, err
	}
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return branches{}, err
	}
	source, file := filepath.Base(p.path), filepath.Join(dir, "pipeline.yaml")
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, source), code, 0o666),
		os.WriteFile(file, fmt.Appendf(nil, pipeline, source, s.step(p, source, seed)), 0o666))
	if err != nil {
		return branches{}, err
	}
	if err := command(ctx, b.covpipe, "run", file); err != nil {
		return branches{}, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "out", "results.json"))
	if err != nil {
		return branches{}, err
	}
	var results struct {
		Full struct {
			Branches branches `json:"branches_without_throws"`
		}
	}
	err = json.Unmarshal(data, &results)
	return results.Full.Branches, err
}

func command(ctx context.Context, words ...string) error {
	if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, output)
	}
	return nil
}
