package local

// testHeap holds the chosen tests, with the least useful at the top.
type testHeap struct {
	entries []heapEntry
	place   []int32 // by test, from 1; 0: not chosen
}

type heapEntry struct {
	rate  float64
	moved int64
	test  int32
}

// before puts the lower rate first, and of equals the test that moved longer ago.
func (a *heapEntry) before(b *heapEntry) bool {
	return a.rate < b.rate || a.rate == b.rate && a.moved < b.moved
}

func (h *testHeap) has(test int32) bool { return h.place[test] != 0 }

func (h *testHeap) tests() []int32 {
	tests := make([]int32, len(h.entries))
	for i, e := range h.entries {
		tests[i] = e.test
	}
	return tests
}

func (h *testHeap) add(e heapEntry) {
	h.entries = append(h.entries, e)
	h.sift(len(h.entries)-1, e)
}

func (h *testHeap) remove(test int32) {
	i, end := int(h.place[test]-1), len(h.entries)-1
	last := h.entries[end]
	h.entries, h.place[test] = h.entries[:end], 0
	if i < end {
		h.sift(i, last)
	}
}

func (h *testHeap) update(test int32, rate float64) {
	i := int(h.place[test] - 1)
	if e := h.entries[i]; e.rate != rate {
		e.rate = rate
		h.sift(i, e)
	}
}

// sift puts e where it belongs, starting from the free place i.
func (h *testHeap) sift(i int, e heapEntry) {
	for ; i > 0 && e.before(&h.entries[(i-1)/2]); i = (i - 1) / 2 {
		h.put(i, h.entries[(i-1)/2])
	}
	for child := 2*i + 1; child < len(h.entries); i, child = child, 2*child+1 {
		if child+1 < len(h.entries) && h.entries[child+1].before(&h.entries[child]) {
			child++
		}
		if !h.entries[child].before(&e) {
			break
		}
		h.put(i, h.entries[child])
	}
	h.put(i, e)
}

func (h *testHeap) put(i int, e heapEntry) { h.entries[i], h.place[e.test] = e, int32(i+1) }

// first is the least useful test at or below place i that last moved no later than the given time, or nil.
func (h *testHeap) first(i int, latest int64) *heapEntry {
	if i >= len(h.entries) {
		return nil
	}
	if h.entries[i].moved <= latest {
		return &h.entries[i]
	}
	left, right := h.first(2*i+1, latest), h.first(2*i+2, latest)
	if left == nil || right != nil && right.before(left) {
		return right
	}
	return left
}
