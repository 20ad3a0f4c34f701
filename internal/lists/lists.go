// Package lists holds the few operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Map converts each item. It never returns nil, which JSON would write as null.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// SortedSet sorts items in place, and drops repeats.
func SortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// Distinct drops repeats in place, and keeps the order of the rest.
func Distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// Members lists a set in ascending order. It returns nil for an empty one.
func Members[N int | uint32](set *bitset.BitSet) []N {
	members := slices.Grow([]N(nil), int(set.Count()))
	for member := range set.EachSet() {
		members = append(members, N(member))
	}
	return members
}
