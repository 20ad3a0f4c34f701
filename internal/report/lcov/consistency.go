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

// HiddenLines counts the executed lines that a tracefile has to show as not executed.
func HiddenLines(t *coverage.Table, counts Counts) int {
	hidden := 0
	for _, r := range recordsOf(t) {
		shown := r.lineCounts(t, counts)
		for _, index := range r.lines {
			if counts.Lines[index] > 0 && shown[t.Lines[index].Number] == 0 {
				hidden++
			}
		}
	}
	return hidden
}

// starts gives the first line of each function. lcov 2 wants a line with code, which Clang's implicit members lack.
func (r record) starts(t *coverage.Table, lines map[int]uint64) []int {
	numbers, starts := slices.Sorted(maps.Keys(lines)), make([]int, len(r.functions))
	for i, index := range r.functions {
		next, _ := slices.BinarySearch(numbers, t.Functions[index].Line)
		starts[i] = numbers[min(next, len(numbers)-1)]
	}
	return starts
}

// noRangeMark ends the name of a function whose lines lcov 2 must not guess. It guesses for all
// but lambdas, and knows those by this text. A stated last line would be read as the name by lcov 1.
const noRangeMark = " {lambda()}"

// misjudgedStarts finds the first lines of the functions that need noRangeMark. lcov 2 takes a function to reach
// to the start of the next, and demands that it was called if and only if a line in that range ran.
// That is untrue of a function that lies within another, or before the initialiser of a global.
func (r record) misjudgedStarts(starts []int, counts Counts, lines map[int]uint64) map[int]bool {
	called := map[int]bool{}
	for i, index := range r.functions {
		called[starts[i]] = called[starts[i]] || counts.Functions[index] > 0
	}
	misjudged, ran := map[int]bool{}, false
	// Going backwards, the range of a marked function falls to the function before it.
	for _, line := range slices.Backward(slices.Sorted(maps.Keys(lines))) {
		ran = ran || lines[line] > 0
		if wasCalled, isStart := called[line]; isStart {
			misjudged[line] = ran != wasCalled
			ran = ran && misjudged[line]
		}
	}
	return misjudged
}
