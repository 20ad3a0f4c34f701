package kill

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/setcover"
)

// reach says which mutants the tests can notice.
type reach struct {
	mu *sync.Mutex
	// reached holds the mutants that any usable test reaches.
	reached *bitset.BitSet
	// infects holds, for each usable test, the mutants that would change a value in it. Equal sets are one object.
	infects  []*bitset.BitSet
	distinct map[[sha256.Size]byte]*bitset.BitSet
}

func newReach(tests, mutants int) reach {
	return reach{
		mu: &sync.Mutex{}, reached: bitset.New(uint(mutants)),
		infects: make([]*bitset.BitSet, tests), distinct: map[[sha256.Size]byte]*bitset.BitSet{},
	}
}

func (r reach) add(test int, reached, infected *bitset.BitSet) {
	content, _ := binary.Append(nil, binary.LittleEndian, infected.Words()) // Words are of a fixed size.
	key := sha256.Sum256(content)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reached.InPlaceUnion(reached)
	r.distinct[key] = cmp.Or(r.distinct[key], infected)
	r.infects[test] = r.distinct[key]
}

// infectingTests counts, for each mutant, the tests in which it would change a value.
func (r reach) infectingTests() []int {
	tests := map[*bitset.BitSet]int{}
	for _, infected := range r.infects {
		tests[infected]++
	}
	counts := make([]int, r.reached.Len())
	for _, infected := range r.distinct {
		for id := range infected.EachSet() {
			counts[id] += tests[infected]
		}
	}
	return counts
}

// Mutants that meet the tests in one order die of the same few, and a pick then tries each piece of code with a single test.
// Real faults slip past that. So in a suite that is large enough to afford it, neighbouring mutants get different orders.
const (
	mostOrders = 3
	// A suite gets one order for each time that it is so many times larger than a cover of the mutants.
	sparePerOrder = 50
)

// orders ranks the usable tests, in one way or several. The picked tests come first. Then come a few that together
// infect every mutant: they take every branch too, so a pick is likely to hold them anyway.
func (r reach) orders(ctx context.Context, picked []int) (orders [][]int, err error) {
	var tests []int
	for test, infected := range r.infects {
		if infected != nil {
			tests = append(tests, test)
		}
	}
	for count := 1; len(orders) < count; {
		cover, err := r.cover(ctx, tests)
		if err != nil {
			return nil, err
		}
		if len(orders) == 0 {
			count = min(len(tests)/(sparePerOrder*max(len(cover), 1)), mostOrders)
		}
		orders = append(orders, r.order(slices.Concat(picked, cover), uint64(len(orders))))
		tests = slices.DeleteFunc(tests, func(test int) bool { return slices.Contains(cover, test) })
	}
	return orders, nil
}

// cover picks a few of the tests that infect all that those do.
func (r reach) cover(ctx context.Context, tests []int) ([]int, error) {
	rows, seen := setcover.NewBuilder(int(r.reached.Len())), map[*bitset.BitSet]bool{}
	var distinct []int
	var row []uint32
	for _, test := range tests {
		if infected := r.infects[test]; !seen[infected] {
			seen[infected] = true
			distinct, row = append(distinct, test), row[:0]
			for id := range infected.EachSet() {
				row = append(row, uint32(id))
			}
			rows.Add(row)
		}
	}
	pick, err := setcover.Greedy(ctx, setcover.Problem{Matrix: rows.Matrix()})
	for i, row := range pick.Tests {
		pick.Tests[i] = distinct[row]
	}
	return pick.Tests, err
}

// order puts the other usable tests behind the first ones. A test that infects the same mutants as an earlier one comes late.
func (r reach) order(first []int, seed uint64) []int {
	var tests []int
	rank, seen := make([]int, len(r.infects)), map[*bitset.BitSet]int{}
	for test, infected := range r.infects {
		if infected != nil {
			tests, rank[test] = append(tests, test), seen[infected]
			seen[infected]++
		}
	}
	for place, test := range slices.Backward(first) {
		rank[test] = place - len(first)
	}
	shuffle(tests, seed)
	slices.SortStableFunc(tests, func(a, b int) int { return rank[a] - rank[b] })
	return tests
}

// shuffle sets neighbours apart, which in a suite or in a file are much alike.
func shuffle[T any](items []T, seed uint64) {
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
