package faults_test

import (
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"covpipe/internal/mutant/faults"
)

func TestScore(t *testing.T) {
	findings := faults.Findings{Faults: []faults.Fault{
		{Name: "v1", FoundBy: bitset.New(4).Set(0)},
		{Name: "v2", FoundBy: bitset.New(4).Set(1).Set(2)},
		{Name: "v3", FoundBy: bitset.New(4).Set(2)},
		{Name: "never found", FoundBy: bitset.New(4)},
	}}
	for _, c := range []struct {
		order []int
		lost  []string
		apfd  float64
	}{
		{[]int{3, 0, 1, 2}, nil, 1 - (2+3+4)/(4*3.0) + 1/(2*4.0)},
		{[]int{2, 0}, nil, 1 - (2+1+1)/(2*3.0) + 1/(2*2.0)},
		// With a share p of the faults found, it is p - ΣTF/nm + p/2n.
		{[]int{3, 1}, []string{"v1", "v3"}, 1/3.0 - 2/(2*3.0) + 1/3.0/(2*2)},
		{nil, []string{"v1", "v2", "v3"}, 0},
	} {
		got := findings.Score(c.order)
		if got.Total != 4 || got.Full != 3 || got.Reduced != 3-len(c.lost) || !slices.Equal(got.Lost, c.lost) || got.APFD != c.apfd {
			t.Errorf("order %v scores %+v, want APFD %v and lost %v", c.order, got, c.apfd, c.lost)
		}
	}
}
