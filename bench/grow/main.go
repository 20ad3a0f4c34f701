// Command grow holds grow-inputs against its targets, and prints a Markdown table. They are every feasible branch
// of ten programs in 20,000 runs; more kills than mixed gets in ten times the runs; and 37 of tcas's 41 faults in a minute.
// Run it from the top of the repository:
//
//	go run ./bench/grow [-groups grow,mixed,uniform,kills,faults] [-seeds N] [-only NAME] FOLDER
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
	"slices"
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
%s  - matrix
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
		{Name: "kills", Run: kills},
		{Name: "faults", Run: faults},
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

func chosenPrograms() []program {
	return slices.DeleteFunc(slices.Clone(programs), func(p program) bool { return !strings.Contains(p.path, *only) })
}

// scheme is "grow", "mutants" for the same with that option, or an rng of generate-inputs.
type scheme string

func (s scheme) run(ctx context.Context, b bench, out *score.Table) error {
	for _, p := range chosenPrograms() {
		began := time.Now()
		var worst branches
		for seed := 1; seed <= *seeds; seed++ {
			r, err := b.measure(ctx, p, s.step(p, *runs, seed))
			if err != nil {
				return err
			}
			if taken := r.Full.Branches; seed == 1 || taken.Covered < worst.Covered {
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
func (s scheme) step(p program, n, seed int) string {
	options := fmt.Sprintf("n: %d, seed: %d, %s", n, seed, p.input)
	if s == "grow" || s == "mutants" {
		return fmt.Sprintf("grow-inputs: {mutants: %t, %s}", s == "mutants", options)
	}
	return fmt.Sprintf("generate-inputs: {rng: %s, constants: [%q], %s}", s, filepath.Base(p.path), options)
}

type branches struct{ Covered, Total int }

// results is a part of results.json, with the time that it took to build the program and make the suite.
type results struct {
	Full struct {
		Tests    int
		Branches branches `json:"branches_without_throws"`
	}
	Reduced         struct{ Tests int }
	Mutants, Faults struct{ Total, Full, Reduced int }
	making          time.Duration
}

// measure runs a whole pipeline on a copy of the program, so its figures are verified. The judges are further stages.
func (b bench) measure(ctx context.Context, p program, step string, judges ...string) (r results, err error) {
	from := b.others
	if p.own {
		from = "bench/grow/testdata"
	}
	code, err := os.ReadFile(filepath.Join(from, p.path))
	if err != nil {
		return r, err
	}
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return r, err
	}
	source, file, further := filepath.Base(p.path), filepath.Join(dir, "pipeline.yaml"), ""
	for _, judge := range judges {
		further += "  - " + judge + "\n"
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, source), code, 0o666),
		os.WriteFile(file, fmt.Appendf(nil, pipeline, source, step, further), 0o666))
	if err != nil {
		return r, err
	}
	maker, _, _ := strings.Cut(step, ":")
	began := time.Now()
	if err := command(ctx, b.covpipe, "run", file, "--until", maker); err != nil {
		return r, fmt.Errorf("%s: %w", p.path, err)
	}
	r.making = time.Since(began)
	if err := command(ctx, b.covpipe, "run", file); err != nil {
		return r, fmt.Errorf("%s: %w", p.path, err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "out", "results.json"))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func command(ctx context.Context, words ...string) error {
	if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, output)
	}
	return nil
}
