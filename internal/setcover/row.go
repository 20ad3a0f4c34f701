package setcover

import (
	"math/bits"
	"slices"
)

// goalSet holds one bit for each goal.
type goalSet []uint64

func newGoalSet(goals int) goalSet { return make(goalSet, (goals+63)/64) }

func (s goalSet) add(goal uint32) { s[goal/64] |= 1 << (goal % 64) }

func (s goalSet) has(goal uint32) bool { return s[goal/64]>>(goal%64)&1 != 0 }

// row is one test's goals, as a list or as bits, whichever is smaller. The other is nil.
type row struct {
	size int
	list []uint32
	bits goalSet
}

// packRow returns a row that borrows the memory of goals or of scratch.
func packRow(goals []uint32, scratch goalSet) row {
	if len(goals) <= 2*len(scratch) {
		return row{size: len(goals), list: goals}
	}
	clear(scratch)
	for _, goal := range goals {
		scratch.add(goal)
	}
	return row{size: len(goals), bits: scratch}
}

func (r *row) hash() uint64 {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(r.size) * golden
	mix := func(word uint64) {
		high, low := bits.Mul64(hash^word, golden)
		hash = high ^ low
	}
	for _, goal := range r.list {
		mix(uint64(goal))
	}
	for _, word := range r.bits {
		mix(word)
	}
	return hash
}

func (r *row) equal(other *row) bool {
	return slices.Equal(r.list, other.list) && slices.Equal(r.bits, other.bits)
}

func (r *row) appendTo(goals []uint32) []uint32 {
	goals = append(goals, r.list...)
	for i, word := range r.bits {
		for ; word != 0; word &= word - 1 {
			goals = append(goals, uint32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return goals
}

// gain counts the row's goals that are not in covered.
func (r *row) gain(covered goalSet) int {
	gain := 0
	for _, goal := range r.list {
		gain += int(^covered[goal/64] >> (goal % 64) & 1)
	}
	covered = covered[:len(r.bits)]
	for i, word := range r.bits {
		gain += bits.OnesCount64(word &^ covered[i])
	}
	return gain
}

// totalPrice adds up the prices of the row's goals.
func (r *row) totalPrice(prices []float64) float64 {
	sum := 0.0
	for _, goal := range r.list {
		sum += prices[goal]
	}
	for i, word := range r.bits {
		for ; word != 0; word &= word - 1 {
			sum += prices[i*64+bits.TrailingZeros64(word)]
		}
	}
	return sum
}

// addTo adds the row's goals to covered, and returns how many were new.
func (r *row) addTo(covered goalSet) int {
	gain := r.gain(covered)
	for _, goal := range r.list {
		covered.add(goal)
	}
	for i, word := range r.bits {
		covered[i] |= word
	}
	return gain
}

// tally adds the row's goals to once, and to twice if they were in once already.
func (r *row) tally(once, twice goalSet) {
	for _, goal := range r.list {
		if once.has(goal) {
			twice.add(goal)
		}
		once.add(goal)
	}
	for i, word := range r.bits {
		twice[i] |= once[i] & word
		once[i] |= word
	}
}
