package local

// ladder is a heap of the chosen tests, with the least useful at the top.
type ladder struct {
	rungs []rung
	place []int32 // by test, from 1; 0: not chosen
}

type rung struct {
	rate  float64
	moved int64
	test  int32
}

// before puts the lower rate first, and of equals the test that has rested longer.
func (a *rung) before(b *rung) bool { return a.rate < b.rate || a.rate == b.rate && a.moved < b.moved }

func (l *ladder) has(test int32) bool { return l.place[test] != 0 }

func (l *ladder) tests() []int32 {
	tests := make([]int32, len(l.rungs))
	for i, r := range l.rungs {
		tests[i] = r.test
	}
	return tests
}

func (l *ladder) add(r rung) {
	l.rungs = append(l.rungs, r)
	l.settle(len(l.rungs)-1, r)
}

func (l *ladder) remove(test int32) {
	i, end := int(l.place[test]-1), len(l.rungs)-1
	last := l.rungs[end]
	l.rungs, l.place[test] = l.rungs[:end], 0
	if i < end {
		l.settle(i, last)
	}
}

func (l *ladder) rerate(test int32, rate float64) {
	i := int(l.place[test] - 1)
	if r := l.rungs[i]; r.rate != rate {
		r.rate = rate
		l.settle(i, r)
	}
}

// settle puts r where it belongs, starting from the free place i.
func (l *ladder) settle(i int, r rung) {
	for ; i > 0 && r.before(&l.rungs[(i-1)/2]); i = (i - 1) / 2 {
		l.put(i, l.rungs[(i-1)/2])
	}
	for child := 2*i + 1; child < len(l.rungs); i, child = child, 2*child+1 {
		if child+1 < len(l.rungs) && l.rungs[child+1].before(&l.rungs[child]) {
			child++
		}
		if !l.rungs[child].before(&r) {
			break
		}
		l.put(i, l.rungs[child])
	}
	l.put(i, r)
}

func (l *ladder) put(i int, r rung) { l.rungs[i], l.place[r.test] = r, int32(i+1) }

// first is the least useful test at or below place i that last moved no later than the given time, or nil.
func (l *ladder) first(i int, latest int64) *rung {
	if i >= len(l.rungs) {
		return nil
	}
	if l.rungs[i].moved <= latest {
		return &l.rungs[i]
	}
	left, right := l.first(2*i+1, latest), l.first(2*i+2, latest)
	if left == nil || right != nil && right.before(left) {
		return right
	}
	return left
}
