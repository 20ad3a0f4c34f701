package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"covpipe/bench/internal/score"
)

// runStudents judges the picks by students' bugs. The operators were chosen on the part "borrowed" alone.
func runStudents(ctx context.Context, b *bench, out *score.Table) error {
	for _, part := range b.parts {
		subjects, err := b.findSubjects(ctx, part)
		if err != nil {
			return err
		}
		var sum figures
		for _, s := range subjects {
			one, err := b.judgeSubject(ctx, s)
			if err != nil {
				return err
			}
			if one.mutants.faults < one.full.faults {
				out.Note(s.Name, one.String(), one.took)
			}
			sum = sum.plus(one)
		}
		sum.report(out, "students' bugs, "+part, 95)
	}
	return nil
}

func (b *bench) judgeSubject(ctx context.Context, s subject) (figures, error) {
	p := &project{name: "p", dir: filepath.Join(b.dir, s.Name), covpipe: b.covpipe}
	var commands []byte
	for test := range suiteSize {
		commands = fmt.Appendf(commands, "< ../%s\n", inputPath(s.Exercise, test))
	}
	source, err := os.ReadFile(s.Correct)
	err = errors.Join(err, os.MkdirAll(p.dir, 0o777),
		os.WriteFile(filepath.Join(p.dir, "p.c"), source, 0o666), os.WriteFile(filepath.Join(p.dir, "universe.txt"), commands, 0o666))
	if err != nil {
		return figures{}, err
	}
	branchPick, _, err := p.reduce(ctx, "")
	if err != nil {
		return figures{}, err
	}
	began := time.Now()
	if p.pick, _, err = p.reduce(ctx, "- mutate"); err != nil {
		return figures{}, err
	}
	p.took = time.Since(began)
	return judge(s.Bugs, suiteSize, branchPick, p), nil
}
