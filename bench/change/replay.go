package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/text"
)

type answer struct {
	Tests []struct{ Name, Reason string }
	Total int
}

// A replayer has one clone for covpipe and, if there is a plain build, one for that.
type replayer struct {
	own, plain clone
	// seen is what each test did in the plain build of the last commit.
	seen            map[string]string
	changed, missed int
}

// replay asks of each commit which tests it affects, with only the measurement that `covpipe test` made of its parent.
func replay(ctx context.Context, b *bench, out *score.Table) (err error) {
	r, began, first := &replayer{}, time.Now(), fmt.Sprintf("%s~%d", b.last, b.commits)
	if r.own, err = b.clone(ctx, "replay", first); err != nil {
		return err
	}
	if _, err := r.own.test(); err != nil {
		return err
	}
	if b.list != "" {
		if r.plain, err = b.clone(ctx, "plain", first); err != nil {
			return err
		}
		if r.seen, err = r.plain.observe(); err != nil {
			return err
		}
	}
	commits, err := r.own.shell(`git -C "$1" log --first-parent --reverse --format=%h -n "$2" "$3"`, b.repo, fmt.Sprint(b.commits), b.last)
	if err != nil {
		return err
	}
	sum := 0.0
	for commit := range strings.FieldsSeq(commits.output) {
		share, err := r.step(commit, out)
		if err != nil {
			return err
		}
		sum += share
	}
	mean := sum / float64(b.commits)
	out.Add("tests named", fmt.Sprintf("at most %d%% on average", b.share), fmt.Sprintf("%.1f%%", mean),
		time.Since(began), mean <= float64(b.share))
	if r.seen != nil {
		out.Add("tests whose verdict, output or coverage changed", "none missed",
			fmt.Sprintf("%d of %d missed", r.missed, r.changed), time.Since(began), r.missed == 0)
	}
	return r.compareWithForce(out)
}

// step returns the percentage of the tests that are named.
func (r *replayer) step(commit string, out *score.Table) (float64, error) {
	asked, err := r.own.shell(`git checkout -q "$2" && "$1" affected --json`, r.own.covpipe, commit)
	if err != nil {
		return 0, err
	}
	var a answer
	if err := json.Unmarshal([]byte(asked.output), &a); err != nil {
		return 0, err
	}
	if _, err := r.own.test(); err != nil {
		return 0, err
	}
	note := fmt.Sprintf("%d of %d named", len(a.Tests), a.Total)
	if len(a.Tests) > 0 {
		note += "; the first since " + a.Tests[0].Reason
	}
	if r.seen != nil {
		missed, err := r.findMissed(commit, a)
		if err != nil {
			return 0, err
		}
		if missed != nil {
			note += "; **missed** " + text.Some(missed, 5)
		}
	}
	out.Note(commit, note, asked.took)
	return 100 * float64(len(a.Tests)) / float64(a.Total), nil
}

func (r *replayer) findMissed(commit string, a answer) ([]string, error) {
	if _, err := r.plain.call("git", "checkout", "-q", commit); err != nil {
		return nil, err
	}
	now, err := r.plain.observe()
	changed := maps.Clone(now)
	maps.DeleteFunc(changed, func(test, behaviour string) bool { return r.seen[test] == behaviour })
	r.seen, r.changed = now, r.changed+len(changed)
	for _, test := range a.Tests {
		delete(changed, test.Name)
	}
	r.missed += len(changed)
	return slices.Sorted(maps.Keys(changed)), err
}

// compareWithForce checks the counters that were carried from commit to commit.
func (r *replayer) compareWithForce(out *score.Table) error {
	var matrices []string
	var took time.Duration
	for _, flags := range [][]string{nil, {"--from", "run-per-test", "--force"}} {
		ran, err := r.own.call(r.own.covpipe, append([]string{"run", "--until", "matrix"}, flags...)...)
		if err != nil {
			return err
		}
		matrix, err := os.ReadFile(filepath.Join(r.own.dir, "out", "new.txt"))
		if err != nil {
			return err
		}
		matrices, took = append(matrices, string(matrix)), ran.took
	}
	equal := matrices[0] == matrices[1]
	out.Add("the matrix after the last commit", "that of `--force`", fmt.Sprintf("equal: %t", equal), took, equal)
	return nil
}
