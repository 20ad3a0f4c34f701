package gcov

import (
	"encoding/binary"
	"slices"
)

// The tests write their own files for this function, in each format:
//
//	1  int f(int n) {
//	2    while (n--) g();
//	3    return 0; }
//
// Block 2 starts it, 3 tests n, 4 is the loop's body and 5 returns. The arcs
// from 4 to 3 and from 3 to 5 have counters.

// formats holds a version of each layout.
var formats = []string{"408*", "A95*", "B13*", "B22*", "B62*"}

type sample struct {
	version version
	stamp   uint32
}

func newSample(format string) sample {
	return sample{version(binary.BigEndian.Uint32([]byte(format))), 77}
}

func words(list ...uint32) (data []byte) {
	for _, word := range list {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

func (s sample) text(text string) []byte {
	data := []byte(text + "\x00")
	for len(data)%s.version.unit() != 0 {
		data = append(data, 0)
	}
	return append(words(uint32(len(data)/s.version.unit())), data...)
}

func (s sample) record(tag uint32, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(words(tag, uint32(len(body)/s.version.unit())), body...)
}

func (s sample) header(magic uint32) []byte {
	if s.version.major() >= 12 {
		return words(magic, uint32(s.version), s.stamp, magic)
	}
	return words(magic, uint32(s.version), s.stamp)
}

// notes returns a .gcno file in which extra records follow the arcs.
func (s sample) notes(extra ...[]byte) []byte {
	lines := func(block, line uint32) []byte {
		return s.record(tagLines, words(block, 0), s.text("f.c"), words(line, 0, 0))
	}
	graph := slices.Concat(
		s.record(tagArcs, words(0, 2, arcOnTree)),
		s.record(tagArcs, words(2, 3, arcOnTree)),
		s.record(tagArcs, words(4, 3, 0)),
		s.record(tagArcs, words(3, 4, arcOnTree, 5, arcFallThrough)),
		s.record(tagArcs, words(5, 1, arcOnTree)),
		slices.Concat(extra...), lines(2, 1), lines(3, 2), lines(4, 2), lines(5, 3))
	if s.version.classic() {
		return slices.Concat(s.header(notesMagic),
			s.record(tagFunction, words(7, 8, 9), s.text("f"), s.text("f.c"), words(1)),
			s.record(tagBlocks, make([]byte, 4*6)), graph, words(0, 0))
	}
	return slices.Concat(s.header(notesMagic), s.text("/project"), words(1),
		s.record(tagFunction, words(7, 8, 9), s.text("f"), words(0), s.text("f.c"), words(1, 5, 3, 13)),
		s.record(tagBlocks, words(6)), graph)
}

func (s sample) function() []byte { return s.record(tagFunction, words(7, 8, 9)) }

func (s sample) arcCounters(counts ...uint64) []byte {
	var data []byte
	for _, count := range counts {
		data = binary.LittleEndian.AppendUint64(data, count)
	}
	return s.record(tagCounters, data)
}

func (s sample) gcda(records ...[]byte) []byte {
	const tagSummary = 0xa1000000
	return slices.Concat(s.header(countersMagic), s.record(tagSummary, words(1, 1)), slices.Concat(records...), words(tagEnd))
}

func (s sample) run(rounds, calls uint64) []byte {
	return s.gcda(s.function(), s.arcCounters(rounds, calls))
}
