package report

import (
	"context"
	"math"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/cover/coverage"
	"covpipe/internal/report/lcov"
	"covpipe/internal/report/page"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/suite"
)

const (
	examplesPerBranch = 3
	// maxExampleTests bounds the tests that are named only as examples.
	maxExampleTests = 2000
	// traceBits bounds the size of all traces together.
	traceBits = 10_000_000
)

// codeStats is what the tests reached in the source, whatever the criterion.
type codeStats struct {
	full, reduced lcov.Counts
	// fullTests and keptTests count each branch's tests in the full and in the reduced suite.
	fullTests, keptTests []int
	// examples holds each branch's first few tests that differ from one another.
	examples [][]int
	// traces follow the first chosen tests, in the order of the pick.
	traces []page.Trace
	// outcomes is indexed by the coverage's classes.
	outcomes []outcome
}

type outcome struct {
	unmeasured unmeasured.Reason
	failed     bool
	// status is the exit status of a test in a command list, and else zero.
	status uint8
}

// class is the tests that share one measurement.
type class struct {
	first, size int
}

func countCode(ctx context.Context, s coverage.Suite, form suite.Form, chosen []int) (*codeStats, error) {
	t := s.Table
	classes := classesOf(s.Class)
	c := &codeStats{
		full: newCounts(t), reduced: newCounts(t),
		fullTests: make([]int, len(t.Branches)), keptTests: make([]int, len(t.Branches)), examples: make([][]int, len(t.Branches)),
		traces:   make([]page.Trace, min(len(chosen), pageTests, traceBits/(len(t.Lines)+len(t.Branches)+1))),
		outcomes: make([]outcome, 0, len(classes)),
	}
	ranks := map[int][]int{} // by class, the places of its tests in the pick
	for rank, test := range chosen {
		ranks[int(s.Class[test])] = append(ranks[int(s.Class[test])], rank)
	}
	for m, err := range s.Measurements {
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		index := len(c.outcomes)
		c.outcomes = append(c.outcomes, outcome{unmeasured: m.Unmeasured, failed: m.Failed})
		// Other tests have a verdict, or are inputs, many of which a program is meant to refuse.
		if form == suite.Commands {
			c.outcomes[index].status = m.Status
		}
		counts := m.Stable()
		c.addClass(counts, classes[index])
		for _, rank := range ranks[index] {
			c.addChosen(counts, rank)
		}
	}
	return c, nil
}

func classesOf(classOfTest []uint32) []class {
	var classes []class
	for test, index := range classOfTest {
		if int(index) == len(classes) {
			classes = append(classes, class{first: test})
		}
		classes[index].size++
	}
	return classes
}

func (c *codeStats) addClass(counts coverage.Counts, tests class) {
	addCounts(c.full, counts, tests.size)
	for _, hit := range counts.Branches {
		c.fullTests[hit.Index] += tests.size
		if examples := c.examples[hit.Index]; len(examples) < examplesPerBranch {
			c.examples[hit.Index] = append(examples, tests.first)
		}
	}
}

func (c *codeStats) addChosen(counts coverage.Counts, rank int) {
	addCounts(c.reduced, counts, 1)
	for _, hit := range counts.Branches {
		c.keptTests[hit.Index]++
	}
	if rank < len(c.traces) {
		c.traces[rank] = page.Trace{Lines: setOf(counts.Lines), Branches: setOf(counts.Branches)}
	}
}

// exampleTests lists the examples worth naming, those of the lost branches first.
func (c *codeStats) exampleTests() []int {
	var tests []int
	seen := map[int]bool{}
	for _, lost := range []bool{true, false} {
		for branch, examples := range c.examples {
			for _, test := range examples {
				if (c.keptTests[branch] == 0) == lost && len(tests) < maxExampleTests && !seen[test] {
					seen[test] = true
					tests = append(tests, test)
				}
			}
		}
	}
	return tests
}

func setOf(hits []coverage.Hit) *bitset.BitSet {
	set := new(bitset.BitSet)
	for _, hit := range hits {
		set.Set(uint(hit.Index))
	}
	return set
}

func newCounts(t *coverage.Table) lcov.Counts {
	return lcov.Counts{
		Branches: make([]uint64, len(t.Branches)), Lines: make([]uint64, len(t.Lines)),
		Functions: make([]uint64, len(t.Functions)), Conditions: make([]uint64, len(t.Conditions)),
	}
}

func addCounts(sums lcov.Counts, counts coverage.Counts, times int) {
	addHits(sums.Branches, counts.Branches, uint64(times))
	addHits(sums.Lines, counts.Lines, uint64(times))
	addHits(sums.Functions, counts.Functions, uint64(times))
	addHits(sums.Conditions, counts.Conditions, uint64(times))
}

// addHits stops at the largest count that gcov can hold, so that no sum wraps round to zero.
func addHits(sums []uint64, hits []coverage.Hit, times uint64) {
	for _, hit := range hits {
		over, product := bits.Mul64(hit.Count, times)
		if over != 0 || product > math.MaxInt64 {
			product = math.MaxInt64
		}
		sums[hit.Index] = min(sums[hit.Index]+product, math.MaxInt64)
	}
}
