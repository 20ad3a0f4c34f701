// Command mutants holds mutate against its targets on the Siemens programs, and prints
// a Markdown table. Run it from the top of the repository, on an idle machine:
//
//	go run ./bench/mutants [-groups faults,speed] FOLDER
//
// FOLDER is benchmarks/ of github.com/surajthalari/CS206. It has a folder for each program, with
// its source, its tests in universe.txt, and its faulty versions in v1, v2 and so on.
package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"

	"covpipe/bench/internal/score"
	"covpipe/internal/subprocess"
)

// bench is what every group works with.
type bench struct {
	from, dir, covpipe string
	names              []string
	// projects holds the programs whose mutants have been tested, since both groups need that.
	projects map[string]*project
}

func main() {
	runGroups := score.Choose([]score.Group[*bench]{{Name: "faults", Run: runFaults}, {Name: "speed", Run: runSpeed}})
	names := flag.String("programs", "tcas,totinfo,schedule,schedule2,printtokens,printtokens2,replace", "the programs to use")
	score.Main(func(ctx context.Context, out *score.Table) error {
		if flag.NArg() != 1 {
			return errors.New("name the folder that holds the Siemens programs")
		}
		dir, err := os.MkdirTemp("", "mutants-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		b := &bench{
			from: flag.Arg(0), dir: dir, covpipe: filepath.Join(dir, "covpipe"),
			names: strings.Split(*names, ","), projects: map[string]*project{},
		}
		build := subprocess.Command{Words: []string{"go", "build", "-o", b.covpipe, "./cmd/covpipe"}}
		if _, err := build.CombinedOutput(ctx); err != nil {
			return err
		}
		return runGroups(ctx, b, out)
	})
}
