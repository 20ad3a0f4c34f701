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

// Resized reuses the space of items for n of them. Those that were there before keep their values.
func Resized[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

// Zeroed reuses the space of items for n zeros.
func Zeroed[T any](items []T, n int) []T {
	items = Resized(items, n)
	clear(items)
	return items
}

// Blocks is a list that grows without being copied.
type Blocks[T any] [][]T

// Add appends an item to the last block, or to a new one if that holds blockSize.
func (b *Blocks[T]) Add(item T, blockSize int) {
	if n := len(*b); n == 0 || len((*b)[n-1]) == blockSize {
		*b = append(*b, make([]T, 0, blockSize))
	}
	last := &(*b)[len(*b)-1]
	*last = append(*last, item)
}
