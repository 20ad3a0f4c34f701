package lcov

import (
	"maps"
	"slices"

	"covpipe/internal/cover/coverage"
)

// lcov 2 refuses a file whose lines, branches and functions seem to contradict
// each other, and gcov's own counts often do. This file keeps to its rules.

// lineCounts gives each line's count by its number. For lcov 2, a line with
// branches ran if and only if one of them was taken. A line that was left before
// its branches, or whose branches are those of an uncalled lambda, thus gets zero.
func (r record) lineCounts(t *coverage.Table, counts Counts) map[int]uint64 {
	lines, mostTaken := map[int]uint64{}, map[int]uint64{}
	for _, index := range r.lines {
		lines[t.Lines[index].Number] = counts.Lines[index]
	}
	for _, index := range r.branches {
		line := t.Branches[index].Line
		mostTaken[line] = max(mostTaken[line], counts.Branches[index])
	}
	for line, taken := range mostTaken {
		if taken == 0 || lines[line] == 0 {
			lines[line] = taken
		}
	}
	return lines
}

// noRangeMark ends the name of a function whose lines lcov 2 must not guess. It guesses for all
// but lambdas, and knows those by this text. A stated last line would be read as the name by lcov 1.
const noRangeMark = " {lambda()}"

// misjudgedStarts finds the first lines of the functions that need noRangeMark. lcov 2 takes a function to reach
// to the start of the next, and demands that it was called if and only if a line in that range ran.
// That is untrue of a function that lies within another, or before the initialiser of a global.
func (r record) misjudgedStarts(t *coverage.Table, counts Counts, lines map[int]uint64) map[int]bool {
	called := map[int]bool{}
	for _, index := range r.functions {
		start := t.Functions[index].Line
		called[start] = called[start] || counts.Functions[index] > 0
	}
	misjudged := map[int]bool{}
	numbers := slices.Sorted(maps.Keys(lines))
	// Going backwards, the range of a marked function falls to the function before it.
	hasLines, ran := false, false
	for _, start := range slices.Backward(slices.Sorted(maps.Keys(called))) {
		for len(numbers) > 0 && numbers[len(numbers)-1] >= start {
			hasLines, ran = true, ran || lines[numbers[len(numbers)-1]] > 0
			numbers = numbers[:len(numbers)-1]
		}
		misjudged[start] = !hasLines || ran != called[start]
		if !misjudged[start] {
			hasLines, ran = false, false
		}
	}
	return misjudged
}
