// Package random is the source of chance for generated inputs.
//
// It is Steele, Lea and Flood's SplitMix64, spelled out here because math/rand
// does not promise the same ranges and floats in every Go version.
package random

import (
	"math"
	"math/bits"
)

// Source is a stream of random numbers.
type Source struct{ state uint64 }

// New starts one of a seed's streams.
func New(seed uint64, stream int) Source {
	r := Source{seed}
	r.state = r.next() + uint64(stream)
	return Source{r.next()}
}

func (r *Source) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	z := r.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Between draws from low to high inclusive, without bias, by Lemire's method.
func (r *Source) Between(low, high int64) int64 {
	size := uint64(high-low) + 1
	if size == 0 { // all 2^64 values
		return int64(r.next())
	}
	for {
		offset, rest := bits.Mul64(r.next(), size)
		if rest >= size || rest >= -size%size {
			return low + int64(offset)
		}
	}
}

// Below draws from 0 to n-1.
func (r *Source) Below(n int) int { return int(r.Between(0, int64(n)-1)) }

// OneIn is true once in n times.
func (r *Source) OneIn(n int) bool { return r.Below(n) == 0 }

// Sign is 1 or -1.
func (r *Source) Sign() float64 { return float64(1 - 2*r.Below(2)) }

// Real draws from low to high inclusive.
func (r *Source) Real(low, high float64) float64 {
	const steps = 1 << 53
	share := float64(float64(r.Between(0, steps)) / steps)
	// The conversions forbid a fused multiply-add, and high-low could overflow.
	x := float64(low*(1-share)) + float64(high*share)
	return math.Min(math.Max(x, low), high)
}

// OfWidth draws a number of exactly so many bits.
func (r *Source) OfWidth(width int) int64 { return int64((r.next() | 1<<63) >> (64 - width)) }

// Pick draws one of some items.
func Pick[T any](r *Source, from []T) T { return from[r.Below(len(from))] }

// Shuffle puts items in a random order.
func Shuffle[T any](r *Source, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Option is an item with its share of the draws.
type Option[T any] struct {
	Weight int
	Item   T
}

// Weighted draws the item of one option.
func Weighted[T any](r *Source, options []Option[T]) T {
	total := 0
	for _, o := range options {
		total += o.Weight
	}
	i := 0
	for n := r.Below(total); n >= options[i].Weight; i++ {
		n -= options[i].Weight
	}
	return options[i].Item
}
