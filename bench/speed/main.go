// Command speed holds the pipeline against its speed targets, and prints a
// Markdown table. Run it from the top of the repository, on an idle machine:
//
//	go run ./bench/speed [-groups merge,baseline,corpus,afl,small,peers,fork,large,scale] [-cjson FOLDER] [-baseline PROGRAM]
//
// The merge group needs clang-19 with libFuzzer, afl needs afl++, and peers needs gcovr.
// The corpus group needs vmtouch, and writes a million files to TMPDIR.
package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"covpipe/bench/internal/score"
)

// bench is what every group works with.
type bench struct {
	dir, covpipe string
	// course is the source of the course example.
	course string
}

func main() {
	runGroups := score.Choose([]score.Group[bench]{
		{Name: "merge", Run: runMerge},
		{Name: "baseline", Run: runBaseline},
		{Name: "corpus", Run: runCorpus},
		{Name: "afl", Run: runAFL},
		{Name: "small", Run: runSmall},
		{Name: "peers", Run: runPeers},
		{Name: "fork", Run: runFork},
		{Name: "large", Run: runLarge},
		{Name: "scale", Run: runScale},
	})
	score.Main(func(ctx context.Context, out *score.Table) error {
		course, err := os.ReadFile("examples/course/p.cpp")
		if err != nil {
			return err
		}
		dir, err := os.MkdirTemp("", "speed-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		b := bench{dir: dir, covpipe: filepath.Join(dir, "covpipe"), course: string(course)}
		if _, err := measure(exec.CommandContext(ctx, "go", "build", "-o", b.covpipe, "./cmd/covpipe")); err != nil {
			return err
		}
		return runGroups(ctx, b, out)
	})
}
