package functions

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
)

// A thinning runs a test with only some of its cases, to learn which of them can be dropped, and what each needs.
type thinning struct {
	*search
	whole Outcome
	nodes []*node
	// passesAlone marks those that are known to.
	passesAlone map[*node]bool
	// value is what a function with a result returns to say that it passed.
	value int
	// budget is how many more cases the searches for needed ones may run.
	budget int
}

func (t *thinning) run(ctx context.Context) ([]foundCase, error) {
	t.budget = 500 + 4*len(t.nodes)
	if err := t.passWithNone(ctx); err != nil {
		return nil, err
	}
	cases, passes := make([]foundCase, len(t.nodes)), make([]bool, len(t.nodes))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(t.Jobs)
	for i, n := range t.nodes {
		cases[i] = t.describe(n)
		if passes[i] = t.passesAlone[n]; passes[i] {
			continue
		}
		group.Go(func() error {
			o, err := t.with(groupCtx, i)
			passes[i] = o.Passed
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var sound []int // the cases so far that pass
	for i := range cases {
		if !passes[i] {
			needs, ok, err := t.fewestOf(ctx, sound, i)
			switch {
			case err != nil:
				return nil, err
			case !ok && t.whole.Passed:
				return nil, unsplit(fmt.Sprintf("%s passes only in a whole run", t.nodes[i].label))
			case !ok:
				continue
			}
			cases[i].Needs = needs
		}
		sound = append(sound, i)
	}
	if !t.whole.Passed && len(sound) == len(cases) {
		return nil, unsplit("it fails, though none of its functions does alone")
	}
	return cases, nil
}

// passWithNone makes sure that the test passes when all its cases return at once. Functions without which it does not,
// such as one that is expected to crash, stop being cases.
func (t *thinning) passWithNone(ctx context.Context) error {
	none, err := t.relist(ctx, 0)
	if err == nil && !none.Passed && slices.ContainsFunc(t.nodes, func(n *node) bool { return n.result == number || n.result == boolean }) {
		if none, err = t.relist(ctx, 1); err == nil && !none.Passed {
			none, err = t.relist(ctx, 0)
		}
	}
	if err == nil && !none.Passed {
		none, err = t.leaveOutNeeded(ctx)
	}
	switch {
	case err != nil:
		return err
	case !none.Passed && !t.whole.Passed:
		return unsplit("it fails, with its functions and without them")
	case !none.Passed || len(t.nodes) < 2:
		return unsplit("it fails when its functions return at once")
	case none.Time > t.whole.Time/2 && !isAffordable(none.Time, len(t.nodes)):
		return unsplit("most of its time passes outside its test functions")
	}
	return nil
}

// isAffordable reports whether a test's start is quick enough to be paid once for each of its cases.
func isAffordable(start time.Duration, cases int) bool {
	return start*time.Duration(cases) < 5*time.Minute
}

func (t *thinning) leaveOutNeeded(ctx context.Context) (Outcome, error) {
	all := make([]int, len(t.nodes))
	for i := range all {
		all[i] = i
	}
	needed, ok, err := t.fewestOf(ctx, all)
	if err != nil || !ok {
		return Outcome{}, err
	}
	for _, i := range slices.Backward(needed) {
		t.nodes = slices.Delete(t.nodes, i, i+1)
	}
	return t.relist(ctx, t.value)
}

// relist writes the list of the cases anew, and runs the test with none of them.
func (t *thinning) relist(ctx context.Context, value int) (Outcome, error) {
	t.value = value
	lines := lists.Map(t.nodes, func(n *node) listed { return t.describe(n).line() })
	if err := writeLists(t.listsDir(), lines); err != nil {
		return Outcome{}, err
	}
	return t.with(ctx)
}

func (t *thinning) listsDir() string { return filepath.Join(t.scratch, "cases") }

// with runs the test with only these cases.
func (t *thinning) with(ctx context.Context, cases ...int) (Outcome, error) {
	test := t.Test
	test.Env = keeping(test.Env, t.libraryPath(), t.listsDir(), lists.Map(cases, func(i int) string { return t.id(t.nodes[i]) }))
	// A case may wait for ever for what an earlier one would have done.
	return t.Run(ctx, test, 10*time.Second+4*t.whole.Time)
}

// fewestOf returns a minimal set of the candidates with which the given cases pass, in ascending order. It fails if they
// do not pass with all. Once the budget is spent, the set may be larger than it need be.
func (t *thinning) fewestOf(ctx context.Context, candidates []int, given ...int) (needed []int, ok bool, err error) {
	passes := func(cases []int) bool {
		var o Outcome
		if err == nil {
			o, err = t.with(ctx, slices.Concat(given, cases)...)
		}
		return o.Passed
	}
	// Cases that ran side by side may only have got in each other's way.
	if passes(nil) {
		return nil, true, err
	} else if len(candidates) == 0 || !passes(candidates) {
		return nil, false, err
	}
	// This is delta debugging: try without each half, then without each quarter, and so on.
	needed = candidates
	for size := (len(needed) + 1) / 2; t.budget > 0; size = (size + 1) / 2 {
		for end := len(needed); end > 0 && t.budget > 0; end -= size {
			fewer := slices.Concat(needed[:max(end-size, 0)], needed[end:])
			if t.budget -= len(fewer) + 1; len(fewer) > 0 && passes(fewer) {
				needed = fewer
			}
		}
		if size == 1 {
			break
		}
	}
	return slices.Clone(needed), true, err
}

func (t *thinning) describe(n *node) foundCase {
	c := foundCase{Symbol: n.symbol, Label: n.label, Source: fmt.Sprintf("%s:%d", t.shortPath(n.file), n.line)}
	if n.result == number || n.result == boolean {
		c.Value = t.value
	}
	c.Function = suite.Function{ID: t.id(n), Drop: t.edits(n, c.Value)}
	return c
}

func (c foundCase) line() listed { return listed{c.Symbol, c.Function.ID, strconv.Itoa(c.Value)} }
