package kill

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/mutant/schemata"
)

// Mutants that meet the tests in one order die of the same few, and a pick then tries each piece of code with a single test.
// Real faults slip past that. So in a suite that can afford it, each of some varied tests gets a few mutants to itself.
const (
	// There is at most one varied test for so many of the suite.
	testsPerVaried = 45
	// They are at most so many times as many as it takes to infect every mutant, but a small program may have a few more.
	variedPerCover, variedFloor = 3, 16
	// Several mutants are needed, since the test may kill only some of those that it infects.
	mutantsPerVaried = 6
	// mostCandidates bounds the tests whose traits are kept in memory.
	mostCandidates = 8192
)

// varied picks tests that infect the mutants in many ways. cover is how many it takes to infect them all.
// size is that of the suite, or of all that a search has distilled it from.
func (r reach) varied(tests []int, cover, size int) (picked []int) {
	count := min(size/testsPerVaried, max(variedPerCover*cover, variedFloor))
	if count <= cover {
		return nil
	}
	candidates := r.candidates(tests, count)
	// A trait is worth half as much each time that a picked test has it. So worths only fall, and an old one is a bound.
	times := make([]int, schemata.Traits*r.reached.Len())
	worths := slices.Repeat([]float64{math.Inf(1)}, len(candidates))
	for range min(count, len(candidates)) {
		best, bestWorth := 0, -1.0
		for i, test := range candidates {
			if worths[i] > bestWorth {
				if worths[i] = worth(r.traits[test], times); worths[i] > bestWorth {
					best, bestWorth = i, worths[i]
				}
			}
		}
		picked, worths[best] = append(picked, candidates[best]), -1
		for trait := range r.traits[candidates[best]].EachSet() {
			times[trait]++
		}
	}
	return picked
}

func worth(traits *bitset.BitSet, times []int) (sum float64) {
	for trait := range traits.EachSet() {
		sum += math.Ldexp(1, -times[trait])
	}
	return sum
}

// candidates lists tests whose traits all differ, and others only if those are too few.
func (r reach) candidates(tests []int, atLeast int) []int {
	tests = slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return r.traits[test] == nil })
	shuffle(tests)
	rank, seen := map[int]int{}, map[*bitset.BitSet]int{}
	for _, test := range tests {
		rank[test] = seen[r.traits[test]]
		seen[r.traits[test]]++
	}
	slices.SortStableFunc(tests, func(a, b int) int { return rank[a] - rank[b] })
	return tests[:min(max(len(seen), atLeast), len(tests))]
}

// deal gives each of the tests some of the mutants that it infects, and returns each such mutant's test.
func (r reach) deal(tests []int) map[int]int {
	dealt, random := map[int]int{}, rand.New(rand.NewPCG(0, 1))
	for range mutantsPerVaried {
		for _, test := range tests {
			var free []int
			for id := range r.infects[test].EachSet() {
				if _, taken := dealt[int(id)]; !taken {
					free = append(free, int(id))
				}
			}
			if free != nil {
				dealt[free[random.IntN(len(free))]] = test
			}
		}
	}
	return dealt
}
