package lists_test

import (
	"strconv"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"github.com/google/go-cmp/cmp"

	"covpipe/internal/lists"
)

func want[T any](t *testing.T, got, wanted []T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Error(diff)
	}
}

func TestMapIsNeverNil(t *testing.T) {
	want(t, lists.Map([]int{2, 1}, strconv.Itoa), []string{"2", "1"})
	want(t, lists.Map(nil, strconv.Itoa), []string{})
}

func TestRepeatsAreDropped(t *testing.T) {
	want(t, lists.SortedSet([]int{3, 1, 3, 2, 1}), []int{1, 2, 3})
	want(t, lists.Distinct([]int{3, 1, 3, 2, 1}), []int{3, 1, 2})
}

func TestMembersAscend(t *testing.T) {
	want(t, lists.Members[int](bitset.New(8).Set(70).Set(3)), []int{3, 70})
	want(t, lists.Members[uint32](bitset.New(8)), nil)
}
