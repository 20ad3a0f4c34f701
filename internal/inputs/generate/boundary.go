package generate

import (
	"math"
	"slices"

	"covpipe/internal/inputs/random"
	"covpipe/internal/inputs/value"
	"covpipe/internal/lists"
)

var boundaryScheme = Scheme{
	Name:    "boundary",
	Summary: "the range's ends, 0, ±1, powers of two and their neighbours, empty and longest strings and lists",
	prepare: fieldByField(newBoundary),
}

// boundary remembers the edges of each field that it has seen.
type boundary struct {
	ints   map[*value.Field]edges[int64]
	floats map[*value.Field]edges[float64]
}

// edges holds a field's boundary values. The few main ones are listed apart, so that they can be drawn more often.
type edges[T int64 | float64] struct{ main, all []T }

func newBoundary() sampler {
	return boundary{map[*value.Field]edges[int64]{}, map[*value.Field]edges[float64]{}}
}

func newEdges[T int64 | float64](low, high T, main, others []T) edges[T] {
	within := func(values []T) []T {
		return lists.SortedSet(slices.DeleteFunc(values, func(v T) bool { return v < low || v > high }))
	}
	main = append(main, low, high, 0, 1, -1)
	all := slices.Concat(main, others)
	return edges[T]{within(main), within(all)}
}

func (e edges[T]) draw(r *random.Source) T {
	if r.OneIn(2) {
		return random.Pick(r, e.main)
	}
	return random.Pick(r, e.all)
}

func powersOfTwo[T int64 | float64]() (values []T) {
	for shift := range 63 {
		power := T(int64(1) << shift)
		values = append(values, power-1, power, power+1, 1-power, -power, -power-1)
	}
	return values
}

func (b boundary) integer(r *random.Source, f *value.Field) int64 {
	e, known := b.ints[f]
	if !known {
		// A neighbour that wraps around is out of range, or is the other end.
		e = newEdges(f.Min, f.Max, []int64{f.Min + 1, f.Max - 1}, powersOfTwo[int64]())
		b.ints[f] = e
	}
	return e.draw(r)
}

func (b boundary) float(r *random.Source, f *value.Field) float64 {
	e, known := b.floats[f]
	if !known {
		others := append(powersOfTwo[float64](), math.Nextafter(f.Low, f.High), math.Nextafter(f.High, f.Low))
		for _, tiny := range []float64{0x1p-1, 0x1p-2, 0x1p-10, 0x1p-23, 0x1p-52, 0x1p-126, 0x1p-1022} {
			others = append(others, tiny, -tiny)
		}
		e = newEdges(f.Low, f.High, nil, others)
		b.floats[f] = e
	}
	return e.draw(r)
}

func (boundary) letters(r *random.Source, alphabet []rune) []rune {
	first, last := slices.Min(alphabet), slices.Max(alphabet)
	return random.Pick(r, [][]rune{{first}, {last}, {first, last}, alphabet})
}
