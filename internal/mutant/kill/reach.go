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
	// reached holds the mutants that any sound test reaches.
	reached *bitset.BitSet
	// infects holds, for each sound test, the mutants that would change a value in it. Equal sets are one object.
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

// order ranks the sound tests. Those in picked come first. Then come a few that together infect every mutant: they take every branch too, so
// a pick is likely to hold them anyway. Among the rest, a test that infects the same mutants as an earlier one comes late.
func (r reach) order(ctx context.Context, picked []int) ([]int, error) {
	var tests, firsts []int
	rank, seen := make([]int, len(r.infects)), map[*bitset.BitSet]int{}
	rows := setcover.NewBuilder(int(r.reached.Len()))
	var row []uint32
	for test, infected := range r.infects {
		if infected == nil {
			continue
		}
		tests, rank[test] = append(tests, test), seen[infected]
		seen[infected]++
		if rank[test] == 0 {
			row = row[:0]
			for id := range infected.EachSet() {
				row = append(row, uint32(id))
			}
			rows.Add(row)
			firsts = append(firsts, test)
		}
	}
	cover, err := setcover.Greedy(ctx, setcover.Problem{Matrix: rows.Matrix()})
	for place, row := range cover.Tests {
		rank[firsts[row]] = place - len(cover.Tests)
	}
	for _, test := range picked {
		rank[test] -= 2 * len(rank)
	}
	shuffle(tests)
	slices.SortStableFunc(tests, func(a, b int) int { return rank[a] - rank[b] })
	return tests, err
}

// shuffle always gives the same order. Neighbours in a suite or in a file are alike, and it sets them apart.
func shuffle[T any](items []T) {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}
