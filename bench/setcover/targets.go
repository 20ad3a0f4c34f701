package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"covpipe/bench/internal/score"
	"covpipe/internal/goal/matrixfile"
	"covpipe/internal/setcover"
)

const (
	defaultLimit = 10 * time.Second
	longLimit    = 30 * time.Second
	// grace is how long after its time limit a search may end.
	grace = time.Second
)

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// The families of OR-Library and the Steiner systems are told by their names. All else is real coverage.
func isHard(name string) bool { return hasPrefix(name, "stn", "rail", "scpnr", "scpcyc", "scpclr") }
func isEasy(name string) bool { return hasPrefix(name, "scp") && !isHard(name) }
func isReal(name string) bool { return !isEasy(name) && !isHard(name) }

// outcome is a pick with its value, which is recounted from the matrix.
type outcome struct {
	setcover.Pick
	file  *matrixfile.File
	value int64
	took  time.Duration // reading included
}

func (o outcome) String() string {
	if o.Optimal {
		return fmt.Sprintf("%d, proven", o.value)
	}
	return fmt.Sprintf("%d, bound %d", o.value, o.Bound)
}

func solve(ctx context.Context, data folder, i instance, limit time.Duration) (outcome, error) {
	start := time.Now()
	file, err := data.matrix(ctx, i.name)
	if err != nil {
		return outcome{}, err
	}
	p := setcover.Problem{Matrix: file.Matrix, Costs: file.Costs, K: i.k, TimeLimit: limit}
	pick, err := setcover.Optimal(ctx, p)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{Pick: pick, file: file, took: time.Since(start)}
	if o.value, err = recount(p, pick); err != nil {
		return o, fmt.Errorf("%s: %w", i.name, err)
	}
	if i.k == 0 && pick.Bound > i.best || i.k > 0 && pick.Bound < i.best {
		return o, fmt.Errorf("%s: the bound %d is false, since %d is known", i.name, pick.Bound, i.best)
	}
	return o, nil
}

func costOf(costs []int64, test int) int64 {
	if costs == nil {
		return 1
	}
	return costs[test]
}

// recount returns a pick's coverage under K, and otherwise its cost.
func recount(p setcover.Problem, pick setcover.Pick) (int64, error) {
	covered, cost := map[uint32]bool{}, int64(0)
	for _, test := range pick.Tests {
		cost += costOf(p.Costs, test)
		for _, goal := range p.Matrix.Row(test, nil) {
			covered[goal] = true
		}
	}
	switch {
	case p.K == 0 && len(covered) == p.Matrix.Covered():
		return cost, nil
	case p.K > 0 && len(pick.Tests) <= p.K:
		return int64(len(covered)), nil
	}
	return 0, fmt.Errorf("the pick of %d tests and %d goals is not valid", len(pick.Tests), len(covered))
}

// judge solves each instance, and adds the row that verdict makes of it.
func judge(ctx context.Context, data folder, instances []instance, limit time.Duration, verdict func(instance, outcome) error) error {
	for _, i := range instances {
		o, err := solve(ctx, data, i, limit)
		if err == nil {
			err = verdict(i, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runCover(ctx context.Context, data folder, out *score.Table) error {
	instances, err := data.covers(isReal)
	if err != nil {
		return err
	}
	return judge(ctx, data, instances, defaultLimit, func(i instance, o outcome) error {
		value, took, err := runCBC(ctx, o.file)
		if err != nil {
			return fmt.Errorf("%s: %w", i.name, err)
		}
		target := fmt.Sprintf("%d, proven, faster than CBC (%d in %.3f s)", i.best, value, took.Seconds())
		out.Add(i.name, target, o.String(), o.took, o.Optimal && o.value == i.best && value == i.best && o.took < took)
		return nil
	})
}

func runBudget(ctx context.Context, data folder, out *score.Table) error {
	instances, err := data.budgets()
	if err != nil {
		return err
	}
	return judge(ctx, data, instances, defaultLimit, func(i instance, o outcome) error {
		work := fmt.Sprintf("%s, k = %d", i.name, i.k)
		out.Add(work, fmt.Sprintf("%d, proven in 10 s", i.best), o.String(), o.took, o.Optimal && o.value == i.best)
		return nil
	})
}

func runEasy(ctx context.Context, data folder, out *score.Table) error {
	instances, err := data.covers(isEasy)
	if err != nil {
		return err
	}
	return judge(ctx, data, instances, defaultLimit, func(i instance, o outcome) error {
		target, met := fmt.Sprintf("%d in 10 s", i.best), o.value == i.best && o.took < defaultLimit+grace
		if hasPrefix(i.name, "scp4") {
			target, met = target+", proven", met && o.Optimal
		}
		out.Add(i.name, target, o.String(), o.took, met)
		return nil
	})
}

func runHard(ctx context.Context, data folder, out *score.Table) error {
	instances, err := data.covers(isHard)
	if err != nil {
		return err
	}
	return judge(ctx, data, instances, longLimit, func(i instance, o outcome) error {
		met := 100*o.value <= 101*i.best && o.took < longLimit+grace
		out.Add(i.name, fmt.Sprintf("within 1%% of %d in 30 s", i.best), o.String(), o.took, met)
		return nil
	})
}
