// Command mutants holds mutate against its targets on real faults, and prints
// a Markdown table. Run it from the top of the repository, on an idle machine:
//
//	go run ./bench/mutants [-groups siemens,students,speed] -siemens FOLDER -students FOLDER
//
// The first folder is benchmarks/ of github.com/surajthalari/CS206. It has a folder for each program, with
// its source, its tests in universe.txt, and its faulty versions in v1, v2 and so on.
// The second is a clone of github.com/pmorvalho/C-Pack-IPAs.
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
	siemens, students, dir, covpipe string
	names, parts                    []string
	// projects holds the Siemens programs whose mutants have been tested, since two groups need that.
	projects map[string]*project
}

func main() {
	b := &bench{projects: map[string]*project{}}
	runGroups := score.Choose([]score.Group[*bench]{
		{Name: "siemens", Run: runSiemens}, {Name: "students", Run: runStudents}, {Name: "speed", Run: runSpeed},
	})
	for name, folder := range map[string]*string{"siemens": &b.siemens, "students": &b.students, "work": &b.dir} {
		flag.Func(name, "the `FOLDER` of the "+name, func(path string) (err error) {
			*folder, err = filepath.Abs(path)
			return err
		})
	}
	names := flag.String("programs", "tcas,totinfo,schedule,schedule2,printtokens,printtokens2,replace", "the Siemens programs to use")
	parts := flag.String("parts", "own,borrowed", "whether the correct submission is the student's own, or another's")
	score.Main(func(ctx context.Context, out *score.Table) (err error) {
		if b.siemens == "" && b.students == "" {
			return errors.New("name the folders of the programs with -siemens and -students")
		}
		if b.dir == "" {
			if b.dir, err = os.MkdirTemp("", "mutants-"); err != nil {
				return err
			}
			defer os.RemoveAll(b.dir)
		}
		b.covpipe, b.names, b.parts = filepath.Join(b.dir, "covpipe"), strings.Split(*names, ","), strings.Split(*parts, ",")
		build := subprocess.Command{Words: []string{"go", "build", "-o", b.covpipe, "./cmd/covpipe"}}
		if _, err := build.CombinedOutput(ctx); err != nil {
			return err
		}
		return runGroups(ctx, b, out)
	})
}
