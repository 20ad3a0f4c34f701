package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"covpipe/bench/internal/score"
)

// leaf times a pull request's job: a fresh checkout at another path, with a restored workdir and an edit of one function.
func leaf(ctx context.Context, b *bench, out *score.Table) error {
	file, number, ok := strings.Cut(b.line, ":")
	if !ok || b.build == "" || b.suite == "" {
		return errors.New("it needs -line, -build and -suite")
	}
	night, nightErr := b.clone(ctx, "night", b.last)
	job, jobErr := b.clone(ctx, "pull-request", b.last)
	plain, plainErr := b.clone(ctx, "without", b.last)
	if err := errors.Join(nightErr, jobErr, plainErr); err != nil {
		return err
	}
	if _, err := night.test(); err != nil {
		return err
	}
	const edit = `sed -i.orig "$3s/^/{ volatile int never = 0; if (never) never++; }/" "$2"`
	_, err := job.shell(`cp -pR "$1/.covpipe" . && `+edit, night.dir, file, number)
	if err != nil {
		return err
	}
	edited, err := job.test()
	if err != nil {
		return err
	}
	idle, err := job.test()
	if err != nil {
		return err
	}
	ranNothing := strings.Contains(idle.output, "No test needs to run")
	out.Add("`covpipe test` with no change", "runs nothing, in under 2 s",
		fmt.Sprintf("ran nothing: %t; %.1f processor-seconds", ranNothing, idle.cpu.Seconds()),
		idle.took, ranNothing && idle.took < 2*time.Second)
	whole, err := plain.shell(b.build + " && " + b.suite)
	if err != nil {
		return err
	}
	share := 100 * edited.cpu.Seconds() / whole.cpu.Seconds()
	out.Add("`covpipe test` after the edit", "at most 20% of a plain build and its suite",
		fmt.Sprintf("%.0f%% of %.0f processor-seconds", share, whole.cpu.Seconds()), edited.took, share <= 20)
	return nil
}
