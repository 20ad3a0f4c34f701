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

	"covpipe/internal/mutant/schemata"
	"covpipe/internal/setcover"
)

// reach says which mutants the tests can notice.
type reach struct {
	mu *sync.Mutex
	// reached holds the mutants that any usable test reaches.
	reached *bitset.BitSet
	// infects holds, for each usable test, the mutants that would change a value in it. Equal sets are one object.
	infects []*bitset.BitSet
	// traits says how a test infects them. In a large suite, only every stride-th test has it.
	traits   map[int]*bitset.BitSet
	stride   int
	distinct map[[sha256.Size]byte]*bitset.BitSet
}

func newReach(tests, mutants int) reach {
	return reach{
		mu: &sync.Mutex{}, reached: bitset.New(uint(mutants)), traits: map[int]*bitset.BitSet{}, stride: 1 + tests/mostCandidates,
		infects: make([]*bitset.BitSet, tests), distinct: map[[sha256.Size]byte]*bitset.BitSet{},
	}
}

func (r reach) add(test int, marks schemata.Marks) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reached.InPlaceUnion(marks.Reached)
	r.infects[test] = r.share(marks.Infected)
	if test%r.stride == 0 {
		r.traits[test] = r.share(marks.Traits)
	}
}

func (r reach) share(set *bitset.BitSet) *bitset.BitSet {
	content, _ := binary.Append(nil, binary.LittleEndian, set.Words()) // Words are of a fixed size.
	key := sha256.Sum256(binary.AppendUvarint(content, uint64(set.Len())))
	r.distinct[key] = cmp.Or(r.distinct[key], set)
	return r.distinct[key]
}

// infectingTests counts, for each mutant, the tests in which it would change a value.
func (r reach) infectingTests() []int {
	tests := map[*bitset.BitSet]int{}
	for _, infected := range r.infects {
		if infected != nil {
			tests[infected]++
		}
	}
	counts := make([]int, r.reached.Len())
	for infected := range tests {
		for id := range infected.EachSet() {
			counts[id] += tests[infected]
		}
	}
	return counts
}

// A schedule says in which order the mutants meet the usable tests.
type schedule struct {
	order []int
	// own holds the mutants that meet one of the varied tests before the others, but after the first tests of the query.
	own   map[int]int
	first int
}

// schedule puts the picked tests first, and then the varied ones. Then come a few that together
// infect every mutant: they take every branch too, so a pick is likely to hold them anyway.
func (r reach) schedule(ctx context.Context, picked []int, grownFrom int) (*schedule, error) {
	var tests []int
	for test, infected := range r.infects {
		if infected != nil {
			tests = append(tests, test)
		}
	}
	cover, err := r.cover(ctx, tests)
	varied := r.varied(tests, len(cover), max(len(tests), grownFrom))
	s := &schedule{order: r.order(slices.Concat(picked, varied, cover)), own: r.deal(varied)}
	for s.first < len(s.order) && slices.Contains(picked, s.order[s.first]) {
		s.first++
	}
	return s, err
}

// of lists the tests for one mutant.
func (s *schedule) of(id int) []int {
	test, ok := s.own[id]
	if !ok || slices.Contains(s.order[:s.first], test) {
		return s.order
	}
	at := slices.Index(s.order, test)
	return slices.Concat(s.order[:s.first], []int{test}, s.order[s.first:at], s.order[at+1:])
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
func (r reach) order(first []int) []int {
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
	shuffle(tests)
	slices.SortStableFunc(tests, func(a, b int) int { return rank[a] - rank[b] })
	return tests
}

// shuffle sets neighbours apart, which in a suite or in a file are much alike.
func shuffle[T any](items []T) {
	rand.New(rand.NewPCG(0, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
