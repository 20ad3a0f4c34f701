package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/subprocess"
)

const (
	suiteSize = 300
	// A bug that more tests find than this needs no clever pick.
	mostFinders = suiteSize * 35 / 100
)

// A subject is a student's correct submission, with the incorrect ones that came before it.
type subject struct {
	Name, Exercise, Correct string
	// Borrowed says that the student never solved the exercise, and that the correct submission is another's.
	Borrowed bool
	Faulty   []string
	// Bugs holds, for each faulty submission, the tests on which it differs from the correct one.
	Bugs [][]int
}

// findSubjects writes the suites, and keeps the bugs that only a few tests find. It does the work once for each -work folder.
func (b *bench) findSubjects(ctx context.Context, part string) (hard []subject, err error) {
	memo := filepath.Join(b.dir, part+".json")
	if stored, err := os.ReadFile(memo); err == nil {
		return hard, json.Unmarshal(stored, &hard)
	}
	all, err := listSubjects(b.students)
	if err := errors.Join(err, b.writeSuites(), os.WriteFile(filepath.Join(b.dir, "each.c"), []byte(eachInput), 0o666)); err != nil {
		return nil, err
	}
	if _, err := b.command(ctx, "gcc", "-c", "each.c"); err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.Borrowed != (part == "borrowed") {
			continue
		}
		if s = b.screen(ctx, s); len(s.Bugs) > 0 {
			hard = append(hard, s)
		}
	}
	stored, err := json.Marshal(hard)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return hard, os.WriteFile(memo, stored, 0o666)
}

// listSubjects reads paths such as year-1/lab02/ex01/ex01-stu_003-sub_001.c.
func listSubjects(from string) (subjects []subject, err error) {
	const incorrect = "semantically_incorrect_submissions"
	faulty, _ := filepath.Glob(filepath.Join(from, incorrect, "*/*/*/*-stu_*.c")) // The patterns are well formed.
	for i, path := range faulty {
		student, _, _ := strings.Cut(strings.TrimPrefix(path, filepath.Join(from, incorrect)+"/"), "-sub_")
		parts := strings.Split(student, "/")
		name := strings.Join([]string{parts[0], parts[1], parts[3]}, "-")
		if subjects == nil || subjects[len(subjects)-1].Name != name {
			s := subject{Name: name, Exercise: parts[1] + "/" + parts[2]}
			if own, _ := filepath.Glob(filepath.Join(from, "correct_submissions", student+"-*.c")); own != nil {
				s.Correct = own[len(own)-1]
			} else if others, _ := filepath.Glob(filepath.Join(from, "correct_submissions", "*", s.Exercise, "*.c")); others != nil {
				s.Correct, s.Borrowed = others[i%len(others)], true
			}
			subjects = append(subjects, s)
		}
		last := &subjects[len(subjects)-1]
		last.Faulty = append(last.Faulty, path)
	}
	if subjects == nil {
		return nil, fmt.Errorf("%q has no submissions; give -students the folder of C-Pack-IPAs", from)
	}
	return subjects, nil
}

func inputPath(exercise string, test int) string {
	return fmt.Sprintf("inputs/%s/%03d", exercise, test)
}

func (b *bench) writeSuites() (err error) {
	for exercise, input := range exercises {
		d := dice{rand.New(rand.NewPCG(1, 1))}
		err = errors.Join(err, os.MkdirAll(filepath.Join(b.dir, "inputs", exercise), 0o777))
		for test := range suiteSize {
			err = errors.Join(err, os.WriteFile(filepath.Join(b.dir, inputPath(exercise, test)), []byte(input(d)), 0o666))
		}
	}
	return err
}

// eachInput makes a program run once for each file that it is given, for at most 20 ms, and print how each run ended.
const eachInput = `#include <fcntl.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((constructor)) static void each_input(int argc, char **argv) {
  for (int status, i = 1; i < argc; i++) {
    if (!fork()) {
      dup2(open(argv[i], O_RDONLY), 0);
      setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
      return;
    }
    wait(&status);
    dprintf(1, "%d<end of run>", status);
  }
  _exit(0);
}
`

// screen keeps the faulty submissions whose bugs are hard to find. One that was handed in twice counts once.
func (b *bench) screen(ctx context.Context, s subject) subject {
	compiles := func(source, program string) bool {
		_, err := b.command(ctx, "gcc", "-w", source, "each.o", "-lm", "-o", program)
		return err == nil
	}
	faulty := s.Faulty
	s.Faulty = nil
	if !compiles(s.Correct, "correct") {
		return s
	}
	seen := map[string]bool{}
	for _, source := range faulty {
		text, err := os.ReadFile(source)
		if err != nil || seen[string(text)] || !compiles(source, "faulty") {
			continue
		}
		seen[string(text)] = true
		if found := b.finders(ctx, s.Exercise); found != nil {
			s.Faulty, s.Bugs = append(s.Faulty, source), append(s.Bugs, found)
		}
	}
	return s
}

// finders returns nothing for a bug that is easy to find, or that shows by chance, as one does that reads unset memory.
func (b *bench) finders(ctx context.Context, exercise string) []int {
	// Most bugs show in nearly every test, so a few tests rule them out.
	if len(b.differences(ctx, exercise, 8)) == 8 || len(b.differences(ctx, exercise, 40)) > 25 {
		return nil
	}
	found := b.differences(ctx, exercise, suiteSize)
	if found == nil || len(found) > mostFinders || !slices.Equal(found, b.differences(ctx, exercise, suiteSize)) {
		return nil
	}
	return found
}

func (b *bench) differences(ctx context.Context, exercise string, tests int) (differing []int) {
	behaviours := func(program string) [][]byte {
		words := []string{program}
		for test := range tests {
			words = append(words, inputPath(exercise, test))
		}
		output, _ := b.command(ctx, words...) // Without output, no test is compared.
		return bytes.Split(output, []byte("<end of run>"))
	}
	want, got := behaviours("./correct"), behaviours("./faulty")
	for test := range min(len(want), len(got)) {
		if !bytes.Equal(want[test], got[test]) {
			differing = append(differing, test)
		}
	}
	return differing
}

func (b *bench) command(ctx context.Context, words ...string) ([]byte, error) {
	return subprocess.Command{Words: words, Dir: b.dir}.CombinedOutput(ctx)
}
