package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/lists"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/suite"
)

// namedTests holds the few tests of a suite that the report speaks of, since a whole suite may not fit in memory.
type namedTests struct {
	named map[int]testRef
	// unmeasured has a group for each reason, the largest first.
	unmeasured []*reasonGroup
	// failing has the tests that did not pass or, in a command list, those whose exit status is not zero.
	failing []testRef
	// bytes is the size of all inputs together, where size is the cost.
	bytes int64
}

// testRef is a test as its user knows it.
type testRef struct {
	index        int
	name, source string
	// isCase says that it is a part of a larger test, and unsplit why it has no parts.
	isCase  bool
	unsplit string
}

// reasonGroup is the tests that are unmeasured for one reason.
type reasonGroup struct {
	reason unmeasured.Reason
	tests  []testRef
	// commands reproduce the first of the tests.
	commands []string
}

func (g *reasonGroup) label() string { return clipName(g.reason.String()) }

// nameTests reads the suite only as far as the last test that matters.
func nameTests(ctx context.Context, in Input, outcomes []outcome, toName []int) (*namedTests, error) {
	wanted := bitset.New(uint(in.Suite.Len))
	for _, test := range toName {
		wanted.Set(uint(test))
	}
	skip := func(test int) bool {
		return !wanted.Test(uint(test)) && outcomes[in.Coverage.Class[test]] == (outcome{}) && in.Selection.Unit != setcover.UnitBytes
	}
	last := len(in.Coverage.Class) - 1
	for last > 0 && skip(last) {
		last--
	}
	r := &namedTests{named: map[int]testRef{}}
	index := 0
	for test, err := range in.Suite.Skipping(skip) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		ref := testRef{index, test.Name, test.Source, test.Case != nil, test.Unsplit}
		if wanted.Test(uint(index)) {
			r.named[index] = ref
		}
		r.bytes += test.Size
		outcome := outcomes[in.Coverage.Class[index]]
		if outcome.failed || outcome.status != 0 {
			r.failing = append(r.failing, ref)
		}
		if outcome.unmeasured != unmeasured.None {
			r.group(outcome.unmeasured).add(ref, test, in.Reproduce)
		}
		index++
		if index > last {
			break
		}
	}
	slices.SortStableFunc(r.unmeasured, func(a, b *reasonGroup) int { return len(b.tests) - len(a.tests) })
	return r, nil
}

func (r *namedTests) group(reason unmeasured.Reason) *reasonGroup {
	for _, group := range r.unmeasured {
		if group.reason == reason {
			return group
		}
	}
	group := &reasonGroup{reason: reason}
	r.unmeasured = append(r.unmeasured, group)
	return group
}

func (g *reasonGroup) add(ref testRef, test suite.Test, reproduce func(suite.Test) string) {
	if len(g.tests) < pageRows {
		g.commands = append(g.commands, reproduce(test))
	}
	g.tests = append(g.tests, ref)
}

func (r *namedTests) refs(tests []int) []testRef {
	return lists.Map(tests, func(test int) testRef { return r.named[test] })
}

func (r *namedTests) unmeasuredCount() int {
	n := 0
	for _, group := range r.unmeasured {
		n += len(group.tests)
	}
	return n
}
