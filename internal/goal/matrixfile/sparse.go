package matrixfile

import (
	"bytes"
	"cmp"
	"slices"

	"covpipe/internal/lists"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

func readSparse(in *lines) (*File, error) {
	if !in.nextFilled() {
		return nil, cmp.Or(in.err(), errNoTests)
	}
	headerLine := in.number
	tests, goals, ok := parseSparseHeader(in.text)
	if !ok {
		return nil, errorAt(headerLine, "a sparse matrix starts with its numbers of tests and goals, not with %s", quote(in.text))
	}
	if err := checkSize(headerLine, tests, goals); err != nil {
		return nil, err
	}
	var (
		builder = setcover.NewBuilder(int(goals))
		row     sparseRow
		costs   []int64
		total   int64
	)
	for in.nextFilled() {
		if int64(len(costs)) == tests {
			return nil, errorAt(in.number, "one test too many: line %d announces %s", headerLine, text.Count(int(tests), "test"))
		}
		if err := row.parse(in.text, in.number, goals); err != nil {
			return nil, err
		}
		total += row.cost
		if total > setcover.MaxTotalCost {
			return nil, errorAt(in.number, "the costs add up to more than the limit of 10^18: give them in a larger unit")
		}
		costs = append(costs, row.cost)
		builder.Add(row.goals)
	}
	switch err := in.err(); {
	case err != nil:
		return nil, err
	case int64(len(costs)) < tests:
		return nil, errorAt(headerLine, "this line announces %s, but %d follow: is the file cut short?",
			text.Count(int(tests), "test"), len(costs))
	case tests == 0:
		return nil, errNoTests
	}
	if !slices.ContainsFunc(costs, func(cost int64) bool { return cost != 1 }) {
		costs = nil
	}
	return &File{Matrix: builder.Matrix(), Costs: costs}, nil
}

func parseSparseHeader(line []byte) (tests, goals int64, ok bool) {
	tests, line, hasTests := cutNumber(line)
	goals, line, hasGoals := cutNumber(line)
	return tests, goals, hasTests && hasGoals && len(firstWord(line)) == 0
}

// sparseRow is one test's line in a sparse file.
type sparseRow struct {
	cost  int64
	goals []uint32
}

func (r *sparseRow) parse(record []byte, line int, goals int64) error {
	cost, rest, ok := cutNumber(record)
	if !ok {
		return errorAt(line, "the cost %s is not a whole number from 0, of at most %d digits", quote(firstWord(rest)), maxDigits)
	}
	r.cost, r.goals = cost, r.goals[:0]
	ascending, last := true, int64(-1)
	for {
		goal, after, ok := cutNumber(rest)
		if !ok {
			break
		}
		if goal >= goals {
			return errorAt(line, "there is no goal %d: the header announces %s, and they count from 0",
				goal, text.Count(int(goals), "goal"))
		}
		ascending = ascending && goal > last
		last, rest = goal, after
		r.goals = append(r.goals, uint32(goal))
	}
	if word := firstWord(rest); len(word) > 0 {
		return errorAt(line, "%s is not the number of a goal", quote(word))
	}
	if !ascending {
		r.goals = lists.SortedSet(r.goals)
	}
	return nil
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// firstWord is empty for a blank line.
func firstWord(line []byte) []byte {
	line = bytes.TrimLeft(line, " \t")
	if end := bytes.IndexAny(line, " \t"); end >= 0 {
		return line[:end]
	}
	return line
}

// maxDigits keeps every number within an int64.
const maxDigits = 18

// cutNumber reads the line's first word if it is a number, and otherwise leaves the line whole.
func cutNumber(line []byte) (number int64, rest []byte, ok bool) {
	start := 0
	for start < len(line) && isBlank(line[start]) {
		start++
	}
	end := start
	for ; end < len(line) && line[end]-'0' <= 9; end++ {
		number = number*10 + int64(line[end]-'0')
	}
	if end == start || end-start > maxDigits || end < len(line) && !isBlank(line[end]) {
		return 0, line, false
	}
	return number, line[end:], true
}
