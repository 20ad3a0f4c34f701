package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"covpipe/bench/internal/score"
	"covpipe/internal/text"
)

var cJSONFolder = flag.String("cjson", "", "a folder with cJSON.c and cJSON.h, which the merge group then measures too")

var (
	//go:embed testdata/json.c
	jsonTarget string
	//go:embed testdata/cjson.c
	cJSONTarget string
)

var checker = map[string]string{"target.c": jsonTarget}

const corpusPipeline = `stages:
  - load-tests: {files: corpus}
  - instrument: {sources: "*.c"}
  - run-per-test
  - gcov-parse
  - matrix
  - optimal-reduce
  - rerun
  - report
`

// appendJSON appends a random value.
func appendJSON(out []byte, random *rand.Rand, depth int) []byte {
	pieces := []string{"a", "b", " ", `\"`, `\\`, `\n`, `\t`, "é", `\u00e9`, "😀", `\ud83d\ude00`, `\u0001`}
	kind := random.IntN(8)
	if depth >= 3 {
		kind = random.IntN(6)
	}
	switch kind {
	case 0, 1, 2:
		return append(out, []string{"null", "true", "false"}[kind]...)
	case 3:
		return strconv.AppendInt(out, random.Int64N(100_000)-1000, 10)
	case 4:
		return strconv.AppendFloat(out, random.Float64()*math.Pow10(random.IntN(30)-5), 'g', -1, 64)
	case 5:
		out = append(out, '"')
		for range random.IntN(6) {
			out = append(out, pieces[random.IntN(len(pieces))]...)
		}
		return append(out, '"')
	}
	brackets := []string{"[]", "{}"}[kind-6]
	out = append(out, brackets[0])
	for i := range random.IntN(4) {
		if i > 0 {
			out = append(out, ", "...)
		}
		if brackets == "{}" {
			out = fmt.Appendf(out, `"%d": `, i)
		}
		out = appendJSON(out, random, depth+1)
	}
	return append(out, brackets[1])
}

// A corpus is JSON arrays, of which every third has a byte changed.
type corpus struct{ files, values int }

// The files of these have 50 bytes and 2.7 KB on average.
var smallFiles, largeFiles = corpus{50_000, 1}, corpus{20_000, 145}

// writeCorpus adds the files from this number on.
func (p project) writeCorpus(from int, c corpus) error {
	dir := filepath.Join(p.dir, "corpus")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i := from; i < c.files && p.ctx.Err() == nil; i++ {
		random := rand.New(rand.NewPCG(uint64(i), 0))
		input := appendJSON([]byte("["), random, 0)
		for range c.values {
			input = appendJSON(append(input, ','), random, 1)
		}
		input = append(input, ']')
		if i%3 == 0 {
			input[random.IntN(len(input))] = byte(random.IntN(256))
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%07d", i)), input, 0o666); err != nil {
			return err
		}
	}
	_, err := p.shell("sync")
	return err
}

func (b bench) newCorpus(ctx context.Context, c corpus, sources map[string]string) (project, error) {
	p, err := b.newFolder(ctx, corpusPipeline, sources)
	if err != nil {
		return p, err
	}
	return p, p.writeCorpus(0, c)
}

// pick is what a run has kept.
type pick struct{ files, branches int }

// reduce runs the pipeline from a cached build.
func (p project) reduce(args ...string) (usage, pick, error) {
	if err := p.keepOnlyTheBuild(); err != nil {
		return usage{}, pick{}, err
	}
	used, err := p.run(args...)
	if err != nil {
		return used, pick{}, err
	}
	var results struct {
		Reduced  struct{ Covered int }
		Selected []struct{}
	}
	content, err := os.ReadFile(filepath.Join(p.dir, "out", "results.json"))
	if err == nil {
		err = json.Unmarshal(content, &results)
	}
	return used, pick{len(results.Selected), results.Reduced.Covered}, err
}

// reduceFromDisk first drops the corpus from the system's cache, which may hold all of a small one and little of a large one.
func (p project) reduceFromDisk() (usage, error) {
	if _, err := p.shell("vmtouch -qe corpus"); err != nil {
		return usage{}, err
	}
	used, _, err := p.reduce()
	return used, err
}

// merge runs libFuzzer into an empty folder.
func (p project) merge(flags string) (usage, error) {
	if _, err := p.shell("rm -rf merged; mkdir merged"); err != nil {
		return usage{}, err
	}
	return p.shell("exec ./libfuzzer " + flags + " merged corpus")
}

func runMerge(ctx context.Context, b bench, out *score.Table) error {
	if err := b.raceLibFuzzer(ctx, out, "A JSON checker", smallFiles, checker); err != nil || *cJSONFolder == "" {
		return err
	}
	sources := map[string]string{"target.c": cJSONTarget}
	for _, name := range []string{"cJSON.c", "cJSON.h"} {
		content, err := os.ReadFile(filepath.Join(*cJSONFolder, name))
		if err != nil {
			return err
		}
		sources[name] = string(content)
	}
	if err := b.raceLibFuzzer(ctx, out, "cJSON", smallFiles, sources); err != nil {
		return err
	}
	return b.raceLibFuzzer(ctx, out, "cJSON", largeFiles, sources)
}

func (b bench) raceLibFuzzer(ctx context.Context, out *score.Table, name string, c corpus, sources map[string]string) error {
	p, err := b.newCorpus(ctx, c, sources)
	if err != nil {
		return err
	}
	if _, err := p.shell("clang-19 -O2 -fsanitize=fuzzer ./*.c -o libfuzzer"); err != nil {
		return err
	}
	var ours pick
	r, err := median(func() (race, error) {
		used, kept, err := p.reduce()
		if err != nil {
			return race{}, err
		}
		theirs, err := p.merge("-merge=1 -use_counters=0")
		ours = kept
		return race{used.time, theirs.time}, err
	})
	if err != nil {
		return err
	}
	work := name + ", " + text.Count(c.files, "file")
	result := fmt.Sprintf("%.1f× (%.2f s against %.2f)", r.speedup(), r.ours.Seconds(), r.theirs.Seconds())
	out.Add(work, "2× faster than libFuzzer's `-merge=1`", result, r.ours, r.speedup() >= 2)

	// Reducing what libFuzzer kept counts its branches.
	used, err := p.merge("-set_cover_merge=1 -use_counters=0")
	if err != nil {
		return err
	}
	kept, err := os.ReadDir(filepath.Join(p.dir, "merged"))
	if err != nil {
		return err
	}
	_, theirs, err := p.reduce("--set", "load-tests.files=merged")
	if err != nil {
		return err
	}
	result = fmt.Sprintf("%d files and %d branches against %d and %d", ours.files, ours.branches, len(kept), theirs.branches)
	met := ours.files <= len(kept) && ours.branches >= theirs.branches && theirs.branches > 0
	out.Add(work, "no more files than `-set_cover_merge=1`, and no fewer branches", result, used.time, met)
	return p.addOnePercent(out, work, c)
}

func (p project) addOnePercent(out *score.Table, work string, c corpus) error {
	r, err := median(func() (race, error) {
		first, _, err := p.reduce()
		if err != nil {
			return race{}, err
		}
		had := c.files
		c.files += had / 100
		if err := p.writeCorpus(had, c); err != nil {
			return race{}, err
		}
		again, err := p.run()
		return race{again.time, first.time}, err
	})
	if err == nil {
		out.Add(work, "with 1% added, at most 25% of the first run", fmt.Sprintf("%.0f%%", 100/r.speedup()), r.ours, r.speedup() >= 4)
	}
	return err
}

func runCorpus(ctx context.Context, b bench, out *score.Table) error {
	const few, many = 100_000, 1_000_000
	p, err := b.newCorpus(ctx, corpus{few, 1}, checker)
	if err != nil {
		return err
	}
	first, err := p.reduceFromDisk()
	if err != nil {
		return err
	}
	if err := p.writeCorpus(few, corpus{many, 1}); err != nil {
		return err
	}
	million, err := p.reduceFromDisk()
	if err != nil {
		return err
	}
	const work = "A JSON checker, 1,000,000 files"
	growth := million.time.Seconds() / first.time.Seconds()
	out.Add(work, "at most 11× the time of 100,000", fmt.Sprintf("%.1f×", growth), million.time, growth <= 11)
	out.Add(work, "under 1 GiB of memory", fmt.Sprintf("%d MiB", million.memory>>20), million.time, million.memory < 1<<30)
	return nil
}
