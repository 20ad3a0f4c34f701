package inputs

import (
	"math"
	"math/bits"
)

// random is Steele, Lea and Flood's SplitMix64. It is spelled out here because
// math/rand does not promise the same ranges and floats in every Go version.
type random struct{ state uint64 }

// newRandom starts the stream of one test.
func newRandom(seed uint64, test int) random {
	r := random{seed}
	r.state = r.next() + uint64(test)
	return random{r.next()}
}

func (r *random) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	z := r.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// between draws from low to high inclusive, without bias, by Lemire's method.
func (r *random) between(low, high int64) int64 {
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

func (r *random) below(n int) int { return int(r.between(0, int64(n)-1)) }

func (r *random) oneIn(n int) bool { return r.below(n) == 0 }

// real draws from low to high inclusive.
func (r *random) real(low, high float64) float64 {
	const steps = 1 << 53
	share := float64(float64(r.between(0, steps)) / steps)
	// The conversions forbid a fused multiply-add, and high-low could overflow.
	x := float64(low*(1-share)) + float64(high*share)
	return math.Min(math.Max(x, low), high)
}

func pick[T any](r *random, from []T) T { return from[r.below(len(from))] }

// widthOf is the number of bits in the largest magnitude of a range.
func widthOf(low, high int64) int { return bits.Len64(uint64(max(low, ^low) | max(high, ^high))) }

// ofAnyWidth draws a number of either sign that the range has, with each count
// of bits as likely as any other. It may fall outside the range.
func (r *random) ofAnyWidth(low, high int64) int64 {
	n := int64((r.next() | 1<<63) >> (64 - r.below(widthOf(low, high)+1)))
	if low < 0 && r.oneIn(2) {
		return -n
	}
	return n
}
