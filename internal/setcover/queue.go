package setcover

import "math/bits"

// candidate is a test with its weight, and its gain when last counted.
type candidate struct {
	test, gain uint32
	weight     int64
	rank       rank
}

// beats orders candidates by gain per weight, exactly, and then by rank and test number.
func (a candidate) beats(b candidate) bool {
	if a.gain == 0 || b.gain == 0 {
		return a.gain > b.gain
	}
	aHigh, aLow := bits.Mul64(uint64(a.gain), uint64(b.weight))
	bHigh, bLow := bits.Mul64(uint64(b.gain), uint64(a.weight))
	switch {
	case aHigh != bHigh:
		return aHigh > bHigh
	case aLow != bLow:
		return aLow > bLow
	case a.rank != b.rank:
		return a.rank < b.rank
	}
	return a.test < b.test
}

// queue finds the best candidate lazily. Gains only fall, so a subtree whose old
// winner loses to a fresh count needs no recount. Unlike a heap, a tournament
// tree recounts neighbouring rows together, which is what the cache likes.
type queue struct {
	matrix  *Matrix
	covered goalSet
	tree    []candidate // node i has the children 2i and 2i+1; the leaves are the second half
	best    candidate
}

func (p *Problem) newQueue(tests []int, covered goalSet) *queue {
	m := p.Matrix
	q := &queue{matrix: m, covered: covered, tree: make([]candidate, 2*max(len(tests), 1))}
	leaves := len(q.tree) / 2
	for i, test := range tests {
		q.tree[leaves+i] = candidate{test: uint32(test), gain: uint32(m.row(test).size), weight: p.weight(test), rank: p.rank(test)}
	}
	for node := leaves - 1; node > 0; node-- {
		q.promote(node)
	}
	return q
}

// next returns the best candidate that weighs at most room, which must never grow.
// Its gain is 0 if no such test adds a goal.
func (q *queue) next(room int64) candidate {
	q.best = candidate{}
	q.visit(1, room)
	return q.best
}

func (q *queue) visit(node int, room int64) {
	o := &q.tree[node]
	if !o.beats(q.best) {
		return
	}
	if 2*node >= len(q.tree) {
		o.gain = 0
		if o.weight <= room {
			o.gain = uint32(q.matrix.row(int(o.test)).gain(q.covered))
		}
		if o.beats(q.best) {
			q.best = *o
		}
		return
	}
	winner := 2 * node
	if q.tree[winner].test != o.test {
		winner++
	}
	q.visit(winner, room)
	q.visit(winner^1, room)
	q.promote(node)
}

func (q *queue) promote(node int) {
	q.tree[node] = q.tree[2*node]
	if q.tree[2*node+1].beats(q.tree[node]) {
		q.tree[node] = q.tree[2*node+1]
	}
}
