package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"covpipe/bench/internal/score"
)

var baseline = flag.String("baseline", "", "another build of covpipe, such as the last release, for the baseline group")

// runBaseline lets both builds take turns on the same projects.
func runBaseline(ctx context.Context, b bench, out *score.Table) error {
	if *baseline == "" {
		return nil
	}
	course, err := b.newCourse(ctx, peerTests)
	if err != nil {
		return err
	}
	if err := raceBaseline(out, "Course example, 20,000 tests", course); err != nil {
		return err
	}
	files, err := b.newCorpus(ctx, smallFiles, checker)
	if err != nil {
		return err
	}
	return raceBaseline(out, "A JSON checker, 50,000 files", files)
}

func raceBaseline(out *score.Table, work string, ours project) (err error) {
	theirs := ours
	if theirs.covpipe, err = filepath.Abs(*baseline); err != nil {
		return err
	}
	r, err := median(func() (race, error) {
		before, _, err := theirs.reduce()
		if err != nil {
			return race{}, err
		}
		now, _, err := ours.reduce()
		return race{now.time, before.time}, err
	})
	if err == nil {
		result := fmt.Sprintf("%.2f× (%.2f s against %.2f)", 1/r.speedup(), r.ours.Seconds(), r.theirs.Seconds())
		out.Add(work, "at most 1.1× the time of the baseline", result, r.ours, 1/r.speedup() <= 1.1)
	}
	return err
}
