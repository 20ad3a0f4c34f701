package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/text"
)

// race is the time of covpipe and of a peer for the same work.
type race struct{ ours, theirs time.Duration }

func (r race) speedup() float64 { return r.theirs.Seconds() / r.ours.Seconds() }

func (r race) perTest() string {
	return fmt.Sprintf("%.1f× (%.3f ms a test against %.3f)", r.speedup(), r.ours.Seconds()*1e3, r.theirs.Seconds()*1e3)
}

// median runs a race three times, since the speed of a shared machine drifts.
func median(run func() (race, error)) (race, error) {
	races := make([]race, 3)
	for i := range races {
		var err error
		if races[i], err = run(); err != nil {
			return race{}, err
		}
	}
	slices.SortFunc(races, func(a, b race) int { return cmp.Compare(a.speedup(), b.speedup()) })
	return races[1], nil
}

// peer is another way to measure a suite.
type peer struct {
	name   string
	target float64                              // how many times faster covpipe should be; 0: no target
	time   func(project) (time.Duration, error) // for one test
}

// beat races the whole pipeline against a peer.
func (b bench) beat(ctx context.Context, out *score.Table, tests int, other peer) error {
	r, err := median(func() (race, error) {
		p, used, err := b.runCourse(ctx, tests)
		if err != nil {
			return race{}, err
		}
		theirs, err := other.time(p)
		return race{used.per(tests), theirs}, err
	})
	if err != nil {
		return err
	}
	work, took := "Course example, "+text.Count(tests, "test"), r.ours*time.Duration(tests)
	if other.target == 0 {
		out.Note(work, r.perTest()+" for "+other.name, took)
	} else {
		out.Add(work, fmt.Sprintf("%g× faster than %s", other.target, other.name), r.perTest(), took, r.speedup() >= other.target)
	}
	return nil
}

func runSmall(ctx context.Context, b bench, out *score.Table) error {
	return b.beat(ctx, out, 2000, peer{gcovLoop.name, 4, gcovLoop.timeOnCourse})
}

const peerTests = 20_000

func runAFL(ctx context.Context, b bench, out *score.Table) error {
	return b.beat(ctx, out, peerTests, peer{"`afl-cmin -e`", 2, func(p project) (time.Duration, error) {
		took, err := aflCmin(p)
		return took / peerTests, err
	}})
}

func runPeers(ctx context.Context, b bench, out *score.Table) error {
	for _, other := range []peer{
		{gcovLoop.name, 15, gcovLoop.timeOnCourse},
		{gcovrLoop.name, 0, gcovrLoop.timeOnCourse},
		{recompileLoop.name, 0, recompileLoop.timeOnCourse},
	} {
		if err := b.beat(ctx, out, peerTests, other); err != nil {
			return err
		}
	}
	return nil
}

func runFork(ctx context.Context, b bench, out *score.Table) error {
	const tests = 20_000
	p, _, err := b.runCourse(ctx, tests)
	if err != nil {
		return err
	}
	r, err := median(func() (race, error) {
		used, err := p.run("--only", "run-per-test", "--force", "-j", "1")
		if err != nil {
			return race{}, err
		}
		floor, err := bareFork(p)
		return race{used.time, floor}, err
	})
	if err != nil {
		return err
	}
	result := fmt.Sprintf("%.2f× (%.3f ms a test against %.3f)", 1/r.speedup(), r.ours.Seconds()*1e3/tests, r.theirs.Seconds()*1e3/tests)
	out.Add("`run-per-test -j 1`, 20,000 tests", "within 2× of a bare fork, run and wait", result, r.ours, r.ours <= 2*r.theirs)
	return nil
}

func runLarge(ctx context.Context, b bench, out *score.Table) error {
	p, err := b.newProject(ctx, largeTests, largeProgram())
	if err != nil {
		return err
	}
	used, err := p.run()
	if err != nil {
		return err
	}
	if _, err := p.shell("mkdir loop; cd loop; gcc -O0 --coverage ../*.c -o p"); err != nil {
		return err
	}
	sample := make([]string, largeTimed)
	for i := range sample {
		sample[i] = fmt.Sprintln(i, i)
	}
	theirs, err := loop{perTest: gcovLoop.perTest, sample: largeTimed}.time(p, sample)
	if err != nil {
		return err
	}
	r := race{used.per(largeTests), theirs}
	work := fmt.Sprintf("%d objects, %s, %s", largeObjects, text.Count(largeBranches, "branch"), text.Count(largeTests, "test"))
	out.Add(work, "20× faster than "+gcovLoop.name, r.perTest(), used.time, r.speedup() >= 20)
	return nil
}

func runScale(ctx context.Context, b bench, out *score.Table) error {
	p, first, err := b.runCourse(ctx, 100_000)
	if err != nil {
		return err
	}
	again, err := p.run("--set", "greedy-reduce.k=3")
	if err != nil {
		return err
	}
	share := 100 * again.time.Seconds() / first.time.Seconds()
	result := fmt.Sprintf("%.1f%% of %.1f s", share, first.time.Seconds())
	out.Add("A new `k` on 100,000 tests", "at most 5% of the first run", result, again.time, share <= 5)

	p, million, err := b.runCourse(ctx, 1_000_000)
	if err != nil {
		return err
	}
	size, err := p.workdirBytes()
	if err != nil {
		return err
	}
	// One short run on each side of the long one, since the machine's speed drifts meanwhile.
	_, last, err := b.runCourse(ctx, 100_000)
	if err != nil {
		return err
	}
	const work = "Course example, 1,000,000 tests"
	growth := million.time.Seconds() / ((first.time + last.time) / 2).Seconds()
	out.Add(work, "at most 11× the time of 100,000", fmt.Sprintf("%.1f×", growth), million.time, growth <= 11)
	out.Add(work, "under 1 GiB of memory", fmt.Sprintf("%d MiB", million.memory>>20), million.time, million.memory < 1<<30)
	out.Add(work, "under 300 MB of workdir", fmt.Sprintf("%d MB", size/1e6), million.time, size < 300e6)
	return nil
}
